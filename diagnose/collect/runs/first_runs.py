"""The runs that every diagnosis starts with: one under our tracer, one plain, one under nsys, and more if need be."""

from __future__ import annotations

import math
import re
import time
from typing import TYPE_CHECKING

from diagnose.case.evidence import BEHIND_SRUN, excuse_of
from diagnose.collect.options import DEFAULT_BUDGET_S, Options
from diagnose.collect.runs import checkers, counters
from diagnose.collect.runs.nsys_runs import NsysRuns
from diagnose.collect.runs.pair_hints import NOISY_S, NOISY_SHARE, hint_in
from diagnose.collect.runs.recorder import HUNG, MIN_RUN_S, NEEDS_CONSENT, Recorder
from diagnose.collect.runs.tracer_runs import traced_run
from diagnose.probes.analysis.timing import MOST_PAIRS, comparable_times, first_if_traced, timing_evidence
from diagnose.probes.model.errors import CannotGoOn, ProbeFailed
from diagnose.probes.process.launch import Launch
from diagnose.probes.process.runs import HAMPERED, NO_INPUT, Run
from diagnose.probes.secrets.masking import mask_secrets
from diagnose.probes.tools.processes import sampling
from diagnose.probes.tools.tracer.build import TOOL

if TYPE_CHECKING:
    from diagnose.collect.runs.live_launches import LiveLaunches

LEAST_PAIRS = 2
_FIRST_RUN_SHARE = 0.4
# A Python program's first run may take this much longer, and this share of the budget, to reach its first kernel.
_IMPORTS_S, _IMPORTS_SHARE = 30.0, 0.25
# Steady work for this long stands for a long job. The default budget gives a shorter one its whole runs.
STEADY_S = 20.0
# A run that is stopped early gets this much of the work, however long it takes to begin.
_LEAST_WORK_S, _LEAST_STEPS = 1.0, 10
# A speed-up under the profiler that is smaller than this is not reported.
_NO_SPEED_UP_RATIO = 0.85
# After this long with no CPU use, repeating a run would only repeat the wait.
_HUNG_S = 30.0
# A first run that took this much longer than a plain one, or stood this long at its calls, gives no typical timeline.
_COLD_RATIO, _COLD_S, _STOPPED_SHARE = 1.25, 0.5, 0.02
_SUBMITTED = re.compile(r"^Submitted batch job (\d+)", re.MULTILINE)


def first_limit_s(options: Options) -> float:
    share = _FIRST_RUN_SHARE if options.stop_after_s is None else 0.6
    return min(options.stop_after_s or options.total_s, options.total_s * (1 if options.only_samples else share))


