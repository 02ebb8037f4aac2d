"""One collection from start to end: scratch space, signals, and a case that survives whatever happens."""

import contextlib
import importlib
import shlex
import shutil
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from diagnose.case.folder import Manifest, create_case_folder, hidden, revealed
from diagnose.collect.meanwhile import Meanwhile
from diagnose.collect.opening import manifest_for, new_scratch, noting_signals
from diagnose.collect.options import Options
from diagnose.collect.program import Program
from diagnose.collect.progress import Progress
from diagnose.collect.resume import origin_of
from diagnose.collect.runs.planner import carry_out
from diagnose.collect.runs.recorder import Recorder
from diagnose.collect.runs.results_guard import ResultsGuard
from diagnose.collect.source_text import keep_source_text
from diagnose.collect.toolbox import Toolbox, open_toolbox
from diagnose.engine.rulebook import Rulebook, load_rules
from diagnose.probes.base.message_files import catalogue
from diagnose.probes.model.errors import CannotGoOn, DiagnoseError, ProbeFailed
from diagnose.probes.process.descriptors import inherited_descriptors
from diagnose.probes.process.replay import InputReplay
from diagnose.probes.process.runner import CannotStart, Runner
from diagnose.probes.process.runs import load_runs
from diagnose.probes.registry import readers
from diagnose.probes.secrets.masking import mask_secrets
from diagnose.probes.tools.nsys.profiling import learn_its_options

_FOR_READING_A_TRACE = (
    "probes.tools.tracer.addresses",
    "probes.tools.tracer.trace_file",
    "probes.analysis.traces",
    "probes.tools.nvdisasm.profile",
)


def _take_up(recorder: Recorder) -> None:
    """The case's runs and its account of the machine stand. Its reasons for gaps are found anew."""
    shutil.copytree(recorder.folder, recorder.draft)
    earlier, now = Manifest.load(recorder.draft), recorder.manifest
    recorder.runs = load_runs(recorder.draft)
    recorder.on_another_node = earlier.host != now.host
    notes = [f"The later runs were made on {now.host}."] * recorder.on_another_node
    earlier.later_hosts += [now.host] if recorder.on_another_node and now.host else []
    recorder.manifest = replace(
        earlier, gaps=now.gaps, tools=earlier.tools | now.tools, notes=notes, further_command=None
    )


def _get_ready(toolbox: Toolbox, rules: Callable[[], Rulebook]) -> Rulebook:
    """All that the first diagnosis needs but the first run."""
    for module in _FOR_READING_A_TRACE if toolbox.tracer else ():
        importlib.import_module(f"diagnose.{module}")
    readers()
    rulebook = rules()
    # Only now, since a site's messages come with its rules.
    catalogue()
    return rulebook


def _make_runs(recorder: Recorder, program: Program, rules: Callable[[], Rulebook]) -> None:
    """Whatever ends the runs early becomes a gap in the case. With no run at all, it is an error."""
    reason, earlier = None, {run.folder for run in recorder.runs}
    try:
        carry_out(recorder, rules)
    except (CannotGoOn, CannotStart, ProbeFailed) as error:
        reason = str(error)
    except OSError as error:
        reason = f"{recorder.runner.scratch.parent}: {error.strerror}; set TMPDIR to a folder with room"
    if recorder.interrupted.is_set():
        if not recorder.runs:
            raise KeyboardInterrupt
        reason = "interrupted"
        recorder.manifest.further_command = f"diagnose {shlex.join(recorder.manifest.command)}"
    if reason and not recorder.runs:
        raise DiagnoseError(reason)
    if reason:
        recorder.manifest.gaps["all"] = reason
    # A resumed case's earlier runs may be somebody else's.
    for run in (run for run in recorder.runs if run.folder not in earlier):
        keep_source_text(run, program)
    with contextlib.suppress(OSError):
        recorder.save()


def collect(
    program: Program,
    options: Options,
    interrupted: threading.Event,
    progress: Progress,
    rules: Callable[[], Rulebook] = load_rules,
) -> Path:
    """Returns the case folder. If that could not be written in full, the draft in scratch is returned.

    `rules` is called at most once, beside the first run or after it.
    """
    progress.deadline = time.monotonic() + options.total_s
    shown = mask_secrets(shlex.join(program.command))
    if options.once:
        progress.say(f"Running {shown} once.")
    else:
        often = "several times" if options.yes or options.prepare else "several times if it changes nothing"
        progress.say(f"Running {shown} {often}, within {options.total_s:g} s. Ctrl-C keeps what is found.")
    inherited = inherited_descriptors()
    toolbox = open_toolbox(options.probes, program.command)
    manifest = manifest_for(program, options, toolbox)
    getting_ready = Meanwhile(partial(_get_ready, toolbox, rules))
    ahead: list[Meanwhile[Any]] = [getting_ready]
    if (nsys := toolbox.tools.get("nsys")) and not options.once:
        ahead.append(Meanwhile(partial(learn_its_options, nsys), mostly_waits=True))

    def tick() -> None:
        progress.tick()
        # The first run's time is reported apart. A resumed case may begin with a timed one.
        for work in () if options.resume else ahead:
            work.start()

    with noting_signals(interrupted):
        folder = options.resume or create_case_folder(options.output, manifest.name)
        is_hidden = not options.resume and not options.output
        folder = hidden(folder) if is_hidden else folder
        manifest.origin = origin_of(folder)
        scratch = new_scratch()
        replay = InputReplay(scratch, options.passes_on_input)
        runner = Runner(program.command, scratch, interrupted, tick, inherited, replay)
        prepared = bool(options.prepare)
        results = ResultsGuard(program.command, scratch, folder, options.yes or prepared, prepared, inherited)
        recorder = Recorder(options, toolbox, manifest, runner, progress, scratch / "case", folder, results)
        recorder.binaries.append(str(program.file))
        try:
            if options.resume:
                _take_up(recorder)
            _make_runs(recorder, program, getting_ready.result)
        finally:
            progress.clear()
            _tidy_up(recorder)
            folder = revealed(folder) if is_hidden else folder
    if recorder.mirror_failure:
        progress.say(f"{folder}: {recorder.mirror_failure}. The whole case is in {recorder.draft}; copy it from there.")
        return recorder.draft
    return folder


def _tidy_up(recorder: Recorder) -> None:
    scratch = recorder.runner.scratch
    if not recorder.runs and not recorder.options.resume:
        for empty in (recorder.folder / "runs", recorder.folder):
            with contextlib.suppress(OSError):
                empty.rmdir()
    if recorder.mirror_failure:
        for leftover in scratch.iterdir():
            if leftover.is_file():
                leftover.unlink()
    else:
        shutil.rmtree(scratch, ignore_errors=True)
