"""Which runs are made, in what order and for how long. The GPU is synthetic: the stand-in for CUPTI."""

import json
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from diagnose.collect import meanwhile
from diagnose.collect.plan.choice import TimeLeft, choose
from diagnose.collect.plan.follow_up import FollowUp
from diagnose.collect.runs import first_runs
from diagnose.collect.runs.checkers import all_slices
from diagnose.collect.runs.live_launches import is_steady
from diagnose.collect.runs.pair_hints import hint_in
from diagnose.engine.verdicts.diagnosis import diagnose
from diagnose.probes.model.evidence import Evidence, Subject
from diagnose.probes.process.runs import Run
from tests.support import reasons, statuses
from tests.watched import require_the_view

pytestmark = pytest.mark.takes(70)

ONLY_OUR_TRACER = ("--skip", "gpu,nsys,ncu,checkers,experiments")


@pytest.fixture
def gpu_work(with_cupti, cuda_program):
    """A shell command. Under nsys it only takes as long, since the stand-in cannot feed nsys."""
    require_the_view()
    return lambda kernels: (
        f'if [ "$NSYS_PROFILING_SESSION_ID" ]; then sleep {kernels / 100 + 0.1}; '
        f"else {cuda_program} busy={kernels} > /dev/null; fi"
    )


def kinds(cli, result):
    return [run["folder"].name.partition("-")[2] for run in cli.runs(result)]


def a_run(folder, wall_s, printed="sum 1", tool=None):
    folder.mkdir()
    (folder / "stdout.txt").write_text(f"{printed}\n")
    return Run(folder, "traced" if tool else "plain", tool, wall_s=wall_s)


@pytest.mark.parametrize(
    ("first_s", "nsys_s", "printed", "hint"),
    [
        (3.1, 3.4, "sum 1", None),
        (4.2, 4.5, "sum 1", None),
        (3.1, 2.7, "sum 1", "faster"),
        (3.1, 3.4, "sum 2", "output"),
        (2.5, 3.4, "sum 1", "vary"),
        (4.2, 3.4, "sum 1", "vary"),
    ],
)
def test_what_calls_for_more_than_one_pair(tmp_path, first_s, nsys_s, printed, hint):
    first, plain = a_run(tmp_path / "first", first_s, tool="tracer"), a_run(tmp_path / "plain", 3.0)
    found = hint_in(first, plain, a_run(tmp_path / "nsys", nsys_s, printed, "nsys"))
    assert hint in found if hint else found is None


def test_a_sound_program_gets_one_pair_no_hunch_and_its_checker(cli, gpu_work, nsys, valgrind):
    result = cli.json("--skip", "gpu,ncu,sanitizer", cli.script(f"{gpu_work(100)}; echo took 1 s"))
    assert kinds(cli, result) == ["tracer", "plain", "traced", "valgrind"]
    assert (cli.runs(result)[2]["folder"] / "trace.sqlite.gz").exists()
    assert (result["unjudged_kernels"], result["facts"]["output.same"]) == (["scale"], True)
    assert "one pair" in reasons(result)["faster-under-profiler"]


def test_runs_still_gives_that_many_pairs(cli, gpu_work, nsys):
    result = cli.json("--skip", "gpu,ncu,checkers,experiments", "--runs", 2, cli.script(gpu_work(50)))
    assert [kind for kind in kinds(cli, result) if kind != "tracer"] == ["plain", *["traced", "plain"] * 2]


def test_a_result_that_differs_in_the_one_pair_is_followed_up(cli, gpu_work, nsys):
    app = cli.script(f'{gpu_work(50)}; echo "sum ${{NSYS_PROFILING_SESSION_ID:+1}}0"')
    result = cli.json("--skip", "gpu,ncu,checkers,experiments", app)
    assert kinds(cli, result).count("traced") >= 2
    assert statuses(result)["output-differs"] != "possible"


def test_counters_are_read_before_any_repeat(cli, gpu_work):
    cli.script('[ "$1" = --version ] && echo 2025.3', name="ncu")
    path = {"PATH": f"{cli.folder}:{os.environ['PATH']}"}
    result = cli.json("--skip", "gpu,nsys,checkers", cli.script(gpu_work(100)), env=path)
    assert kinds(cli, result)[:3] == ["tracer", "ncu", "plain"]


