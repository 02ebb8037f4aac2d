"""Gives each checker that could find something a slice of the time that is left."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from diagnose.collect.options import DEFAULT_BUDGET_S
from diagnose.collect.plan.follow_up import FollowUp
from diagnose.collect.runs.recorder import Recorder
from diagnose.probes.base.checker import Checker, TimeSlice
from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.model.evidence import Evidence
from diagnose.probes.registry import collectors

_MIN_SLICE_S = 1.0
_BUDGET_SHARE = 0.2
# Imports take a little longer under any checker.
_START_RATIO = 1.2


def all_slices() -> dict[TimeSlice, Checker]:
    return {each: checker for checker in collectors() if isinstance(checker, Checker) for each in checker.slices}


def reserve_s(recorder: Recorder) -> float:
    """The part of the budget that nothing else may use."""
    return _BUDGET_SHARE * recorder.options.total_s * any(each.probe in recorder.toolbox.tools for each in all_slices())


def waiting_slices(recorder: Recorder, known: Evidence, attempted: set[str]) -> list[TimeSlice]:
    """Of those that are skipped, the case keeps the reason."""
    toolbox, waiting = recorder.toolbox, []
    chosen = [each for each in all_slices() if each.probe in recorder.options.probes]
    for each, checker in all_slices().items():
        if each.probe in toolbox.tools and each.probe not in attempted and not known.get(f"{each.probe}.complete"):
            no_gpu = toolbox.gpu_problem if checker.needs_a_gpu else None
            was_named = chosen == [each] or each.probe in recorder.options.rechecks
            if reason := no_gpu or checker.reason_to_skip(each.probe, known, was_named):
                recorder.manifest.gaps[each.probe] = reason
            else:
                waiting.append(each)
    return waiting


def _start_s(recorder: Recorder) -> float:
    return _START_RATIO * recorder.work_began_s()


def _wish_s(time_slice: TimeSlice, recorder: Recorder) -> float:
    plain_s = min(run.wall_s for run in recorder.undisturbed())
    usual_s = max(_start_s(recorder) + time_slice.least_s, time_slice.plain_runs * plain_s)
    # A resumed case has had the usual slice already.
    earlier_s = max((run.wall_s for run in recorder.runs if run.tool == time_slice.probe), default=0)
    return max(usual_s * max(1.0, recorder.options.total_s / DEFAULT_BUDGET_S), 4 * earlier_s)


def brief_s(time_slice: TimeSlice, recorder: Recorder) -> float:
    """The slice when nothing points to a bug."""
    return min(_start_s(recorder) + time_slice.brief_s, time_slice.few_steps_s(recorder.known()) or math.inf)


def _run(recorder: Recorder, time_slice: TimeSlice, waiting: Sequence[TimeSlice], spare_s: float | None = None) -> None:
    """With `spare_s` it is brief. That is the patience that the waiting slices may share."""
    # A run that ends before the first kernel would check nothing.
    least_s = _start_s(recorder) + _MIN_SLICE_S
    if recorder.left_s() < least_s:
        raise ProbeFailed("the budget ran out; raise --budget")
    probe, limit_s = time_slice.probe, _wish_s(time_slice, recorder)
    share = limit_s / sum(_wish_s(each, recorder) for each in waiting)
    if spare_s is not None:
        steps_are_enough = time_slice.few_steps_s(recorder.known()) and math.isfinite(spare_s)
        limit_s = min(limit_s, brief_s(time_slice, recorder) + (0 if steps_are_enough else share * max(0.0, spare_s)))
    launch = partial(all_slices()[time_slice].launch, recorder.toolbox.tools[probe], probe)
    recorder.run(f"under {probe}", probe, launch, max(min(limit_s, share * recorder.left_s()), least_s))


def follow_ups(recorder: Recorder, waiting: Sequence[TimeSlice], spare_s: float) -> Iterator[FollowUp]:
    for each in waiting:
        run, why = partial(_run, recorder, each, waiting), "since a memory bug can leave no other sign"
        does, cost_s = f"A slice under {each.probe}", _wish_s(each, recorder)
        briefly = None if each.probe in recorder.options.rechecks else partial(run, spare_s)
        yield FollowUp(each.probe, does, cost_s, run, why, is_checker=True, briefly=briefly, is_untimed=True)
