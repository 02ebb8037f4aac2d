"""Watches one run from its start to a case in scratch. Whatever fails here, the program runs all the same."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

from diagnose.case import Manifest
from diagnose.collect.opening import manifest_for, new_scratch
from diagnose.collect.options import Options
from diagnose.collect.program import Program
from diagnose.collect.toolbox import Toolbox, find_gpus, find_tracer
from diagnose.probes.model.errors import DiagnoseError
from diagnose.probes.model.passthrough import Passthrough
from diagnose.probes.model.runner import Watcher
from diagnose.probes.model.runs import Run
from diagnose.probes.tools.gpu_watch import GpuWatcher
from diagnose.probes.tools.processes import ProcessWatcher
from diagnose.probes.tools.tracer.build import TOOL


class Observation:
    def __init__(self, program: Program, options: Options) -> None:
        self.program, self.options, self.toolbox = program, options, Toolbox()
        self.passthrough = Passthrough()
        self.watchers: list[Watcher] = [ProcessWatcher()] if "processes" in options.probes else []
        self.scratch: Path | None = None
        with contextlib.suppress(DiagnoseError):
            self.scratch = new_scratch()
        if TOOL in options.probes and self.scratch:
            find_tracer(self.toolbox, program.command)
        if "gpu" in options.probes:
            find_gpus(self.toolbox)
            self.watchers += [GpuWatcher(self.toolbox.gpus)] if self.toolbox.gpus else []

    def start(self, added: Mapping[str, str]) -> None:
        tracer = self.toolbox.tracer
        tracing = tracer.environment(self.scratch, self.options.trace_limit_bytes) if tracer and self.scratch else {}
        self.passthrough.start(self.program.command, {**tracing, **added})

    def follow(self, limit_s: float | None = None, on_tick: Callable[[], None] = lambda: None) -> Run:
        return self.passthrough.follow(self.watchers, limit_s, on_tick)

    def _manifest(self, run: Run) -> Manifest:
        manifest = manifest_for(self.program, self.options, self.toolbox)
        manifest.started = datetime.fromtimestamp(run.started_s or 0).astimezone().isoformat(timespec="seconds")
        manifest.interrupted = run.outcome == "interrupted"
        manifest.options = []
        manifest.gaps = self.toolbox.missing | {"all": "a single run, with the tracer and sampling only"}
        if not self.toolbox.tracer:
            manifest.gaps["nsys"] = manifest.gaps.get(TOOL, "the tracer was skipped at your request")
        return manifest

    def as_case(self, run: Run) -> Path:
        from diagnose.collect.own_tracing import keep_trace

        if self.scratch is None:
            raise DiagnoseError("no scratch space; set TMPDIR to a folder with room")
        draft, manifest = self.scratch / "case", self._manifest(run)
        run.folder, run.tool = draft / "runs/001-watched", TOOL if self.toolbox.tracer else None
        run.folder.mkdir(parents=True)
        for watcher in self.watchers:
            watcher.save(run.folder)
        run.save()
        if run.tool:
            manifest.notes += keep_trace(run, self.scratch, self.options)
        manifest.save(draft)
        return draft

    def tidy_up(self) -> None:
        if self.scratch:
            shutil.rmtree(self.scratch, ignore_errors=True)


def has_a_core_to_spare() -> bool:
    return len(os.sched_getaffinity(0)) > 1
