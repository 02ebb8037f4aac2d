"""Runs under the built-in tracer: for the undisturbed timeline, and to mark the progress of stopped runs."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from diagnose.case.folder import EVENTS_FILE
from diagnose.case.traces import joined_events, keep_trace
from diagnose.collect.kernel_code import KernelCode
from diagnose.collect.runs.recorder import Recorder
from diagnose.probes.analysis.timing import KERNEL_MARKS
from diagnose.probes.model.errors import ProbeFailed, UnreadableInput
from diagnose.probes.model.series import MAX_POINTS
from diagnose.probes.process.launch import Launch
from diagnose.probes.process.runs import Run
from diagnose.probes.tools.nvdisasm.facts import PROBE as CODE_PROBE
from diagnose.probes.tools.stacks import python_sampler
from diagnose.probes.tools.tracer.build import TOOL

if TYPE_CHECKING:
    from diagnose.collect.runs.live_launches import LiveLaunches


def mark_progress(run: Run, events: Path) -> None:
    import numpy as np  # It and pandas would delay the first run.

    from diagnose.probes.tools.tracer import trace_file

    ends_s = np.sort(trace_file.read(joined_events(run, events), EVENTS_FILE).kernels.end_s)
    rows = np.unique(np.linspace(0, len(ends_s) - 1, min(MAX_POINTS, len(ends_s))).astype(int))
    run.arrivals[KERNEL_MARKS] = [[round(float(ends_s[row]), 4), int(row) + 1] for row in rows]


@contextmanager
def tracing(recorder: Recorder) -> Iterator[tuple[dict[str, str], Path]]:
    """The variables that turn the tracer on, and the folder that it then writes to."""
    tracer, options = recorder.toolbox.tracer, recorder.options
    parts = (python_sampler.PROBE in options.probes, CODE_PROBE in options.probes)
    with tempfile.TemporaryDirectory(dir=recorder.runner.scratch) as name:
        recorder.events = Path(name)
        try:
            yield tracer.environment(Path(name), options.trace_limit_bytes, *parts) if tracer else {}, Path(name)
        except UnreadableInput as error:
            raise ProbeFailed(str(error)) from error
        finally:
            recorder.events = None


@contextmanager
def python_sampling_for_a_hang(recorder: Recorder) -> Iterator[dict[str, str]]:
    """Where the only run is under nsys, nothing else could give a hang's lines. The samples are not kept."""
    with tempfile.TemporaryDirectory(dir=recorder.runner.scratch) as name:
        is_wanted = not recorder.runs and python_sampler.PROBE in recorder.options.probes
        recorder.events = Path(name)
        try:
            yield python_sampler.environment(recorder.runner.command, Path(name)) if is_wanted else {}
        finally:
            recorder.events = None


def traced_run(
    recorder: Recorder, label: str, limit_s: float | None, whole: bool = False, live: LiveLaunches | None = None
) -> Run:
    """Where there is no tracer, it is a plain run in which Python is sampled."""
    role, tool = ("traced", TOOL) if recorder.toolbox.tracer else ("plain", None)
    command, samples_python = recorder.runner.command, python_sampler.PROBE in recorder.options.probes
    with tracing(recorder) as (environment, events):
        environment |= python_sampler.environment(command, events) if samples_python else {}
        code = KernelCode(events)

        def launch(_: Path) -> Launch:
            # A run that is started afresh must not inherit the events of its first try.
            shutil.rmtree(events)
            events.mkdir(0o700)
            return Launch(role, tool, environment=environment, on_tick=None if recorder.runs else code.look_ahead)

        def reduce(run: Run) -> None:
            for note in python_sampler.notes(command, events, run) if samples_python else ():
                recorder.note(note)
            try:
                if tool or python_sampler.has_samples(events):
                    code.begin()
                    recorder.manifest.notes += keep_trace(run, events, recorder.options.case_limit_mb)
                    code.keep(run)
            except (UnreadableInput, OSError) as error:
                # The run stands, since the program may not be run again.
                recorder.manifest.gaps[tool or python_sampler.PROBE] = f"its trace could not be kept: {error}"

        enough = partial(live.has_seen_enough, events) if live else None
        return recorder.run(label, tool or role, launch, limit_s, finish=reduce, whole=whole, has_seen_enough=enough)
