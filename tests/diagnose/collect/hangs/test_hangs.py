"""Real hangs on CPUs, and programs that only look hung."""

import contextlib
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from diagnose.collect.hangs.look import look_at
from diagnose.collect.hangs.watcher import evidence_of
from tests.hangs import HANGS, PROGRAMS, assert_names
from tests.jobs import SOON, eventually, have_reported_early, started
from tests.support import require_tool, statuses

pytestmark = pytest.mark.takes(60)

THREADS = [sys.executable, PROGRAMS / "threads.py"]


@pytest.fixture
def collectives(made_once):
    def build(folder):
        source = PROGRAMS / "collectives.c"
        subprocess.run([require_tool("mpicc"), "-g", "-rdynamic", source, "-o", folder / "app"], check=True)
        return folder / "app"

    return made_once("collectives", build)


@pytest.mark.parametrize("fault", ["cycle", "fork", "pipe"])
def test_a_deadlock_gets_its_line_from_one_run(cli, fault):
    result = cli.json(*THREADS, fault, env=SOON)
    assert_names(result, "host-deadlock", "threads.py", fault)
    assert len(cli.runs(result)) == 1


def test_a_cycle_of_mutexes_is_proved_while_the_run_is_traced(cli):
    require_tool("eu-stack")
    subprocess.run(
        [require_tool("gcc"), "-g", "-pthread", PROGRAMS / "mutexes.c", "-o", cli.folder / "app"], check=True
    )
    result = cli.json("./app", env=SOON)
    assert_names(result, "host-deadlock", "mutexes.c", "cycle")
    assert statuses(result)["host-deadlock"] == "confirmed"


@pytest.mark.parametrize(("doing", "excuse"), [("sleep", "sleeping"), ("compute", None), ("build", None)])
def test_a_silent_program_that_is_stopped_is_not_called_hung(cli, doing, excuse):
    require_tool("g++")
    result = cli.json("--once", "--skip", "nsys", "--stop-after", 9, *THREADS, doing, env=SOON)
    assert result["facts"]["run.cut_short"] and result["facts"].get("hang.excuse") == excuse
    assert not HANGS & set(statuses(result))


def test_what_only_looks_hung_is_excused(cli):
    wanted = {"held": "sleeping", "timer": "sleeping", "child": "sleeping", "compute": "computing", "read": "input"}
    with contextlib.ExitStack() as jobs:
        running = {
            name: jobs.enter_context(started(cli, cli.command("watch", *THREADS, name), stdin=subprocess.PIPE))[0]
            for name in wanted
        }

        def excuse(job):
            tree = psutil.Process(job.pid).children(recursive=True)
            program = next((each for each in tree if each.cmdline()[1:2] == [str(THREADS[1])]), None)
            pids = [each.pid for each in (program, *program.children())] if program else []
            evidence = evidence_of(look_at(pids, 0.3, with_native=False))
            return evidence.subjects("site") and evidence.get("hang.excuse")

        for name, job in running.items():
            eventually(lambda name=name, job=job: excuse(job) == wanted[name])
        assert "no progress" not in (cli.folder / "job.log").read_text()


def test_watch_tells_of_a_hang_leaves_it_running_and_its_case_survives_sigkill(cli, cuda_program, with_cupti):
    script = cli.script(f'{cuda_program} launch=7; exec "$@"')
    with started(cli, cli.command("watch", "-o", "case", f"./{script}", *THREADS, "cycle")) as (job, log):
        eventually(lambda: "no progress" in log.read_text())
        assert_names(cli.json("analyze", "case"), "host-deadlock", "threads.py", "cycle")
        eventually(lambda: cli.runs({"case": "case"})[0]["tool"])
        assert job.poll() is None
    assert_names(result := cli.json("analyze", "case"), "host-deadlock", "threads.py", "cycle")
    assert result["facts"]["trace.launches"] == 7


def test_the_trace_of_a_program_that_outlasts_sigterm_survives_sigkill(cli, cuda_program, with_cupti):
    script = cli.script(f"trap '' TERM; {cuda_program} launch=7; echo ready; exec sleep 100")
    with started(cli, cli.command("watch", "-o", "case", f"./{script}")) as (job, log):
        eventually(lambda: "ready" in log.read_text())
        job.terminate()
        eventually(lambda: any(run["tool"] for run in cli.runs({"case": "case"})))
    result = cli.json("analyze", "case")
    assert result["facts"]["trace.launches"] == 7 and result["facts"]["run.cut_short"]
    assert not HANGS & set(statuses(result))


SAVES_WHEN_TOLD = """
import signal, sys, threading, time
def save(*_):
    until = time.monotonic() + float(sys.argv[1])
    while time.monotonic() < until:
        pass
    sys.exit(int(sys.argv[2]))
signal.signal(signal.SIGTERM, save)
threading.Event().wait()
"""


