"""`diagnose watch`. The program starts before anything heavy is imported."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from diagnose.case import create_case_folder, is_case, mirror, numbered_like
from diagnose.collect.options import Options
from diagnose.collect.program import resolve
from diagnose.probes.model.errors import DiagnoseError
from diagnose.probes.model.passthrough import exit_like
from diagnose.probes.model.placement import Placement, launcher_like, placement_in
from diagnose.probes.model.runs import Run
from diagnose.probes.model.secrets import mask_secrets
from diagnose.probes.tools.job_time import usable_s
from diagnose.probes.tools.launchers import is_launcher, with_prefix
from diagnose.ranks.folder import RanksFolder, joined_folder
from diagnose.ranks.reporter import Reporter
from diagnose.report.text import own_line
from diagnose.watch.observation import Observation

if TYPE_CHECKING:
    from diagnose.engine.rulebook import Rulebook

# The first rank to leave makes mpirun kill the rest, so after a common stop all wait for each other's reports.
_COMMON_STOP_S = 30.0


def _say(message: object) -> None:
    with contextlib.suppress(Exception):
        sys.stderr.write(own_line(message))


def _import_the_rest() -> None:
    # numpy would start a thread for each of the node's cores. The program has its own environment by now.
    os.environ["OPENBLAS_NUM_THREADS"], before = "1", os.environ.get("OPENBLAS_NUM_THREADS")
    import diagnose.collect.own_tracing
    import diagnose.watch.verdict  # noqa: F401

    os.environ.pop("OPENBLAS_NUM_THREADS")
    os.environ.update({} if before is None else {"OPENBLAS_NUM_THREADS": before})


def _rules(folders: Sequence[Path]) -> Rulebook:
    _import_the_rest()
    from diagnose.engine.rulebook import load_rules

    return load_rules(folders)


def _conclude_alone(observation: Observation, run: Run, rules: Rulebook) -> None:
    from diagnose.watch.verdict import announce, verdict_on

    draft, case, output = observation.as_case(run), None, observation.options.output
    if output:
        # A job script is submitted again with the same --output.
        output = next(place for place in numbered_like(output) if not is_case(place))
    diagnosis = verdict_on(draft, rules)
    try:
        mirror(draft, folder := create_case_folder(output, mask_secrets(observation.program.name)))
        case = folder
    except (DiagnoseError, OSError) as error:
        _say(f"the case was not saved: {error}")
    announce(diagnosis, case)


def _watch_alone(observation: Observation, rule_folders: Sequence[Path]) -> Callable[[], None]:
    observation.start()
    rules: Callable[[], Rulebook] = partial(_rules, rule_folders)
    if len(os.sched_getaffinity(0)) > 1:
        with contextlib.suppress(RuntimeError):
            rules = ThreadPoolExecutor(1).submit(rules).result
    run = observation.follow()
    return lambda: _conclude_alone(observation, run, rules())


def _conclude_as_a_rank(reporter: Reporter, run: Run, rule_folders: Sequence[Path], merges: bool) -> None:
    # Other ranks may still be working on these cores.
    os.nice(10)
    _import_the_rest()
    from diagnose.case_evidence import case_evidence
    from diagnose.watch.verdict import announce, verdict_on

    case = reporter.folder.case
    reporter.report(case_evidence(reporter.observation.as_case(run), from_summaries=True))
    if not merges:
        reporter.wait_for_the_others(_COMMON_STOP_S if run.outcome == "stopped" else 0)
    elif reporter.is_to_merge():
        announce(verdict_on(case, _rules(rule_folders)), case)
    elif run.failed and reporter.folder.claim_announcing():
        _say(reporter.announcement(run.ending))


def _watch_as_a_rank(
    observation: Observation, placement: Placement, rule_folders: Sequence[Path], limit_s: float | None
) -> Callable[[], None]:
    """With a limit, `diagnose run` has made the case and will merge it."""
    output, merges = observation.options.output, limit_s is None
    if output and not merges:
        folder = RanksFolder(output)
    else:
        try:
            folder = joined_folder(output, mask_secrets(observation.program.name), placement)
        except DiagnoseError as error:
            observation.start()
            observation.follow()
            return partial(_say, f"no verdict: {error}") if placement.rank == 0 else lambda: None
    reporter = Reporter(observation, placement, folder)
    reporter.prepare_for_an_abort(announces=merges)
    observation.start(*reporter.variables())
    if merges:
        with contextlib.suppress(OSError):
            if folder.claim_describing():
                manifest = observation.manifest()
                launcher = launcher_like(os.environ, placement)
                manifest.command[:0], manifest.launcher_words = launcher, len(launcher)
                manifest.save(folder.case)
    run = observation.follow(limit_s and min(limit_s, usable_s(may_ask=False) or limit_s), reporter.beat)
    reporter.note_the_end(run)
    return partial(_conclude_as_a_rank, reporter, run, rule_folders, merges)


def _watch_inside_the_launcher(words: Sequence[str], options: Options, rule_folders: Sequence[Path]) -> NoReturn:
    from diagnose.ranks.launch import OURSELVES, skip_flags

    flags = [
        *skip_flags(options),
        f"--case-limit={options.case_limit_mb}",
        *(f"--rules={each}" for each in rule_folders),
    ]
    flags += [f"--output={options.output}"] if options.output else []
    # Python ignores these two, and the launcher would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = with_prefix(resolve(words).command, [*OURSELVES, "watch", *flags])
    os.execvp(command[0], command)


def watch(
    words: Sequence[str], options: Options, rule_folders: Sequence[Path], limit_s: float | None = None
) -> NoReturn:
    if is_launcher(words):
        _watch_inside_the_launcher(words, options, rule_folders)
    placement = placement_in(os.environ) or Placement()
    observation = Observation(resolve(words), options)
    try:
        if placement.size > 1 or limit_s:
            conclude = _watch_as_a_rank(observation, placement, rule_folders, limit_s)
        else:
            conclude = _watch_alone(observation, rule_folders)
        try:
            conclude()
        except Exception as error:  # The exit status is the program's, whatever happens to us.
            _say(f"no verdict: {error}")
    finally:
        observation.tidy_up()
    with contextlib.suppress(Exception):
        sys.stderr.flush()
    passthrough = observation.passthrough
    # Python's own exit would turn a closed standard error into status 120.
    os._exit(0 if passthrough.stopped else exit_like(passthrough.returncode))