def test_an_experiment_that_settles_a_doubt_comes_before_repeats_and_checkers(cli, gpu_work, valgrind):
    # With no synchronisation, the copy gets the blame for the kernels.
    timer = '[ "$CUDA_LAUNCH_BLOCKING" ] && set 400 1 || set 1 400; echo "solve took $1 ms"; echo "copy took $2 ms"'
    result = cli.json("--skip", "gpu,nsys,ncu,sanitizer", cli.script(f"{gpu_work(40)}; {timer}"))
    assert kinds(cli, result)[:2] == ["tracer", "blocking-launches"]
    assert statuses(result)["timing-without-sync"] == "confirmed"


def healthy(**more):
    known = Evidence()
    busy = {"trace.complete": True, "trace.tracer": "diagnose", "time.kernels_s": 3, "time.working_s": 3}
    known.add("test", busy | {"trace.kernel_s": 3, "time.copies_s": 0.001, "output.prints_times": True} | more)
    known.add("test", {"kernel.total_s": 3, "kernel.mean_s": 1e-3, "kernel.library": True}, Subject("kernel", "gemm"))
    return known


@pytest.mark.parametrize(("facts", "chosen"), [({}, "memcheck"), ({"output.copy_time_s": 2}, "blocking-launches")])
def test_a_healthy_run_gets_no_hunch_but_a_doubt_may_use_the_checkers_time(rules, facts, chosen):
    known = healthy(**facts)
    diagnosis = diagnose([known], rules)
    offered = [
        FollowUp("memcheck", "", 1, print, "always", is_checker=True),
        FollowUp("blocking-launches", "", 9, print),
    ]
    left = TimeLeft(budget_s=2 if facts else 100, patience_s=50, reserve_s=9)
    assert (diagnosis.verdict, choose(offered, diagnosis, rules, known, left)[0].name) == ("healthy", chosen)


@pytest.mark.parametrize(("kernels_s", "chosen"), [(3, "memcheck"), (1, "heap-fill")])
def test_a_long_job_whose_first_steps_are_sound_gets_no_hunch(rules, kernels_s, chosen):
    known = healthy(**{"trace.complete": False, "run.cut_short": True, "time.kernels_s": kernels_s})
    diagnosis = diagnose([known], rules)
    offered = [FollowUp("memcheck", "", 1, print, "always", is_checker=True), FollowUp("heap-fill", "", 9, print)]
    assert choose(offered, diagnosis, rules, known, TimeLeft(200, 200))[0].name == chosen
    assert diagnosis.verdict == "inconclusive"
    assert ("the part of the run that was traced: the GPU was busy" in diagnosis.summary) == (chosen == "memcheck")


def test_a_checker_is_cut_to_a_few_steps_unless_the_program_is_brief():
    def lengths_s(count, startup_s=0.15):
        known = Evidence()
        steps = {"step.count": count, "step.mean_s": 2e-4, "time.working_s": count * 2e-4}
        known.add("test", steps | {"time.startup_s": startup_s})
        return {each: each.few_steps_s(known) for each in all_slices()}

    assert all(length_s < each.brief_s for each, length_s in lengths_s(15_000).items())
    assert min(lengths_s(15_000, startup_s=9).values()) > 9
    assert set(lengths_s(20).values()) == {None}


@pytest.mark.parametrize(("kernels_s", "slice_s"), [(3.0, 1.14), (3.1, 4.02)])
def test_a_slice_waits_long_for_kernels_before_the_steps_but_not_for_host_work(kernels_s, slice_s):
    known, memcheck = Evidence(), next(each for each in all_slices() if each.probe == "memcheck")
    known.add("test", {"step.count": 15_000, "step.mean_s": 2e-4, "step.kernels_share": 1.0})
    known.add("test", {"time.working_s": 3.1, "time.kernels_s": kernels_s})
    assert memcheck.few_steps_s(known) == pytest.approx(slice_s, abs=0.01)


