"""Makes single runs, and keeps the case folder up to date after each."""

from __future__ import annotations

import math
import shutil
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from diagnose.case import Manifest, mirror
from diagnose.case_evidence import case_evidence
from diagnose.collect.options import DEFAULT_BUDGET_S, Options
from diagnose.collect.prepare import prepare
from diagnose.collect.progress import Progress
from diagnose.collect.toolbox import Toolbox
from diagnose.probes.model.errors import CannotGoOn
from diagnose.probes.model.evidence import Evidence
from diagnose.probes.model.runner import Launch, Runner, Watcher
from diagnose.probes.model.runs import Run
from diagnose.probes.tools.containers import carried_in
from diagnose.probes.tools.gpu_watch import GpuWatcher
from diagnose.probes.tools.jit_cache import jit_cache_bytes
from diagnose.probes.tools.processes import ProcessWatcher
from diagnose.probes.tools.written_files import FolderWatch, checksums, paths_named_in

MIN_RUN_S = 0.5
# A program that looks healthy should have its verdict within a minute, or within this many of its own runs.
_PATIENCE_S, _PATIENCE_RUNS = 50.0, 14


@dataclass
class Recorder:
    options: Options
    toolbox: Toolbox
    manifest: Manifest
    runner: Runner
    progress: Progress
    # Runs are written to the draft, in local scratch, and then copied to the folder.
    draft: Path
    folder: Path
    runs: list[Run] = field(default_factory=list)
    last_written: list[Path] = field(default_factory=list)
    scans_thorough: bool = True
    may_overwrite: bool = False
    mirror_failure: str | None = None
    # The program's file, and the libraries that its runs loaded.
    binaries: list[str] = field(default_factory=list)
    # The case was begun elsewhere, so new times cannot be compared with its old ones.
    on_another_node: bool = False
    # Set aside for the checkers.
    reserve_s: float = 0.0

    @property
    def interrupted(self) -> threading.Event:
        return self.runner.interrupted

    def left_s(self) -> float:
        return self.progress.deadline - time.monotonic()

    def patience_s(self) -> float:
        """What is left of the time that is worth spending while nothing points to a fault."""
        if self.options.thorough:
            return math.inf
        plain_s = min((run.wall_s for run in self.with_role("plain")), default=0.0)
        worth_s = max(_PATIENCE_S, _PATIENCE_RUNS * plain_s) * max(1.0, self.options.total_s / DEFAULT_BUDGET_S)
        return worth_s - (self.options.total_s - self.left_s())

    def with_role(self, role: str) -> list[Run]:
        return [run for run in self.runs if run.role == role]

    def traced_by(self, tool: str) -> list[Run]:
        return [run for run in self.with_role("traced") if run.tool == tool]

    def known(self) -> Evidence:
        return case_evidence(self.draft, from_summaries=True)

    def extend(self, waited_s: float) -> None:
        """Time spent waiting for the user's answer is not taken from the budget."""
        self.progress.deadline += waited_s

    def limit_s(self, *wishes_s: float | None) -> float | None:
        """The shortest of the wishes, --stop-after and what is left of the budget."""
        limits = [limit for limit in (*wishes_s, self.options.stop_after_s, self.left_s()) if limit is not None]
        return max(min(limits), 0.05) if math.isfinite(min(limits)) else None

    def run(
        self,
        step: str,
        name: str,
        make_launch: Callable[[Path], Launch],
        limit_s: float | None,
        quietly: bool = False,
        finish: Callable[[Run], None] = lambda _: None,
    ) -> Run:
        if self.interrupted.is_set():
            raise CannotGoOn("interrupted")
        if not self.runner.replay.whole:
            raise CannotGoOn("the piped input is too large to replay; let the program read it from a file")
        self.progress.begin(step, quietly)
        prepare(self.options.prepare, max(self.left_s(), MIN_RUN_S), self.interrupted.is_set)
        folder = self.draft / "runs" / f"{self._next_number():03}-{name}"
        folder.mkdir(parents=True)
        try:
            run = self._watched_run(self._reaching_the_program(make_launch(folder)), folder, self.limit_s(limit_s))
            finish(run)
            run.save()
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self.runs.append(run)
        self.save()
        return run

    def _reaching_the_program(self, launch: Launch) -> Launch:
        files = [self.runner.scratch, *(self.toolbox.tracer.files if self.toolbox.tracer else ())]
        command = launch.command or self.runner.command
        given = {name: text for name, text in launch.environment.items() if text is not None}
        unset = dict.fromkeys(launch.environment.keys() - given.keys())
        return replace(launch, environment={**unset, **carried_in(command, given, files)})

    def _next_number(self) -> int:
        return int(self.runs[-1].folder.name.partition("-")[0]) + 1 if self.runs else 1

    def _watched_run(self, launch: Launch, folder: Path, limit_s: float | None) -> Run:
        if launch.role == "checker":
            return self.runner.run(launch, folder, limit_s)
        # Plain and traced runs are watched alike, so that the watching cannot tilt their ratio.
        in_full = launch.role != "experiment"
        tree = ProcessWatcher(keep=in_full and "processes" in self.options.probes)
        watchers: list[Watcher] = [tree, *([GpuWatcher(self.toolbox.gpus)] if in_full and self.toolbox.gpus else [])]
        places = [Path.cwd(), *paths_named_in(self.runner.command)]
        files = FolderWatch(places, ignored=[self.runner.scratch, self.folder.absolute()])
        cached_bytes = jit_cache_bytes()
        run = self.runner.run(launch, folder, limit_s, watchers)
        run.jit_cache_growth_bytes = max(0, jit_cache_bytes() - cached_bytes)
        self.last_written = files.written(tree.files_open_for_writing)
        self.binaries += sorted(tree.own_binaries.difference(self.binaries)) if launch.role == "plain" else []
        self.scans_thorough &= files.thorough
        run.written = checksums(self.last_written)
        return run

    def save(self) -> None:
        self.manifest.interrupted = self.interrupted.is_set()
        self.manifest.save(self.draft)
        try:
            mirror(self.draft, self.folder)
            self.mirror_failure = None
        except OSError as error:
            self.mirror_failure = error.strerror or str(error)
