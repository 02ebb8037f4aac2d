"""Makes one run of the user's program, under the stopwatch."""

import contextlib
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import psutil

from diagnose.probes.model.errors import DiagnoseError, ProbeFailed, UnreadableInput
from diagnose.probes.process.changes.journal import Guard
from diagnose.probes.process.changes.sighting import Sighting
from diagnose.probes.process.descriptors import Descriptor
from diagnose.probes.process.helper_tools import INTERRUPT_GRACE_S, call, kill_tree, last_line, start_logged
from diagnose.probes.process.launch import Launch, Watcher
from diagnose.probes.process.python_commands import isolated_command
from diagnose.probes.process.replay import InputReplay
from diagnose.probes.process.runs import Run
from diagnose.probes.process.stopwatch import digest
from diagnose.probes.reading.files import read_json, write_json
from diagnose.probes.secrets.masking import mask_run_files, mask_secrets

# What a wrapping tool may take, beyond the program's limit, to write its results.
_WRAPPER_GRACE_S = 120.0
# On a crowded node every sample is slow, and a longer pause would miss a hang.
_LONGEST_PAUSE_S = 2.0


class CannotStart(DiagnoseError):
    """The operating system refused to start the command."""


class RunLost(ProbeFailed):
    """The program was started, and nothing is known of what it did."""


@dataclass
class Safeguard:
    """Protects the user's files in one run."""

    # With none, the run's system calls are not watched.
    guard: Guard | None = None
    # A limit that is not applied to a run with a reason to finish, such as having overwritten something.
    budget_s: float | None = None
    reason_to_finish: str | None = None
    on_overtime: Callable[[str], None] = lambda _: None
    # Once it says so, the run is stopped before `budget_s`, unless it has a reason to finish.
    has_seen_enough: Callable[[], bool] | None = None
    # Filled in by the run.
    sighting: Sighting | None = None


@dataclass
class Runner:
    command: Sequence[str]
    scratch: Path
    interrupted: threading.Event = field(default_factory=threading.Event)
    on_tick: Callable[[], None] = lambda: None
    descriptors: Sequence[Descriptor] = ()
    # Without it, the program's standard input is empty.
    replay: InputReplay | None = None
    _reporting: list[subprocess.Popen[bytes]] = field(default_factory=list)

    def wait_for_reports(self) -> None:
        for process in self._reporting:
            deadline = time.monotonic() + _WRAPPER_GRACE_S
            while process.poll() is None and time.monotonic() < deadline:
                if self.interrupted.is_set():
                    deadline = min(deadline, time.monotonic() + INTERRUPT_GRACE_S)
                time.sleep(0.02)
            if process.poll() is None:
                kill_tree(process.pid)
                process.wait()

    def run(
        self,
        launch: Launch,
        folder: Path,
        limit_s: float | None,
        watchers: Sequence[Watcher] = (),
        safeguard: Safeguard | None = None,
    ) -> Run:
        safeguard = safeguard or Safeguard()
        if launch.role != "checker":
            self.wait_for_reports()
        feeding = self.replay.feeding() if self.replay else contextlib.nullcontext(os.devnull)
        with tempfile.TemporaryDirectory(dir=self.scratch) as name, feeding as stdin:
            control = Path(name)
            order = {
                "command": [*launch.inside, *(launch.command or self.command)],
                "env": dict(launch.environment),
                "cores": list(launch.cores),
                "fixed_addresses": launch.fixed_addresses,
                "stdin": stdin,
                "descriptors": list(self.descriptors),
                "limit_s": limit_s and limit_s + (10 if launch.keeps_limit else 0),
                "grace_s": launch.grace_s,
                "guard": safeguard.guard and asdict(safeguard.guard),
                "budget_s": safeguard.budget_s,
                "reason_to_finish": safeguard.reason_to_finish,
                "given_environment": {name: digest(text) for name, text in os.environ.items()},
                "owner": os.getpid(),
                "overtime_file": str(control / "overtime.json"),
                "ending_file": str(control / "ending"),
                "enough_file": safeguard.has_seen_enough and str(control / "enough"),
                "folder": str(folder),
                "pid_file": str(control / "pid"),
                "result_file": str(control / "result.json"),
            }
            write_json(control / "order.json", order)
            status = self._supervise(launch, control, limit_s, watchers, safeguard)
            run = self._record(launch, folder, control, status, safeguard)
        for watcher in watchers:
            watcher.save(folder)
        return run

    def _supervise(
        self, launch: Launch, control: Path, limit_s: float | None, watchers: Sequence[Watcher], safeguard: Safeguard
    ) -> int:
        command = [*launch.outside, *isolated_command("diagnose.probes.process.stopwatch"), str(control / "order.json")]
        with (control / "log").open("wb") as log:
            process = start_logged(command, log, launch.tool)
        deadline = time.monotonic() + (limit_s + _WRAPPER_GRACE_S if limit_s else float("inf"))
        stopwatch: psutil.Process | None = None
        started = next_sample = took_s = 0.0
        told, budget_judged = False, safeguard.budget_s is None and safeguard.has_seen_enough is None
        has_seen_enough = safeguard.has_seen_enough
        try:
            while process.poll() is None and time.monotonic() < deadline:
                now = time.monotonic()
                if stopwatch is None and (stopwatch := _announced_process(control / "pid")):
                    started = now
                # A short run's stopwatch may be gone before it is first seen.
                is_timing = stopwatch and not _has_ended(stopwatch)
                if launch.reports_later and not is_timing and _written_to(control / "result.json"):
                    self._reporting.append(process)
                    return 0
                if self.interrupted.is_set() and not told:
                    told, deadline = True, min(deadline, now + INTERRUPT_GRACE_S)
                    if stopwatch is None:
                        break
                    _wind_up(launch, stopwatch)
                if stopwatch and not budget_judged and has_seen_enough and has_seen_enough():
                    has_seen_enough = None
                    (control / "enough").touch()
                if stopwatch and not budget_judged and (decision := _written_to(control / "overtime.json")):
                    budget_judged = True
                    if decision["overtime"]:
                        safeguard.on_overtime(decision["overtime"])
                    else:
                        deadline = min(deadline, now + _WRAPPER_GRACE_S)
                        _wind_up(launch, stopwatch)
                if stopwatch and watchers and now >= next_sample:
                    _sample(watchers, now - started, stopwatch, control / "ending")
                    # Often at first, for short programs, and less so where it is costly.
                    # A lone slow sample has only waited, as for CUDA to start.
                    before_s, took_s = took_s, time.monotonic() - now
                    spared_s = min(_LONGEST_PAUSE_S, 10 * min(before_s, took_s))
                    pause_s = max(0.1, min(1.0, (now - started) / 100), spared_s)
                    next_sample = now + pause_s
                self.on_tick()
                if launch.on_tick:
                    launch.on_tick()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
        finally:
            if stopwatch:
                _see_out(stopwatch)
            if process.poll() is None and process not in self._reporting:
                kill_tree(process.pid)
        return process.wait()

    def _record(self, launch: Launch, folder: Path, control: Path, status: int, safeguard: Safeguard) -> Run:
        result_file = control / "result.json"
        if not result_file.is_file() or not result_file.stat().st_size:
            if self.interrupted.is_set():
                raise ProbeFailed("interrupted before the run began")
            if (control / "pid").exists() and 0 < status < 128:
                raise OSError(status, os.strerror(status), str(folder))
            said = mask_secrets(last_line((control / "log").read_text(errors="replace")))
            failure = RunLost if (control / "pid").exists() else ProbeFailed
            raise failure(f"{launch.tool or 'the run'} failed: {said}")
        result = read_json(result_file)
        if "start_error" in result:
            raise CannotStart(f"{[*launch.inside, *self.command][0]}: cannot start: {result['start_error']}")
        seen, marks = result.pop("sighting"), _marks_of(result.pop("variables"))
        safeguard.sighting = seen and Sighting.from_json(seen)
        run = Run(folder, launch.role, launch.tool, trial=dict(launch.trial), own_marks=marks, **result)
        # Slurm signals the program too, and that death is no failure of its own.
        if self.interrupted.is_set() and (run.outcome != "exited" or run.status):
            run.outcome, run.status = "interrupted", 0
        run.echoed = mask_run_files(folder, self.command)
        return run


