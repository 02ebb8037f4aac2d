"""Watches one run from its start to a case in scratch."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from diagnose.case.folder import Manifest
from diagnose.collect.hangs.watcher import HangWatcher
from diagnose.collect.opening import manifest_for
from diagnose.collect.options import Options
from diagnose.collect.program import Program
from diagnose.collect.toolbox import Toolbox, find_gpus, find_tracer
from diagnose.collect.watch.job_output import JobOutput
from diagnose.collect.watch.kept_program import KeptProgram
from diagnose.collect.watch.scratch import clear_away, held_scratch
from diagnose.probes.model.errors import DiagnoseError
from diagnose.probes.process.containers import carried_in
from diagnose.probes.process.launch import Watcher
from diagnose.probes.process.runs import Run
from diagnose.probes.secrets.masking import mask_secrets
from diagnose.probes.tools.nvdisasm.facts import PROBE as CODE_PROBE
from diagnose.probes.tools.nvidia_smi.sampling import GpuWatcher
from diagnose.probes.tools.processes.sampling import ProcessWatcher
from diagnose.probes.tools.stacks import python_sampler
from diagnose.probes.tools.tracer.build import FILE_PATTERN, TOOL

RUN_FOLDER = "runs/001-watched"


class Observation:
    def __init__(self, program: Program, options: Options, kept: KeptProgram) -> None:
        self.program, self.options, self.toolbox = program, options, Toolbox()
        self.kept, self._output = kept, JobOutput()
        self._started = datetime.now().astimezone().isoformat(timespec="seconds")
        self.tree = ProcessWatcher()
        self.watchers: list[Watcher] = [self.tree] if "processes" in options.probes else []
        self.scratch: Path | None = None
        with contextlib.suppress(DiagnoseError):
            self.scratch = held_scratch()
        if TOOL in options.probes and self.scratch:
            find_tracer(self.toolbox, program.command)
        if "gpu" in options.probes:
            find_gpus(self.toolbox)
        gpus = [GpuWatcher(self.toolbox.gpus)] if self.toolbox.gpus else []
        self.watchers += gpus
        self.hangs = HangWatcher(self.scratch, lambda: any(each.is_busy() for each in gpus))

    @property
    def _takes_stacks(self) -> bool:
        return python_sampler.PROBE in self.options.probes

    @property
    def name(self) -> str:
        return mask_secrets(self.program.name)

    def start(
        self, variables: Mapping[str, str] | None = None, files: Sequence[Path] = (), before: Sequence[str] = ()
    ) -> None:
        """`files` are those that the variables name. `before` is a command that becomes the program."""
        tracer, added, needed = self.toolbox.tracer, dict(variables or {}), list(files)
        if tracer and self.scratch:
            with_code = CODE_PROBE in self.options.probes
            added |= tracer.environment(self.scratch, self.options.trace_limit_bytes, self._takes_stacks, with_code)
            needed += tracer.files
        if self._takes_stacks and self.scratch:
            added |= python_sampler.environment(self.program.command, self.scratch)
            needed.append(python_sampler.SOURCE)
        needed += [self.scratch] if added and self.scratch else []
        self._output.mark_the_start(os.getppid())
        self.kept.start([*before, *self.program.command], carried_in(self.program.command, added, needed))

    def follow(
        self,
        limit_s: float | None = None,
        on_tick: Callable[[float], bool] = lambda _: False,
        is_spared: Callable[[], bool] = lambda: False,
    ) -> Run:
        self.hangs.limit_s = limit_s
        run = self.kept.follow(self.watchers, self.hangs if self._takes_stacks else None, limit_s, on_tick, is_spared)
        # A hung program may handle the signal that ends it, and exit with 0.
        if run.outcome == "exited" and self.hangs.seen and self.kept.told_to_end:
            run.outcome = "interrupted"
        return run

    def manifest(self) -> Manifest:
        manifest = manifest_for(self.program, self.options, self.toolbox)
        manifest.started = self._started
        manifest.options = []
        manifest.gaps = self.toolbox.missing | {"all": "a single run, with the tracer and sampling only"}
        if not self.toolbox.tracer:
            manifest.gaps["nsys"] = manifest.gaps.get(TOOL, "the tracer was skipped at your request")
            if TOOL in self.options.probes and self.toolbox.gpu_count != 0:
                manifest.notes.append(f"The run was not traced: {manifest.gaps['nsys']}.")
        return manifest

    def as_case(self, run: Run) -> Path:
        return self._drafted(run, self._needed_scratch(), (*self.watchers, self.hangs))

    def run_so_far(self, folder: Path = Path()) -> Run:
        started_s = self.kept.started_s
        return Run(folder, "traced", outcome="interrupted", wall_s=time.time() - started_s, started_s=started_s)

    @contextlib.contextmanager
    def case_so_far(self, with_the_standstill: bool) -> Iterator[Path]:
        """While the program is still there."""
        scratch, watchers = self._needed_scratch(), [*self.watchers, *[self.hangs] * with_the_standstill]
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            if any(scratch.glob(FILE_PATTERN)):
                from diagnose.probes.tools.tracer.live_files import copy_so_far

                copy_so_far(scratch, Path(folder))
            yield self._drafted(self.run_so_far(), Path(folder), watchers)

    def _needed_scratch(self) -> Path:
        if self.scratch is None:
            raise DiagnoseError("no scratch space; set TMPDIR to a folder with room")
        return self.scratch

    def _drafted(self, run: Run, events: Path, watchers: Sequence[Watcher]) -> Path:
        """A case in the folder that holds the traces."""
        from diagnose.case.traces import keep_trace
        from diagnose.collect.kernel_code import KernelCode
        from diagnose.collect.source_text import keep_source_text

        scratch, draft, manifest = self._needed_scratch(), events / "case", self.manifest()
        manifest.interrupted = run.outcome == "interrupted"
        run.folder, run.tool = draft / RUN_FOLDER, TOOL if self.toolbox.tracer else None
        run.folder.mkdir(parents=True)
        for watcher in watchers:
            watcher.save(run.folder)
        with contextlib.suppress(OSError, DiagnoseError):
            self._output.save(run.folder)
        run.save()
        if self._takes_stacks:
            manifest.notes += python_sampler.notes(self.program.command, scratch, run)
        if run.tool or python_sampler.has_samples(events):
            manifest.notes += keep_trace(run, events, self.options.case_limit_mb)
            KernelCode(scratch).keep(run)
            keep_source_text(run, self.program)
        manifest.save(draft)
        return draft

    def tidy_up(self) -> None:
        # The program writes to the scratch folder until it ends.
        if self.kept.has_started:
            self.kept.wait()
        if self.scratch:
            clear_away(self.scratch)
