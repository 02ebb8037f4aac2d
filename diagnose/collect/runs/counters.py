"""Reads the counters of as many kernels as the verdict needs, in one short run under ncu for each."""

import copy
import math
from collections.abc import Iterator, Sequence
from functools import partial

from diagnose.collect.plan.follow_up import FollowUp
from diagnose.collect.runs.recorder import Recorder
from diagnose.engine.busy_share import GpuTime
from diagnose.engine.kernel_review import Kernel, Standing, review, unjudged
from diagnose.engine.rulebook import Rulebook
from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.model.evidence import Evidence
from diagnose.probes.model.units import plural
from diagnose.probes.process.locate import Tool
from diagnose.probes.process.runs import Run
from diagnose.probes.tools.ncu import profiling as ncu_run

# Where the GPU mostly waits, no fault inside a kernel below these could matter to the run.
_DOMINANT_SHARE, _DOMINANT_S = 0.2, 0.02
_NCU_START_S = 4.0
# A second launch guards against an untypical first, where that is cheap and its launches differ by more than this.
_ONE_LAUNCH_ABOVE_S, _ALIKE_RATIO = 0.01, 1.2
# The timing runs keep the rest, however many kernels there are to read.
_MOST_BUDGET_SHARE = 0.5
# The estimate is generous, so a run is tried with this much of it left.
_WORTH_TRYING_SHARE = 0.5


def kernels_to_read(known: Evidence) -> list[Kernel]:
    if known.get("build.device_debug"):
        return []
    # The rules judge only counters that have been read, so none are needed here.
    unread = [kernel for kernel in unjudged(review(known, {})) if kernel.standing is Standing.UNREAD]
    if not (time := GpuTime(known)).shortfall():
        return unread
    least_s = max(_DOMINANT_S, _DOMINANT_SHARE * time.working_s)
    return [kernel for kernel in unread if kernel.facts["kernel.total_s"] >= least_s]


def cost_s(kernel: Kernel, known: Evidence) -> float:
    start_s = _NCU_START_S + (known.get("time.startup_s") or 0)
    return float(start_s + ncu_run.PASSES * kernel.facts.get("kernel.mean_s", 0))


def reserve_s(recorder: Recorder, known: Evidence) -> float:
    """What the first runs should leave for the counters that the verdict needs. 0 if ncu is missing or not needed."""
    if "ncu" not in recorder.toolbox.tools:
        return 0.0
    costs_s = [cost_s(kernel, known) for kernel in kernels_to_read(known)]
    return min(sum(costs_s), max([_MOST_BUDGET_SHARE * recorder.options.total_s, *costs_s[:1]]))


def _why_none_are_read(known: Evidence) -> str | None:
    kernels = review(known, {})
    if not kernels or known.get("ncu.denied") is False:
        return None
    if known.get("build.device_debug"):
        return "a debug build's counters would say nothing of the real one"
    if unjudged(kernels):
        return "no kernel is long enough for its counters to matter"
    if any(kernel.standing is Standing.NEAR_A_LIMIT for kernel in kernels):
        return "the GPU's activity and the machine code show the kernels near a limit"
    return "the kernels that hold the time are a library's, and not yours to change"


def _launches_to_count(kernel: Kernel) -> int:
    least_s, mean_s, most_s = (kernel.facts.get(f"kernel.{name}_s", 0) for name in ("min", "mean", "max"))
    return 1 if mean_s > _ONE_LAUNCH_ABOVE_S or most_s <= _ALIKE_RATIO * least_s else 2


def _keep_lines(ncu: Tool, kernel: Kernel, known: Evidence, rules: Rulebook, run: Run) -> None:
    """Finding them takes ncu two seconds more, and a sound kernel has no line to blame."""
    counted = copy.deepcopy(known)
    counted.absorb(ncu_run.read(run, known))
    is_sound = any(each.subject == kernel.subject and each.is_sound for each in review(counted, rules))
    ncu_run.keep_lines(ncu, run, are_wanted=not is_sound)


def _read(recorder: Recorder, kernels: Sequence[Kernel], known: Evidence, rules: Rulebook) -> None:
    ncu = recorder.toolbox.tools["ncu"]
    for kernel in kernels:
        needed_s = cost_s(kernel, known)
        if recorder.left_s() < _WORTH_TRYING_SHARE * needed_s:
            raise ProbeFailed(f"ncu needs about {math.ceil(needed_s)} s, more than was left; raise --budget")
        skipped = kernel.facts.get("kernel.typical_launch", 0)
        launch = partial(ncu_run.launch, ncu, kernel.facts["kernel.filter"], skipped, _launches_to_count(kernel))
        # Its first launch may come late in the program.
        limit_s = 4 * needed_s + (known.get("trace.duration_s") or 0)
        run = recorder.run("under ncu", "ncu", launch, limit_s, finish=partial(_keep_lines, ncu, kernel, known, rules))
        # What kept ncu from one kernel would keep it from the next.
        if ncu_run.read(run, known).get("kernel.compute_share", kernel.subject) is None:
            return


def follow_ups(recorder: Recorder, known: Evidence, rules: Rulebook) -> Iterator[FollowUp]:
    if kernels := kernels_to_read(known):
        more = f" and {plural(len(kernels) - 1, 'more kernel')}" if kernels[1:] else ""
        does, why = f"Reading the counters of {kernels[0].label}{more}", "since a trace cannot see inside a kernel"
        read = partial(_read, recorder, kernels, known, rules)
        yield FollowUp("ncu", does, cost_s(kernels[0], known), read, why, is_essential=True, is_untimed=True)
    elif reason := _why_none_are_read(known):
        recorder.manifest.gaps["ncu"] = reason