def test_a_stopped_checker_gets_past_the_start_and_rules_nothing_out(cli, gpu_work, valgrind):
    app = cli.script(f'sleep 2; {gpu_work(60)}; case "$LD_PRELOAD" in *vgpreload*) sleep 100;; esac')
    result = cli.json("--skip", "gpu,nsys,ncu,sanitizer,experiments", app)
    checked = cli.runs(result)[-1]
    assert (checked["tool"], checked["outcome"]) == ("valgrind", "stopped")
    assert checked["wall_s"] > 10
    assert "saw only part of the run" in reasons(result)["host-out-of-bounds"]


def test_imports_do_not_use_up_the_runs_that_are_stopped(cli, gpu_work, nsys):
    (cli.folder / "train.py").write_text(f"import os, time\ntime.sleep(3)\nos.system({gpu_work(9000)!r})\n")
    result = cli.json("--skip", "gpu,ncu,checkers,experiments", "--budget", 36, sys.executable, "train.py")
    first, *later = cli.runs(result)
    # Its share of the budget is 14.4 s.
    assert first["wall_s"] > 16.5
    assert later and min(run["wall_s"] for run in later) > 3.5


@pytest.mark.parametrize(
    ("gaps_s", "steady"),
    [([0.1] * 300, True), ([4] + [0.1] * 300, True), ([0.1] * 100, False), ([0.1] * 150 + [0.2] * 75, False)],
    ids=["even", "after a warm-up", "too short", "turns slow"],
)
def test_steady_work(gaps_s, steady):
    assert is_steady(np.cumsum([0, *gaps_s]), 20) == steady


class TestALongJob:
    @pytest.fixture(autouse=True)
    def soon_steady(self, monkeypatch):
        monkeypatch.setattr(first_runs, "STEADY_S", 1.0)

    def test_with_consent_it_is_judged_from_its_first_steady_steps(self, cli, gpu_work):
        result = cli.json(*ONLY_OUR_TRACER, "--yes", cli.script(gpu_work(3000)))
        assert {run["outcome"] for run in cli.runs(result)} == {"stopped"}
        assert result["verdict"] == "inconclusive"
        assert "a later slowdown would not have been seen" in " ".join(result["notes"])

    def test_without_consent_it_is_not(self, cli, gpu_work):
        assert cli.runs(cli.json(*ONLY_OUR_TRACER, cli.script(gpu_work(300))))[0]["outcome"] == "exited"

    def test_it_finishes_what_it_has_overwritten(self, cli, gpu_work):
        (cli.folder / "result").write_text("last week\n")
        app = cli.script(f"echo started > result; {gpu_work(300)}; echo complete >> result")
        first = cli.runs(cli.json(*ONLY_OUR_TRACER, "--yes", app))[0]
        assert (first["outcome"], first["overtime"]) == ("exited", None)
        assert (cli.folder / "result").read_text() == "started\ncomplete\n"

    def test_results_that_prepare_cleared_away_are_made_again(self, cli, gpu_work):
        (cli.folder / "result").write_text("last week\n")
        app = cli.script(f"{gpu_work(500)}; echo complete > result")
        runs = cli.runs(cli.json(*ONLY_OUR_TRACER, "--prepare", "rm -f result", app))
        assert (runs[0]["outcome"], runs[-1]["role"], runs[-1]["outcome"]) == ("stopped", "plain", "exited")
        assert (cli.folder / "result").read_text() == "complete\n"


def test_the_first_diagnosis_comes_before_the_second_run_and_outlives_ctrl_c(cli):
    app = cli.script('echo "CUDA error: out of memory" >&2; sleep 1; exit 1')
    with cli.start("--json", "--yes", "--runs", 50, app, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        log = b""
        while b"So far" not in log and (line := process.stderr.readline()):
            log += line
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
    assert log.count(b" left\n") == 1
    assert (process.returncode, result["findings"][0]["id"]) == (130, "gpu-memory-exhausted")


def test_the_first_run_does_not_wait_for_pandas():
    script = "import sys, diagnose.report.plan, diagnose.report.progress; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(("cores", "beside_the_run"), [(1, False), (2, True)])
def test_our_own_work_takes_only_a_spare_core(monkeypatch, cores, beside_the_run):
    monkeypatch.setattr(meanwhile, "usable_cores", lambda: cores)
    work = meanwhile.Meanwhile(threading.current_thread)
    work.start()
    assert (work.result() is not threading.current_thread()) == beside_the_run
