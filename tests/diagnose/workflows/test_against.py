import io
import sys

import pytest

from benchmarks.proof import followed, is_confirmed
from diagnose.collect.options import Options
from diagnose.report import views
from diagnose.workflows.compare import EarlierCase
from fixtures.catalogue import TRACED
from fixtures.lines import WATCHED
from fixtures.public_programs import public_programs
from tests.support import RECORDINGS, ROOT, alarms, assert_fits_the_schema

QUICK = ("--only", "timing,processes", "--skip", "nsys")


def states(result):
    return {each["id"]: each["state"] for each in result["comparison"]["findings"]}


@pytest.mark.parametrize("fixed", sorted(WATCHED.glob("*_fixed")), ids=lambda case: case.name)
def test_each_recorded_fix_is_confirmed(fixed, rules):
    comparison = followed(WATCHED / fixed.name.removesuffix("_fixed"), fixed, rules)
    assert is_confirmed(comparison)
    assert_fits_the_schema(comparison.as_dict())


def test_a_fault_that_is_left_is_unchanged_or_smaller_and_first(rules):
    same = followed(TRACED / "pageable_copies", TRACED / "pageable_copies", rules)
    assert (states(same.as_dict())["pageable-transfers"], same.clearest_speed) == ("unchanged", None)
    assert "pageable-transfers" in alarms(same)
    milder = followed(TRACED / "serial_host_phase", TRACED / "serial_host_phase_mild", rules)
    assert states(milder.as_dict())["host-bound"] == "smaller"


def test_a_hiccup_of_the_host_in_a_few_milliseconds_of_work_is_no_gain(rules):
    twice = followed(RECORDINGS / "cupy_kernel_per_size", TRACED / "cupy_kernel_per_size", rules)
    assert twice.clearest_speed is None


def test_what_the_new_run_did_not_look_for_is_not_gone(rules):
    fate = followed(RECORDINGS / "device_overrun", TRACED / "healthy_short", rules).fates[0]
    assert (fate.id, fate.state) == ("device-out-of-bounds", "unchanged") and fate.not_checked


def test_a_gain_has_its_interval_and_the_output_is_compared(cli):
    cli(*QUICK, "-o", "before", "./" + cli.script("sleep 0.9; echo sum 42"))
    comparison = cli.json(*QUICK, "--against", "before", "./" + cli.script("sleep 0.2; echo sum 42"))["comparison"]
    assert comparison["low_ratio"] < comparison["ratio"] < comparison["high_ratio"] < 1
    assert (comparison["faster"], comparison["same_output"]) == ("bad", True)
    shown = cli(*QUICK, "--against", "before", "./" + cli.script("sleep 0.2; echo sum 41")).stdout
    assert "Measured gain" in shown and 'The output differs: "sum 42" became "sum 41"' in shown


def test_a_memory_bug_is_looked_for_again(cli, valgrind):
    cli("--only", "valgrind", "-o", "before", "./" + cli.compile("overrun"))
    again, mended = (cli.json("--skip", "nsys", "--against", "before", program) for program in ("./overrun", "true"))
    assert (states(again)["host-out-of-bounds"], states(mended)["host-out-of-bounds"]) == ("unchanged", "gone")


@pytest.mark.parametrize(
    ("earlier", "rechecks"),
    [("planned_conflicted", set()), ("device_overrun", {"memcheck"}), ("device_race", {"racecheck", "synccheck"})],
)
def test_only_the_checkers_that_can_clear_an_earlier_bug_take_longer(rules, earlier, rechecks):
    options = EarlierCase.read(RECORDINGS / earlier, rules).fitted(Options())
    assert (options.rechecks, options.thorough) == (rechecks, False)


@pytest.mark.parametrize("command", [QUICK, ("watch",)])
def test_the_limit_fails_a_slower_program_alone(cli, command):
    cli(*command, "-o", "before", "sleep", "0.4")
    limited = (*command, "--against", "before", "--max-slowdown", "50")
    assert [cli(*limited, "-o", f"after-{time}", "sleep", time).returncode for time in ("0.4", "2")] == [0, 1]
    assert cli("compare", "before", "after-2", "--max-slowdown", "50").returncode == 1
    assert cli("compare", "after-2", "before", "--max-slowdown", "50").returncode == 0


def test_a_program_that_fails_is_not_fast(cli):
    cli(*QUICK, "-o", "before", "sleep", "0.3")
    done = cli(*QUICK, "--against", "before", "--max-slowdown", "5", "false")
    assert (done.returncode, "faster" in done.stdout) == (2, False) and "cannot be judged" in done.stderr


def test_a_missing_case_stops_a_run_at_once_and_a_job_never(cli):
    program = "./" + cli.script("echo ran >> log")
    assert cli("--against", "nowhere", program).returncode == 2 and not (cli.folder / "log").exists()
    watched = cli("watch", "--against", "nowhere", program)
    assert (watched.returncode, (cli.folder / "log").read_text()) == (0, "ran\n") and "not compared" in watched.stderr
    assert "--against" in cli("--max-slowdown", "5", program).stderr


def test_an_upgraded_package_is_named(cli):
    (cli.folder / "job.py").write_text("import solver\nsolver.solve()\n")
    for version, length_s in (("1.0", 0.6), ("1.1", 2)):
        (site := cli.folder / version / "site-packages").mkdir(parents=True)
        (site / f"solver-{version}.dist-info").mkdir()
        (site / "solver.py").write_text(f"import time\ndef solve(): time.sleep({length_s})\n")
        cli("watch", "-o", f"with-{version}", sys.executable, "job.py", env={"PYTHONPATH": str(site)})
    result = cli.json("compare", "with-1.0", "with-1.1")
    assert alarms(result) == ["library-regression"]
    assert {"what": "solver", "good": "1.0", "bad": "1.1"} in result["comparison"]["changes"]


def test_the_readmes_example_is_what_the_recordings_give(rules, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    with public_programs()["transpose_tile"].unpacked() as folder:
        comparison = followed(folder / "watched", folder / "fixed", rules)
    views.show(comparison.good, file=(shown := io.StringIO()))
    views.show(comparison, file=shown)
    example = (ROOT / "README.md").read_text().partition("```console\n")[2].partition("```")[0]
    lines = [line.removesuffix("...") for line in example.splitlines() if not line.startswith("$")]
    assert len(lines) > 5 and [line for line in lines if line not in shown.getvalue()] == []
