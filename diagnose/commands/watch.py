"""`diagnose watch`. The program starts before anything heavy is imported."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from diagnose.case import create_case_folder, mirror
from diagnose.collect.options import Options
from diagnose.collect.program import resolve
from diagnose.probes.model.errors import DiagnoseError
from diagnose.probes.model.passthrough import exit_like
from diagnose.probes.model.runs import Run
from diagnose.probes.model.secrets import mask_secrets
from diagnose.report.text import printable
from diagnose.watch.observation import Observation, has_a_core_to_spare

if TYPE_CHECKING:
    from diagnose.engine.rulebook import Rulebook


def _say(message: object) -> None:
    with contextlib.suppress(Exception):
        sys.stderr.write(f"diagnose: {printable(str(message))}\n")


def _get_ready(rule_folders: Sequence[Path]) -> Rulebook:
    # numpy would start a thread for each of the node's cores. The program has its own environment by now.
    os.environ["OPENBLAS_NUM_THREADS"], before = "1", os.environ.get("OPENBLAS_NUM_THREADS")
    import diagnose.collect.own_tracing
    import diagnose.watch.verdict  # noqa: F401
    from diagnose.engine.rulebook import load_rules

    os.environ.pop("OPENBLAS_NUM_THREADS")
    os.environ.update({} if before is None else {"OPENBLAS_NUM_THREADS": before})
    return load_rules(rule_folders)


def _conclude(observation: Observation, run: Run, ready: Callable[[], Rulebook]) -> None:
    rules = ready()
    from diagnose.watch.verdict import announce, verdict_on

    draft, case = observation.as_case(run), None
    diagnosis = verdict_on(draft, rules)
    try:
        mirror(draft, folder := create_case_folder(observation.options.output, mask_secrets(observation.program.name)))
        case = folder
    except (DiagnoseError, OSError) as error:
        _say(f"the case was not saved: {error}")
    announce(diagnosis, case)


def watch(words: Sequence[str], options: Options, rule_folders: Sequence[Path]) -> int:
    observation = Observation(resolve(words), options)
    try:
        observation.start({})
        ready: Callable[[], Rulebook] = partial(_get_ready, rule_folders)
        if has_a_core_to_spare():
            with contextlib.suppress(RuntimeError):
                ready = ThreadPoolExecutor(1).submit(ready).result
        run = observation.follow()
        try:
            _conclude(observation, run, ready)
        except Exception as error:  # The exit status is the program's, whatever happens to us.
            _say(f"no verdict: {error}")
    finally:
        observation.tidy_up()
    with contextlib.suppress(Exception):
        sys.stderr.flush()
    # Python's own exit would turn a closed standard error into status 120.
    os._exit(exit_like(observation.passthrough.returncode))