class FirstRuns:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.options = recorder, recorder.options
        tool = recorder.toolbox.tools.get("nsys")
        self.nsys_runs = NsysRuns(recorder, tool) if tool else None
        # Where every run is stopped, for a program that is too long to repeat whole.
        self.limit_s: float | None = None
        # The first run was stopped before its limit, once its steps were steady.
        self.stopped_when_steady = False
        self._repeats = False
        self._pairs = 0
        # What the next pair is expected to take, and what it must leave.
        self._plain_s = self._traced_s = self._counters_s = 0.0

    def _plain(self, label: str, limit_s: float | None) -> Run:
        return self.recorder.run(label, "plain", lambda _: Launch("plain"), limit_s, whole=self.limit_s is None)

    def _traced(self, label: str, limit_s: float | None, whole: bool = False) -> Run | None:
        """None if nsys fails, after which it is not tried again."""
        if self.nsys_runs is None:
            return None
        try:
            return self.nsys_runs.run(label, limit_s, whole, read_later=not whole and self._our_trace_will_do())
        except ProbeFailed as error:
            self.nsys_runs.finish_reading()
            if not self.recorder.traced_by("nsys"):
                self.recorder.manifest.gaps |= dict.fromkeys(("nsys", "timing"), str(error))
            self.nsys_runs = None
            return None

    def _our_trace_will_do(self) -> bool:
        """To plan with, until nsys's has been read. That one is the source for managed memory."""
        known = self.recorder.known()
        has_kernels = bool(self.recorder.traced_by(TOOL) and known.get("trace.launches"))
        return has_kernels and not known.get("um.in_use") and not known.get("um.traced")

    def _under_our_tracer(
        self, label: str, limit_s: float | None, whole: bool = False, live: LiveLaunches | None = None
    ) -> Run | None:
        recorder = self.recorder
        if recorder.toolbox.tracer is None:
            return None
        try:
            return traced_run(recorder, f"{label}, under the built-in tracer", limit_s, whole, live)
        except ProbeFailed as error:
            recorder.toolbox.tracer, recorder.manifest.gaps[TOOL] = None, str(error)
            return None

    def ask_before_another_run(self) -> None:
        recorder, results = self.recorder, self.recorder.results
        if not recorder.runs or results.allows_another_run(recorder.runs[0]):
            return
        if results.first_changes:
            news = f"The first run {results.first_changes}."
        else:
            reason = results.blind or "the case does not say that it changed nothing"
            news = f"There is no telling whether the first run changed files: {reason}."
        recorder.progress.say(mask_secrets(news))
        asked = time.monotonic()
        if not recorder.progress.user_agrees("Is it safe to run it again, many times?", recorder.interrupted):
            recorder.manifest.further_command = recorder.command_with("--yes")
            recorder.note(f"{news} It was not run again.")
            raise CannotGoOn(NEEDS_CONSENT)
        results.consent = True
        # Time spent waiting for the answer is not taken from the budget.
        recorder.extend(time.monotonic() - asked)

    def once(self) -> None:
        self.ask_before_another_run()
        if not (self._traced("under nsys", None, True) or self._under_our_tracer("one run", None, True)):
            traced_run(self.recorder, "plain run", None, whole=True)
        self.recorder.manifest.gaps["all"] = "--once makes a single run"

    def _first_under_our_tracer(self, limit_s: float) -> Run | None:
        """The tracer shows when the work begins, and when it has become steady."""
        options, live = self.options, None
        if not options.stop_after_s and not options.resume:
            imports_s = min(_IMPORTS_S, _IMPORTS_SHARE * options.total_s) * self.recorder.manifest.is_python
            may_repeat = options.yes or options.prepare
            steady_s = STEADY_S * max(1.0, options.total_s / DEFAULT_BUDGET_S) if may_repeat else math.inf
            if imports_s or may_repeat:
                from diagnose.collect.runs.live_launches import LiveLaunches  # numpy would delay any other first run.

                live = LiveLaunches(limit_s, steady_s)
            limit_s += imports_s
        run = self._under_our_tracer("first run", limit_s, True, live)
        self.stopped_when_steady = bool(run and live and live.was_steady and run.outcome == "stopped")
        return run

    def first(self) -> Run:
        recorder, limit_s = self.recorder, first_limit_s(self.options)
        self.ask_before_another_run()
        earlier = [run for run in recorder.runs if run.role == "plain" or run.tool == TOOL]
        first = (
            next((run for run in earlier if not run.cut_short and not run.excuse), None)
            or self._first_under_our_tracer(limit_s)
            or traced_run(recorder, "first run", limit_s, whole=True)
        )
        if "srun" in sampling.launchers_in(first):
            raise CannotGoOn(BEHIND_SRUN)
        if job := _SUBMITTED.search(first.output("stdout")):
            recorder.manifest.further_command = f"diagnose job {job[1]}"
            recorder.manifest.notes.append(f"It submitted job {job[1]}, so it was not run again.")
            raise CannotGoOn("each run would submit another job")
        if excuse_of(first) == NO_INPUT:
            raise CannotGoOn("it waits for input")
        if recorder.has_hung:
            raise CannotGoOn(HUNG)
        if first.excuse == HAMPERED:
            self.ask_before_another_run()
            recorder.forget(first)
            return self.first()
        if first.cut_short:
            recorder.manifest.further_command = recorder.command_with("--once")
        return first

    def _was_disturbed(self, first: Run, plain: Run) -> bool:
        seen = self.recorder.results.first
        cold = first.jit_cache_growth_bytes or first.wall_s > _COLD_RATIO * plain.wall_s + _COLD_S
        slowed = seen is not None and seen.stopped_s > _STOPPED_SHARE * first.wall_s
        return not plain.cut_short and bool(cold or slowed)

    def _one_pair_is_enough(self) -> bool:
        """Stopping here raises no alarm, and adds no look to those that the statistics allow for."""
        recorder = self.recorder
        warm = [run for run in recorder.with_role("plain") if run is not recorder.runs[0]]
        profiled = recorder.traced_by("nsys")
        wants_more = self.options.runs or self.options.thorough or self.options.rechecks
        if wants_more or len(warm) != 1 or len(profiled) != bool(self.nsys_runs):
            return False
        earlier = (recorder.traced_by(TOOL) or recorder.runs[:1])[-1]
        if hint := hint_in(earlier, warm[0], next(iter(profiled), None)):
            if (step := f"More timed runs, since {hint}") not in recorder.manifest.steps:
                recorder.progress.say(step)
                recorder.manifest.steps.append(step)
            return False
        if profiled and comparable_times([*warm, *profiled]):
            recorder.manifest.gaps["timing"] = "one pair of runs gave no hint of it; `--runs 4` looks closer"
        self._repeats = False
        return True

    def _times_are_clear(self) -> bool:
        """Stopping for want of an effect raises no alarm, and `timing.surely_faster` allows for the other stop."""
        recorder = self.recorder
        if self.options.runs:
            return self._pairs >= self.options.runs
        if self._one_pair_is_enough():
            return True
        plain = recorder.with_role("plain")
        times = timing_evidence(plain, recorder.traced_by("nsys"), first_if_traced(recorder.runs))
        pairs = max(self._pairs, len(plain) - 1)
        if pairs < LEAST_PAIRS or pairs >= MOST_PAIRS or times.get("timing.plain_s") is None:
            return pairs >= LEAST_PAIRS
        noise_share = times.get("timing.plain_noise_share") or 0
        if noise_share > NOISY_SHARE and times.get("timing.plain_range_s") > NOISY_S and pairs < 4:
            return False
        if self.nsys_runs is None:
            return pairs > LEAST_PAIRS
        no_speed_up = (times.get("timing.profiled_low_ratio") or 0) > _NO_SPEED_UP_RATIO
        # The profiler's own start makes a run longer. A wide interval around that is not worth a long wait.
        out_of_patience = recorder.patience_s() < checkers.reserve_s(recorder) / 2
        no_hint = (times.get("timing.profiled_ratio") or 0) > 1 and out_of_patience
        return bool(no_speed_up or no_hint or times.get("timing.surely_faster"))

    def _complete_the_first(self, first: Run, repeat: bool, reserve_s: float) -> None:
        """Leaves the case with a plain run, and with a typical timeline from our tracer."""
        recorder = self.recorder
        wants_a_trace = all(run.cut_short for run in recorder.traced_by(TOOL)) and first.tool != TOOL
        if first.tool == TOOL and not recorder.with_role("plain") and (repeat or recorder.results.first_changes):
            plain = self._plain("plain run", self.limit_s)
            wants_a_trace = self._was_disturbed(first, plain) and recorder.left_s() - reserve_s > plain.wall_s
        if wants_a_trace:
            self._under_our_tracer("a later run", self.limit_s or 1.5 * first.wall_s + 1)

    def _reserve_s(self) -> float:
        return checkers.reserve_s(self.recorder) + self._counters_s

    def _short_limit_s(self, first: Run, each_s: float) -> float:
        """`each_s` is what the budget has for each run. If that would go on start-up, there are fewer runs."""
        steps_s = _LEAST_STEPS * (self.recorder.known().get("step.median_s") or 0)
        least_s = self.recorder.work_began_s() + max(_LEAST_WORK_S, steps_s)
        return max(2 * MIN_RUN_S, min(first.wall_s, max(each_s, least_s)))

    def _pair(self) -> None:
        recorder, reserve_s = self.recorder, self._reserve_s()
        self._pairs += 1
        pair = self._pairs
        if self.nsys_runs:
            # The first trace may eat into the checkers' time, but not into that of the counters.
            room_s = recorder.left_s() - self.nsys_runs.overhead_s - (reserve_s if pair > 1 else self._counters_s)
            if room_s < (self._traced_s if pair > 1 else recorder.work_began_s() + MIN_RUN_S):
                if pair == 1:
                    recorder.manifest.gaps["nsys"] = "the budget ran out; raise --budget"
                self._repeats = False
                return
            least_s = min(1.5 * self._plain_s + 1, room_s if pair == 1 else math.inf)
            traced = self._traced(f"run {pair} under nsys", self.limit_s or max(room_s - reserve_s, least_s))
            self._traced_s = traced.wall_s if traced else 0
        if recorder.left_s() - reserve_s < self._plain_s * 0.95:
            self._repeats = False
        if self._repeats and not self._one_pair_is_enough():
            self._plain_s = self._plain(f"plain run {pair}", self.limit_s).wall_s

    def first_pair(self, first: Run) -> None:
        recorder = self.recorder
        has_had_its_turn = any(run.tool == "ncu" for run in recorder.runs)
        self._counters_s = 0.0 if has_had_its_turn else counters.reserve_s(recorder, recorder.known())
        overhead_s = self.nsys_runs.overhead_s if self.nsys_runs else 0.0
        hung = (sampling.read(first).get("host.idle_tail_s") or 0) >= _HUNG_S
        self._repeats = "timing" in self.options.probes and not hung and not recorder.on_another_node
        available_s = recorder.left_s() - self._reserve_s()
        # A whole trace is worth more than several parts, so the program is cut only if it has to be.
        if first.cut_short or first.wall_s + overhead_s > recorder.left_s():
            runs = (4.2 if self._repeats else 1) + bool(self.nsys_runs and first.tool == TOOL)
            self.limit_s = self._short_limit_s(first, available_s / runs - overhead_s / 2)
            recorder.manifest.further_command = recorder.command_with("--once")
        self._plain_s = self._traced_s = self.limit_s or first.wall_s
        # If there is time for only one more run, nsys makes it: it is the source for managed memory.
        both_fit = (recorder.left_s() if self.limit_s else available_s) > 2 * self._plain_s + overhead_s
        if both_fit or (not self.nsys_runs and recorder.left_s() > recorder.work_began_s() + MIN_RUN_S):
            self._complete_the_first(first, self._repeats, self._reserve_s() + overhead_s + first.wall_s)
        lacks_a_trace = self.nsys_runs and not recorder.traced_by("nsys")
        if lacks_a_trace or (self._repeats and not self._times_are_clear()):
            self._pair()

    def repeat(self) -> None:
        """The last of the first runs: further pairs, while their times are unclear."""
        while self._repeats and not self._times_are_clear():
            self._pair()

    def repeat_for_a_comparison(self) -> None:
        """Plain runs alone, for as long as they sharpen the comparison with an earlier case."""
        recorder, wants_more = self.recorder, self.options.wants_more_runs
        while wants_more and "timing" in self.options.probes and self.limit_s is None:
            plain = recorder.with_role("plain")
            if any(run.cut_short or run.failed for run in plain) or not plain:
                return
            times = [run.wall_s for run in plain if run is not recorder.runs[0]]
            if not wants_more(times) or recorder.left_s() - self._reserve_s() < 1.2 * plain[-1].wall_s:
                return
            self._plain(f"plain run {len(times) + 1}, for the comparison", None)

    def finish(self) -> None:
        """However the runs have ended."""
        if self.nsys_runs:
            self.nsys_runs.finish_reading()
        if self.stopped_when_steady and all(run.cut_short for run in self.recorder.with_role("traced")):
            self.recorder.note(
                "It was judged from its first steady steps, so a later slowdown would not have been seen."
            )