@pytest.mark.parametrize(("saving_s", "status"), [(0, 0), (7, 1)])
def test_what_a_hung_program_does_on_sigterm_does_not_hide_the_hang(cli, saving_s, status):
    (cli.folder / "app.py").write_text(SAVES_WHEN_TOLD)
    command = cli.command("watch", "-o", "case", sys.executable, "app.py", saving_s, status)
    with started(cli, command) as (job, log):
        eventually(lambda: "no progress" in log.read_text())
        job.terminate()
        assert job.wait() == status
    result = cli.json("analyze", "case")
    assert statuses(result)["host-deadlock"] == "likely"
    assert result["facts"]["host.idle_tail_s"] > 2


def test_the_traces_of_ranks_that_hang_survive_sigkill(cli, collectives, cuda_program, with_cupti):
    script = cli.script(f'{cuda_program} launch=7; exec "$@"')
    with started(cli, ["mpirun", "-np", 2, *cli.command("watch", "-o", "case", f"./{script}", collectives, "order")]):
        eventually(lambda: have_reported_early(cli.folder / "case", 2))
    assert_names(result := cli.json("analyze", "case"), "collective-mismatch", "collectives.c", "order", rank=1)
    assert result["facts"]["trace.launches"] == 7 and "program-failed" not in statuses(result)


@pytest.mark.parametrize("fault", ["skip", "order"])
def test_mpi_ranks_that_disagree(cli, collectives, fault):
    result = cli.json("mpirun", "-np", 3, collectives, fault, env=SOON)
    assert_names(result, "collective-mismatch", "collectives.c", fault, rank=1)


def test_a_rank_that_fails_once_the_job_is_being_stopped_is_not_blamed(cli):
    """Rank 0 fails at once, as over a lost connection, while its watcher takes seconds to see the request."""
    script = cli.script(
        "cd case/ranks; if [ $OMPI_COMM_WORLD_RANK = 1 ]; then exec sleep 100; fi\n"
        "until [ -s 00000.json ] && [ -s 00001.json ]; do sleep 0.05; done; : > stop; exit 1"
    )
    result = cli.json("-o", "case", "mpirun", "-np", 2, f"./{script}")
    assert [rank["rank.ending"] for rank in result["ranks"]] == ["was stopped"] * 2
    assert "program-failed" not in statuses(result)


def test_a_late_rank_is_no_hang(cli, collectives):
    result = cli.json("mpirun", "-np", 2, collectives, "late", env=SOON)
    assert not HANGS & set(statuses(result))
    assert not list(Path(cli.folder, result["case"]).glob("ranks/*standstill*"))


def test_across_two_nodes_the_rest_wait_for_a_dead_rank(cli, slurm, pytorch):
    script = cli.script('[ "$SLURM_PROCID" = 1 ] && exit 3; exec "$@"')
    joining = f"init_process_group('gloo', 'file://{cli.folder}/store', rank=0, world_size=2)"
    (cli.folder / "train.py").write_text(f"import torch.distributed as dist\ndist.{joining}")
    watch = " ".join(cli.command("watch", "-o", "case", f"./{script}", pytorch / "python", "train.py"))
    job = slurm.submit(f"DIAGNOSE_HANG_AFTER=3 srun -K0 -W0 {watch} 2> job.log", "-N2", cwd=cli.folder)
    log = cli.folder / "job.log"
    eventually(lambda: log.exists() and "no progress" in log.read_text())
    first = cli.json("analyze", "case")["findings"][0]
    assert (first["id"], *map(first["where"].get, ("rank", "node", "location"))) == (
        "program-failed",
        1,
        "n2",
        "train.py:2",
    )
    assert slurm.state_of(job) == "RUNNING"


@pytest.mark.parametrize(
    ("fault", "rank", "advice"),
    [("skip", 1, "the same calls"), ("uneven", 1, "each backward pass"), ("evaluate", 0, "model.module(x)")],
)
def test_collectives_that_differ_on_gloo(cli, pytorch, fault, rank, advice):
    launcher = [pytorch / "torchrun", "--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", 2]
    result = cli.json(*launcher, PROGRAMS / "training.py", fault, env=SOON | {"GLOO_SOCKET_IFNAME": "lo"})
    assert_names(result, "collective-mismatch", "training.py", fault, rank=rank)
    assert advice in result["findings"][0]["remedies"][0]["do"]


def test_a_rank_that_polls_for_peers_that_never_start(cli, pytorch):
    with started(cli, cli.command("watch", "-o", "case", pytorch / "python", PROGRAMS / "training.py", "alone")) as (
        _,
        log,
    ):
        eventually(lambda: "no progress" in log.read_text())
        eventually(lambda: statuses(cli.json("analyze", "case")).get("ranks-cannot-connect") == "likely")
        assert_names(cli.json("analyze", "case"), "ranks-cannot-connect", "training.py", "alone")


def test_a_loader_whose_workers_were_forked_under_a_lock(cli, pytorch):
    result = cli.json(pytorch / "python", PROGRAMS / "training.py", "loader", env=SOON)
    assert_names(result, "dataloader-deadlock", "training.py", "loader")
    assert len(cli.runs(result)) == 1
