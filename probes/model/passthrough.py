"""Runs the program as a shell would: it has our input, output, terminal and signals, and we only look on."""

from __future__ import annotations

import contextlib
import ctypes
import os
import resource
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import psutil

from diagnose.probes.model.runner import CannotStart, Watcher, kill_tree
from diagnose.probes.model.runs import Run
from diagnose.probes.model.stopwatch import TERMINATE_GRACE_S, inherited_environment

_ENDING = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGXCPU}
_REAL_TIME = range(signal.SIGRTMIN, signal.SIGRTMAX + 1)
_PASSED_ON = {*_ENDING, *_REAL_TIME, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGURG, signal.SIGWINCH}
_PR_SET_PDEATHSIG, _PR_SET_NAME = 1, 15
_WITNESS_S = 0.1
# Past this many samples every other one is dropped, so that a week's job keeps an even, short record.
_MOST_SAMPLES = 400
_LONGEST_SLEEP_S = 1.0
_libc = ctypes.CDLL(None)
_prctl = _libc.prctl
_SIGNAL_SET_BYTES = 128


def _next_signal(timeout_s: float) -> int | None:
    """Python's own sigtimedwait makes up a signal if the process was stopped until after the timeout."""
    awaited = ctypes.create_string_buffer(_SIGNAL_SET_BYTES)
    for number in (*_PASSED_ON, signal.SIGCHLD):
        _libc.sigaddset(awaited, int(number))
    timeout = (ctypes.c_long * 2)(*divmod(round(1e9 * max(0.0, timeout_s)), 10**9))
    arrived: int = _libc.sigtimedwait(awaited, None, timeout)
    return arrived if arrived in _PASSED_ON else None


def _tree_of(pid: int) -> list[psutil.Process]:
    program = psutil.Process(pid)
    return [program, *program.children(recursive=True)]


class _Witness:
    """A sibling of the program. A signal that reaches it went to the whole job, so the program has it already."""

    def __init__(self) -> None:
        self._reports, theirs = os.pipe()
        self._seen_at: dict[int, float] = {}
        self._pid = os.fork()
        if not self._pid:
            self._report(theirs)
        os.close(theirs)

    @staticmethod
    def _report(pipe: int) -> NoReturn:
        try:
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            # Or `pkill diagnose` would look like a signal to the whole job.
            _prctl(_PR_SET_NAME, b"witness")
            os.dup2(pipe, 0)
            for descriptor in map(int, os.listdir("/proc/self/fd")):
                os.closerange(max(1, descriptor), descriptor + 1)
            while True:
                os.write(0, bytes([signal.sigwait(_PASSED_ON)]))
        finally:
            os._exit(0)

    def saw(self, number: int) -> bool:
        asked = time.monotonic()
        while self._seen_at.get(number, 0) < asked - _WITNESS_S:
            ready = select.select([self._reports], [], [], max(0.0, asked + _WITNESS_S - time.monotonic()))[0]
            if not (numbers := os.read(self._reports, 256) if ready else b""):
                return False
            self._seen_at |= dict.fromkeys(numbers, time.monotonic())
        return True

    def dismiss(self) -> None:
        with contextlib.suppress(OSError):
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)


class _Sampling:
    def __init__(self, watchers: Sequence[Watcher]) -> None:
        self.watchers, self.count, self.interval_s, self.next_s = watchers, 0, 0.1, 0.0

    def take(self, elapsed_s: float, pid: int) -> None:
        started = time.monotonic()
        self.count += 1
        # No fault in the looking may end the job, or cost another watcher its sample.
        with contextlib.suppress(Exception):
            tree = _tree_of(pid) if self.watchers else []
            for watcher in self.watchers:
                with contextlib.suppress(Exception):
                    watcher.sample(elapsed_s, tree)
        if self.count == _MOST_SAMPLES:
            for watcher in self.watchers:
                watcher.thin()
            self.count, self.interval_s = self.count // 2, 2 * self.interval_s
        # Never more than a twentieth of one core.
        self.next_s = elapsed_s + max(self.interval_s, min(_LONGEST_SLEEP_S, 20 * (time.monotonic() - started)))


class Passthrough:
    """Make it before any thread: from then on, signals wait for `follow` to take them."""

    def __init__(self) -> None:
        self._programs_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})
        self._witness = _Witness()
        self._told_to_end = self.stopped = False
        self.returncode = 0

    def _prepare_child(self) -> None:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.pthread_sigmask(signal.SIG_SETMASK, self._programs_mask)

    def start(self, command: Sequence[str], added: Mapping[str, str]) -> None:
        environment = inherited_environment() | {os.fsencode(name): os.fsencode(text) for name, text in added.items()}
        self._cpu_before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        self._started_s, self._started = time.time(), time.monotonic()
        try:
            # MPI launchers hand their ranks further descriptors.
            self._program = subprocess.Popen(command, env=environment, close_fds=False, preexec_fn=self._prepare_child)
        except OSError as error:
            raise CannotStart(f"{command[0]}: cannot start: {error.strerror}") from error

    @property
    def told_to_end(self) -> bool:
        return self._told_to_end or bool(signal.sigpending() & _ENDING)

    def _pass_on_a_signal(self, timeout_s: float) -> None:
        if number := _next_signal(timeout_s):
            self._told_to_end |= number in _ENDING
            if not self._witness.saw(number):
                self._program.send_signal(number)

    def _stop(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in _tree_of(self._program.pid):
                with contextlib.suppress(psutil.Error):
                    process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._program.wait(TERMINATE_GRACE_S)
        if self._program.poll() is None:
            kill_tree(self._program.pid)

    def follow(self, watchers: Sequence[Watcher], limit_s: float | None, on_tick: Callable[[float], bool]) -> Run:
        """`on_tick` gets the seconds so far, and may ask for the program to be stopped."""
        sampling = _Sampling(watchers)
        while True:
            elapsed_s = time.monotonic() - self._started
            if self._program.poll() is not None:
                break
            if (limit_s is not None and elapsed_s >= limit_s) or on_tick(elapsed_s):
                self.stopped = True
                self._stop()
                break
            if elapsed_s >= sampling.next_s:
                sampling.take(elapsed_s, self._program.pid)
            due_s = min(sampling.next_s, elapsed_s + _LONGEST_SLEEP_S, limit_s or sampling.next_s)
            self._pass_on_a_signal(due_s - (time.monotonic() - self._started))
        self.returncode = code = self._program.wait()
        cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - self._cpu_before_s
        self._witness.dismiss()
        run = Run(Path(), "traced", wall_s=elapsed_s, cpu_s=cpu_s, started_s=self._started_s)
        if self.stopped or (code and self.told_to_end):
            run.outcome = "stopped" if self.stopped else "interrupted"
        else:
            run.outcome, run.status = "signalled" if code < 0 else "exited", abs(code)
        return run


def exit_like(returncode: int) -> int:
    """Dies of the signal that the program died of, since a shell and Slurm tell that from a status."""
    if returncode < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):
            signal.signal(-returncode, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {-returncode})
        signal.raise_signal(-returncode)
    return returncode if returncode >= 0 else 128 - returncode
