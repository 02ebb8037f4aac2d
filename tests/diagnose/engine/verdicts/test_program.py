"""What `healthy` takes. The evidence is synthetic, except where a recording is named."""

import shlex

import pytest

from diagnose.config import Site
from diagnose.engine.verdicts.diagnosis import diagnose
from diagnose.probes.model.evidence import Evidence, Gap, Subject
from diagnose.probes.symbols.kernels import naming_facts
from diagnose.report import views
from diagnose.report.reply import reply_to
from diagnose.workflows.analyze import analyze
from tests.support import RECORDINGS, assert_fits_the_schema

pytestmark = pytest.mark.usefixtures("recordings_read_once")

BUSY = {"trace.complete": True, "time.kernels_s": 10, "time.working_s": 10, "program.command": "./app 1"}
LIBRARY = {"kernel.library": True}
COUNTERS = {
    "kernel.compute_share": 0.3,
    "kernel.memory_share": 0.85,
    "kernel.active_threads": 32,
    "kernel.excess_sector_share": 0.0,
    "kernel.bank_conflict_share": 0.0,
}


def trace(run=None, **kernels):
    """Each kernel is its seconds, or those and further facts."""
    evidence = Evidence()
    evidence.add("test", BUSY | (run or {}))
    for name, given in kernels.items():
        total_s, facts = given if isinstance(given, tuple) else (given, {})
        times = {"kernel.total_s": total_s, "kernel.time_share": total_s / 10, "kernel.mean_s": 1e-3}
        names = {"kernel.name": name, "kernel.filter": naming_facts([name])[name]["kernel.filter"]}
        evidence.add("test", names | {"kernel.max_s": 1e-3} | times | facts, Subject("kernel", name))
    return evidence


@pytest.mark.parametrize(
    ("kernels", "unjudged"),
    [
        ({"gemm": (10, LIBRARY)}, []),
        ({"gemm": (9, LIBRARY), "mine": 1}, []),
        ({"mine": (10, COUNTERS)}, []),
        ({"mine": (5, COUNTERS), "gemm": (5, LIBRARY)}, []),
        ({"mine": 10}, ["mine"]),
        ({"gemm": (6, LIBRARY), "mine": 4}, ["mine"]),
        ({"a": (4, COUNTERS), "b": 3, "c": 2.5, "d": 0.5}, ["b", "c"]),
        ({"mine": (10, COUNTERS | {"kernel.memory_share": 0.2})}, ["mine"]),
        ({"gemm": (10, LIBRARY | COUNTERS | {"kernel.memory_share": 0.2})}, ["gemm"]),
        ({"mine": (10, {"kernel.compute_share": 0.1, "kernel.memory_share": 0.99})}, ["mine"]),
        # An older summary calls these a library's.
        ({"_kernel_agent": (10, LIBRARY)}, ["_kernel_agent"]),
        ({"cublas_like_sgemm": (10, LIBRARY)}, ["cublas_like_sgemm"]),
    ],
)
def test_the_kernels_that_hold_the_time_must_be_sound(kernels, unjudged, rules):
    diagnosis = diagnose([trace(**kernels)], rules)
    assert (diagnosis.verdict, diagnosis.findings) == ("inconclusive" if unjudged else "healthy", [])
    assert diagnosis.unjudged_kernels == unjudged


def test_many_small_wasteful_kernels_are_not_sound(rules):
    kernels = {f"k{number}": (0.5, COUNTERS | {"kernel.bank_conflict_share": 0.9}) for number in range(20)}
    diagnosis = diagnose([trace(**kernels)], rules)
    assert (diagnosis.verdict, "show waste" in diagnosis.summary) == ("inconclusive", True)


def test_one_functors_counters_do_not_speak_for_the_others_of_its_wrapper(rules):
    wrapper = "cuda_parallel_launch_local_memory"
    naming = naming_facts(f"void Kokkos::Impl::{wrapper}<{functor}>(T1)" for functor in ("Push", "Sort"))
    (push, push_facts), (sort, sort_facts) = naming.items()
    counted = push_facts | COUNTERS
    assert diagnose([trace(**{push: (10, counted)})], rules).verdict == "healthy"
    assert diagnose([trace(**{push: (3, counted), sort: (7, sort_facts)})], rules).unjudged_kernels == ["Sort"]
    # An older summary has them all under the wrapper's name.
    assert diagnose([trace(**{wrapper: (10, COUNTERS)})], rules).verdict == "inconclusive"


