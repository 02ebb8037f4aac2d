"""A program with no finding. `healthy` is a claim like any other: it takes a whole run, a busy GPU, sound kernels."""

from collections.abc import Sequence

from diagnose.engine.busy_share import GpuTime
from diagnose.engine.kernel_doubts import command_of, doubt_about, named, ncu_on_every_kernel
from diagnose.engine.kernel_review import Kernel, Standing, review, unjudged
from diagnose.engine.result import Verdict
from diagnose.engine.rulebook import Rulebook
from diagnose.probes.model.evidence import Evidence
from diagnose.probes.model.units import percent

_NO_FAULT = "No fault found in a trace of the whole run"
_WHY_SOUND = {Standing.TUNED: "a tuned library's", Standing.NEAR_A_LIMIT: "measured near a limit of the GPU"}


def _sound_kernels(kernels: Sequence[Kernel]) -> str:
    sound = [kernel for kernel in kernels if kernel.is_sound]
    reasons = dict.fromkeys(_WHY_SOUND[kernel.standing] for kernel in sound)
    share = percent(sum(kernel.share for kernel in sound))
    who = f"{sound[0].label} uses" if "kernel.limit" in sound[0].facts else "together they use"
    limit = f": {who} {sound[0].nearest_limit}" if sound[0].nearest_limit else ""
    return f"{share} of the kernel time is in kernels that are {' or '.join(reasons)}{limit}"


def _nor(open_kernels: Sequence[Kernel]) -> str:
    return f" Nor is {named(open_kernels)} known to be sound." if open_kernels else ""


def _on_a_waiting_gpu(shortfall: str, time: GpuTime, open_kernels: Sequence[Kernel], trace: Evidence) -> Verdict:
    summary, command = f"No fault found, but {shortfall}.", command_of(trace)
    if open_kernels and time.is_brief:
        # Our own runs read no counters of so little work.
        doubt, step = doubt_about(open_kernels, trace, by_hand=True)
        return Verdict("inconclusive", f"{summary} {doubt}", step)
    # Where our own runs have not explained the waits, another would not either.
    has_been_run = trace.get("timing.profiled_s") and not time.is_brief
    step = f"nsys profile -o timeline {command}" if has_been_run else f"diagnose {command}"
    return Verdict("inconclusive", summary + _nor(open_kernels), trace.get("run.further_command") or step)


def _on_a_whole_trace(trace: Evidence, others: Sequence[Evidence], rules: Rulebook) -> Verdict:
    time, kernels = GpuTime(trace), review(trace, rules, others)
    open_kernels = unjudged(kernels)
    if shortfall := time.shortfall() or (None if kernels else "it lists no kernel"):
        return _on_a_waiting_gpu(shortfall, time, open_kernels, trace)
    busy = f"the GPU was busy for {percent(time.busy_share)} of it, start-up and exit apart"
    if not open_kernels and (other_work := trace.get("ranks.other_work")):
        summary = f"No fault found in rank {trace.get('ranks.shown')}, but {other_work}, which was not looked into."
        return Verdict("inconclusive", summary, ncu_on_every_kernel(trace))
    if not open_kernels:
        return Verdict("healthy", f"{_NO_FAULT}: {busy}, and {_sound_kernels(kernels)}.")
    doubt, step = doubt_about(open_kernels, trace)
    return Verdict("inconclusive", f"{_NO_FAULT}: {busy}. {doubt}", step, tuple(each.label for each in open_kernels))


def verdict_on_a_program(recordings: Sequence[Evidence], rules: Rulebook) -> Verdict:
    """The first recording is the one that the report shows."""
    evidence = recordings[0]
    command, further = command_of(evidence), evidence.get("run.further_command")
    if any(each.get("um.in_use") for each in recordings) and not any(each.get("um.traced") for each in recordings):
        step = f"nsys profile --cuda-um-gpu-page-faults=true {command}"
        summary = "No fault found, but it uses managed memory and the trace has no migrations."
        return Verdict("inconclusive", summary, step)
    whole = [each for each in recordings if each.get("trace.complete") and not each.get("run.cut_short")]
    if verdicts := [_on_a_whole_trace(trace, recordings, rules) for trace in whole]:
        return next((verdict for verdict in verdicts if verdict.word != "healthy"), verdicts[0])
    live = evidence.get("run.cut_short") is not None
    step = further or ("diagnose doctor" if live else f"diagnose {command}")
    time, kernels = GpuTime(evidence), review(evidence, rules, recordings)
    was_busy = bool(evidence.get("run.cut_short") and kernels and not time.shortfall())
    if was_busy and not unjudged(kernels):
        busy = f"the GPU was busy for {percent(time.busy_share)} of it, start-up apart"
        summary = f"No fault found in the part of the run that was traced: {busy}, and {_sound_kernels(kernels)}."
    else:
        summary = f"No fault found, but this evidence could not have shown every timing fault.{_nor(unjudged(kernels))}"
    return Verdict("inconclusive", summary, step, busy_until_stopped=was_busy)