def _marks_of(variables: Mapping[str, str]) -> list[str]:
    """The names of the variables that were set for the program, and the paths that were added to them."""
    paths = (
        path
        for name, text in variables.items()
        for path in set(re.split("[: ]", text)).difference(re.split("[: ]", os.environ.get(name, "")))
    )
    return sorted({*(name for name in variables if name != "_"), *(path for path in paths if path.count("/") > 2)})


def _written_to(file: Path) -> Any:
    """None until it is written whole."""
    with contextlib.suppress(UnreadableInput):
        return read_json(file)
    return None


def _announced_process(pid_file: Path) -> psutil.Process | None:
    try:
        return psutil.Process(int(pid_file.read_text()))
    except (OSError, ValueError, psutil.Error):
        return None


def _has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True


def _see_out(stopwatch: psutil.Process) -> None:
    """nsys can exit first, and leave the stopwatch still ending the program."""
    with contextlib.suppress(psutil.Error):
        stopwatch.terminate()
        deadline = time.monotonic() + INTERRUPT_GRACE_S
        while not _has_ended(stopwatch):
            if time.monotonic() > deadline:
                kill_tree(stopwatch.pid)
                return
            time.sleep(0.02)


def _wind_up(launch: Launch, stopwatch: psutil.Process) -> None:
    if launch.save_early:
        with contextlib.suppress(ProbeFailed):
            call(launch.save_early, INTERRUPT_GRACE_S * 0.7)
    with contextlib.suppress(psutil.Error):
        stopwatch.terminate()


def _sample(watchers: Sequence[Watcher], elapsed_s: float, stopwatch: psutil.Process, ending: Path) -> None:
    """`ending` appears before the program is signalled, which may be in the middle of a sample."""
    with contextlib.suppress(psutil.Error):
        if not ending.exists() and (processes := stopwatch.children(recursive=True)):
            for watcher in watchers:
                watcher.sample(elapsed_s, processes)
                if ending.exists():
                    watcher.forget_last()