@pytest.mark.parametrize(("launch_s", "verdict"), [(1.1e-3, "healthy"), (1e-5, "inconclusive")])
def test_counters_from_another_file_count_if_they_are_of_a_like_launch(launch_s, verdict, rules):
    counted = Evidence()
    counted.add("ncu.csv", COUNTERS | {"kernel.max_s": launch_s}, Subject("kernel", "mine"))
    assert diagnose([counted, trace(mine=10)], rules).verdict == verdict


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ({"trace.complete": False}, "could not have shown"),
        ({"run.cut_short": True}, "the part of the run that was traced"),
        ({"time.working_s": 15}, "between its kernels"),
        ({"time.startup_s": 60, "program.framework": "pytorch"}, "before its first kernel"),
        ({"time.exit_s": 8}, "after its last"),
        ({"trace.collective_s": 6}, "6.00 s in NCCL"),
        ({"time.kernels_s": 0.01, "time.working_s": 0.01, "time.startup_s": 0.5}, "too little"),
        ({"time.kernels_s": 0.01, "time.copies_s": 0.02, "time.working_s": 0.03}, "copies take 67%"),
    ],
)
def test_the_gpu_must_have_been_busy_for_a_whole_run(run, words, rules):
    diagnosis = diagnose([trace(run, gemm=(10, LIBRARY))], rules)
    assert (diagnosis.verdict, diagnosis.unjudged_kernels) == ("inconclusive", [])
    assert words in diagnosis.summary and diagnosis.next_step


@pytest.mark.parametrize(("counted_name", "is_ruled_out"), [("mine", True), ("setup", False)])
def test_one_kernels_counters_rule_nothing_out_for_another(counted_name, is_ruled_out, rules):
    counted = Evidence()
    counted.add("ncu.csv", COUNTERS, Subject("kernel", counted_name))
    ruled_out = [entry.id for entry in diagnose([trace(mine=9.9, setup=0.1), counted], rules).ruled_out]
    assert ("bank-conflicts" in ruled_out) == is_ruled_out


def test_a_partial_trace_names_the_kernel_in_doubt_too(rules):
    diagnosis = diagnose([trace({"trace.complete": False}, mine=10)], rules)
    assert "mine (100% of the kernel time)" in diagnosis.summary and not diagnosis.unjudged_kernels


def test_a_frameworks_imports_are_no_idle_time(rules):
    run = {"time.startup_s": 8, "program.framework": "pytorch"}
    assert diagnose([trace(run, gemm=(10, LIBRARY))], rules).verdict == "healthy"


NCU = "ncu --set full --clock-control none --target-processes all --kernel-name mine --launch-skip 0 --launch-count 1"
RANKS = {"ranks.count": 4, "program.launcher": "srun -n 4", "program.command": "srun -n 4 ./app 1"}


@pytest.mark.parametrize(
    ("run", "gap", "words", "step"),
    [
        ({}, None, "a trace does not have", "diagnose ./app 1"),
        ({"run.further_command": "diagnose --yes ./app 1"}, None, "counters", "diagnose --yes ./app 1"),
        ({"run.further_command": "diagnose --once ./app 1"}, None, "counters", "diagnose ./app 1"),
        ({}, "ncu not found; try `module load cuda`", "module load cuda", "diagnose ./app 1"),
        ({"ncu.denied": True}, "ERR_NVGPUCTRPERM", "ask your helpdesk", "diagnose ./app 1"),
        ({"run.tools": "nsys 2025.3, ncu 2025.3"}, "no time", "no time", f"{NCU} -o counters-%h-%p ./app 1"),
        ({"run.wall_s": 7200}, None, "diagnose analyze", f"{NCU} -o counters-%h-%p ./app 1"),
        (RANKS, None, "diagnose analyze", f"srun -n 4 {NCU} -o counters-%h-%p ./app 1"),
    ],
)
def test_the_next_command_is_one_that_can_judge_the_kernel(run, gap, words, step, rules):
    evidence = trace(run, mine=10)
    evidence.gaps += [Gap("ncu", gap)] if gap else []
    diagnosis = diagnose([evidence], rules)
    assert "mine (100% of the kernel time)" in diagnosis.summary and words in diagnosis.summary
    assert diagnosis.next_step == step


def test_a_kernels_name_stays_one_word_of_the_command(rules):
    diagnosis = diagnose([trace({"run.wall_s": 7200}, **{"a; b": 10})], rules)
    assert "a; b" in shlex.split(diagnosis.next_step)


def test_the_reports_lead_with_what_is_sound(rules, capsys):
    diagnosis = analyze([RECORDINGS / "healthy_membrane"], rules)
    assert_fits_the_schema(diagnosis.as_dict())
    views.show(diagnosis)
    shown = " ".join(capsys.readouterr().out.split())
    assert "Sound so far. No fault found in a trace of the whole run: the GPU was busy for" in shown
    assert "leapfrog (100% of the kernel time)" in shown and "Next: diagnose ./healthy_membrane" in shown
    _, said, asked, *_ = reply_to(diagnosis, Site())
    assert "sound so far" in said.text and "leapfrog" in said.text and asked.command == diagnosis.next_step
