"""The program as the observer sees it. The keeper runs it as a shell would, and we only look on."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil

from diagnose.collect.watch.channel import BECOME, ENDED, EXIT, START, STOPPING, TOLD_TO_END, Channel
from diagnose.probes.process.helper_tools import kill_tree
from diagnose.probes.process.launch import Watcher
from diagnose.probes.process.runs import Run
from diagnose.probes.process.stopwatch import TERMINATE_GRACE_S

# Past this many samples every other one is dropped, so that a week's job keeps an even, short record.
_MOST_SAMPLES = 400
_LONGEST_SLEEP_S = 1.0
# As long as Slurm allows by default. A program that outlasts this is taken to go on with its work.
_WINDING_UP_S = 30.0


class NotStarted(Exception):
    """The keeper could not start the program, and says why."""


def _tree_of(pid: int) -> list[psutil.Process]:
    program = psutil.Process(pid)
    return [program, *program.children(recursive=True)]


class _Sampling:
    def __init__(self, watchers: Sequence[Watcher]) -> None:
        self.watchers, self.count, self.interval_s, self.next_s = watchers, 0, 0.1, 0.0
        self.took_s = 0.0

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
        # Never more than a twentieth of one core. A lone slow sample has only waited, as for CUDA to start.
        before_s, self.took_s = self.took_s, time.monotonic() - started
        self.next_s = elapsed_s + max(self.interval_s, min(_LONGEST_SLEEP_S, 20 * min(before_s, self.took_s)))


class KeptProgram:
    def __init__(self, channel: Channel, before_start: Callable[[], None]) -> None:
        self._channel, self._before_start = channel, before_start
        self.has_started = self._told_to_end = False
        # The return code, and the wall and CPU seconds.
        self._end: tuple[int, float, float] | None = None

    def decline(self, status: int) -> None:
        self._channel.send(EXIT, status)

    def hand_over_to(self, command: Sequence[str]) -> None:
        self._channel.send(BECOME, list(command))

    def start(self, command: Sequence[str], added: Mapping[str, str]) -> None:
        self._before_start()
        self._channel.send(START, list(command), dict(added))
        self.has_started = True
        try:
            _, self._pid, self.started_s, self._started = self._channel.receive(None) or ()
        except EOFError:
            self.has_started = False
            raise NotStarted from None

    def _listen(self, timeout_s: float | None) -> bool:
        """False if nothing was said."""
        kind, *details = self._channel.receive(timeout_s) or (None,)
        self._told_to_end |= kind == TOLD_TO_END
        if kind == ENDED:
            self._end = tuple(details)
        return kind is not None

    def wait(self, timeout_s: float | None = None) -> bool:
        """True if the program has ended."""
        deadline = time.monotonic() + (timeout_s or 0)
        while self._end is None and self._listen(None if timeout_s is None else deadline - time.monotonic()):
            pass
        return self._end is not None

    @property
    def told_to_end(self) -> bool:
        while self._listen(0):
            pass
        return self._told_to_end

    def _stop(self) -> None:
        self._channel.send(STOPPING)
        with contextlib.suppress(psutil.Error):
            for process in _tree_of(self._pid):
                with contextlib.suppress(psutil.Error):
                    process.terminate()
        if not self.wait(TERMINATE_GRACE_S):
            kill_tree(self._pid)

    def follow(
        self,
        watchers: Sequence[Watcher],
        hangs: Watcher | None,
        limit_s: float | None,
        on_tick: Callable[[float], bool],
        is_spared: Callable[[], bool],
    ) -> Run:
        """`on_tick` gets the seconds so far, and may ask for a stop. `is_spared` may lift the limit."""
        sampling, stopped_s, pause_s, next_look_s = _Sampling(watchers), None, 0.0, 0.0
        was_told_to_end = False
        while not self.wait(pause_s):
            elapsed_s = time.monotonic() - self._started
            if limit_s is not None and elapsed_s >= limit_s and is_spared():
                limit_s = None
            if (limit_s is not None and elapsed_s >= limit_s) or on_tick(elapsed_s):
                stopped_s = elapsed_s
                self._stop()
                break
            if not was_told_to_end and (was_told_to_end := self.told_to_end):
                # What it does now, such as saving a checkpoint, would hide what it was doing until then.
                sampling.next_s = next_look_s = elapsed_s + _WINDING_UP_S
            if elapsed_s >= sampling.next_s:
                sampling.take(elapsed_s, self._pid)
            # At its own pace, since a long job's samples become rare.
            if hangs and elapsed_s >= next_look_s:
                next_look_s = elapsed_s + _LONGEST_SLEEP_S
                with contextlib.suppress(Exception):
                    hangs.sample(elapsed_s, _tree_of(self._pid))
            due_s = min(sampling.next_s, elapsed_s + _LONGEST_SLEEP_S, limit_s or sampling.next_s)
            pause_s = due_s - (time.monotonic() - self._started)
        self.wait()
        assert self._end
        code, wall_s, cpu_s = self._end
        run = Run(Path(), "traced", wall_s=stopped_s or wall_s, cpu_s=cpu_s, started_s=self.started_s)
        if stopped_s is not None or (code and self.told_to_end):
            run.outcome = "interrupted" if stopped_s is None else "stopped"
        else:
            run.outcome, run.status = "signalled" if code < 0 else "exited", abs(code)
        return run
