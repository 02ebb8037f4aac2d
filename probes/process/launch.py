"""How a tool takes part in a run: around the program, or by sampling beside it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import psutil

from diagnose.probes.process.stopwatch import TERMINATE_GRACE_S


class Watcher(Protocol):
    """Samples something while the program runs."""

    def sample(self, elapsed_s: float, processes: list[psutil.Process]) -> None: ...

    def forget_last(self) -> None:
        """Drops the latest sample, unless it is the only one."""

    def thin(self) -> None:
        """Drops every other sample."""

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Launch:
    role: str
    tool: str | None = None
    # Goes around the stopwatch, so that its own start-up and report writing are not timed.
    outside: Sequence[str] = ()
    # Goes directly before the program.
    inside: Sequence[str] = ()
    # Runs in the program's place.
    command: Sequence[str] = ()
    # None unsets a variable.
    environment: Mapping[str, str | None] = field(default_factory=dict)
    cores: Sequence[int] = ()
    fixed_addresses: bool = False
    trial: Mapping[str, Any] = field(default_factory=dict)
    # The outside tool ends the run at the limit itself, and must be the first to do so.
    keeps_limit: bool = False
    # Asks the outside tool to save what it has, before an interrupt ends the program.
    save_early: Sequence[str] = ()
    # The outside tool may write its report while checkers run. `Runner.wait_for_reports` sees it out.
    reports_later: bool = False
    # Called many times a second while the program runs.
    on_tick: Callable[[], None] | None = None
    # Between SIGTERM and SIGKILL, in a run that is stopped.
    grace_s: float = TERMINATE_GRACE_S
