"""Which counters the planner reads, and when. The recorder and the evidence are synthetic."""

from types import SimpleNamespace

import pytest

from diagnose.case.traces import read_trace
from diagnose.collect.plan.choice import TimeLeft, choose
from diagnose.collect.plan.follow_up import FollowUp
from diagnose.collect.runs import counters
from diagnose.engine.verdicts.diagnosis import diagnose
from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.model.evidence import Evidence, Subject
from diagnose.probes.process.locate import Tool
from diagnose.probes.process.runs import load_runs
from diagnose.probes.reading.files import read_lines
from diagnose.probes.reading.text import MAX_CSV_LINE_CHARACTERS
from diagnose.probes.tools.ncu import profiling as ncu_run
from tests.support import RECORDINGS
from tests.synthetic import saved_run

REAL_COUNTERS = next(RECORDINGS.glob("planned_healthy/runs/*-ncu/ncu.csv*"))


def trace(library=False, run=None, **times_s):
    known = Evidence()
    busy = {"trace.complete": True, "trace.tracer": "diagnose", "time.kernels_s": 10, "time.working_s": 10}
    known.add("test", busy | (run or {}))
    for name, total_s in times_s.items():
        facts = {"kernel.total_s": total_s, "kernel.mean_s": 1e-3, "kernel.library": library}
        known.add("test", facts | {"kernel.filter": f"--kernel-name {name}"}, Subject("kernel", name))
    return known


def recorder(left_s=45, run=None, has_ncu=True):
    return SimpleNamespace(
        toolbox=SimpleNamespace(tools={"ncu": Tool("ncu", "ncu", "2025.3")} if has_ncu else {}),
        options=SimpleNamespace(total_s=45),
        manifest=SimpleNamespace(gaps={}),
        left_s=lambda: left_s,
        run=run,
    )


def test_time_is_set_aside_only_for_counters_that_are_needed_and_can_be_read():
    assert counters.reserve_s(recorder(), trace(a=10)) == pytest.approx(4, abs=0.1)
    assert counters.reserve_s(recorder(), trace(a=5, b=4, c=1)) == pytest.approx(8, abs=0.1)
    assert counters.reserve_s(recorder(), trace(**{f"k{number}": 1 for number in range(10)})) == 22.5
    assert counters.reserve_s(recorder(has_ncu=False), trace(a=10)) == 0
    assert counters.reserve_s(recorder(), trace(library=True, a=10)) == 0
    assert counters.reserve_s(recorder(), trace(run={"build.device_debug": True}, a=10)) == 0
    assert counters.reserve_s(recorder(), trace(run={"time.kernels_s": 0.1}, a=0.1)) == 0
    assert counters.reserve_s(recorder(), Evidence()) == 0


def test_counters_come_before_hunches_and_checkers_and_may_use_their_time(rules):
    known = trace(a=10)
    checker = FollowUp("memcheck", "A slice", 1, print, "always", is_checker=True)
    follow_ups = [checker, FollowUp("stacks", "Sampling", 0.1, print), *counters.follow_ups(recorder(8), known, rules)]
    follow_up, _ = choose(follow_ups, diagnose([known], rules), rules, known, TimeLeft(budget_s=-1, patience_s=0))
    assert follow_up.name == "ncu"


@pytest.mark.parametrize(("is_denied", "asked_for"), [(False, ["a", "b"]), (True, ["a"])])
def test_each_kernel_that_the_verdict_needs_is_read_unless_ncu_fails(tmp_path, rules, is_denied, asked_for):
    names = []

    def run(_step, _name, launch, _limit_s, finish):
        (parent := tmp_path / str(len(names))).mkdir()
        made = saved_run(parent, role="checker")
        words = launch(made.folder).inside
        names.append(words[words.index("--kernel-name") + 1])
        real = "\n".join(read_lines(REAL_COUNTERS, "", MAX_CSV_LINE_CHARACTERS)).replace("diffuse", names[-1])
        (made.folder / ncu_run.LOG_FILE).write_text("==ERROR== ERR_NVGPUCTRPERM" if is_denied else real)
        finish(made)
        return made

    [follow_up] = counters.follow_ups(recorder(run=run), trace(a=5, b=4, c=1), rules)
    follow_up.carry_out()
    assert names == asked_for


@pytest.mark.parametrize(("library", "reason"), [(True, "a library's"), (False, "near a limit")])
def test_the_case_says_why_no_counters_were_needed(rules, library, reason):
    known, making = trace(library=library, a=10), recorder()
    known.add("test", {"kernel.dram_share": 0.8, "kernel.foreseen": True}, Subject("kernel", "a"))
    assert not list(counters.follow_ups(making, known, rules))
    assert reason in making.manifest.gaps["ncu"]


def test_with_no_time_left_the_case_says_how_to_get_some(rules):
    [follow_up] = counters.follow_ups(recorder(left_s=1), trace(a=10), rules)
    with pytest.raises(ProbeFailed, match="raise --budget"):
        follow_up.carry_out()


@pytest.mark.parametrize(("recording", "wants_lines"), [("planned_healthy", False), ("planned_conflicted", True)])
def test_lines_are_looked_up_only_for_a_kernel_that_is_not_sound(monkeypatch, rules, recording, wants_lines):
    case, asked = RECORDINGS / recording, []
    runs = load_runs(case)
    counted = next(run for run in runs if run.tool == "ncu")
    known = next(filter(None, (read_trace(run, from_summary=True) for run in runs if run.role == "traced")))
    monkeypatch.setattr(ncu_run, "keep_lines", lambda *_, are_wanted: asked.append(are_wanted))
    [follow_up] = counters.follow_ups(recorder(run=lambda *_, finish: finish(counted) or counted), known, rules)
    follow_up.carry_out()
    assert asked == [wants_lines]
