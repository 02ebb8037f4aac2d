"""`diagnose run`."""

from __future__ import annotations

import shlex
import threading
from collections.abc import Sequence
from pathlib import Path

from diagnose.analysis import analyze
from diagnose.collect.options import Options
from diagnose.collect.program import Program, resolve
from diagnose.collect.resume import resumed_program
from diagnose.collect.session import collect
from diagnose.collect.toolbox import open_toolbox
from diagnose.commands.deliver import deliver, print_json
from diagnose.engine.result import SCHEMA
from diagnose.engine.rulebook import Rulebook, load_rules
from diagnose.plan.outline import outline
from diagnose.probes.model.errors import DiagnoseError
from diagnose.probes.model.secrets import mask_secrets
from diagnose.report.page import Page
from diagnose.report.text import end_quietly_on_a_closed_pipe

INTERRUPTED = 130


def _show_plan(program: Program, options: Options, rules: Rulebook, as_json: bool) -> None:
    toolbox = open_toolbox(options.probes, program.command)
    steps, missing = list(outline(options, toolbox, rules)), list(dict.fromkeys(toolbox.missing.values()))
    command = mask_secrets(shlex.join(program.command))
    if as_json:
        print_json({"schema": SCHEMA, "command": command, "plan": steps, "unavailable": missing})
        return
    page = Page()
    budget = "" if options.total_s == float("inf") else f", within {options.total_s:g} s"
    page.paragraph("", f"Plan for {command}{budget}. Nothing has been run.", style="bold")
    for number, step in enumerate(steps, 1):
        page.paragraph(f"  {number}. ", step)
    for reason in missing:
        page.paragraph("Unavailable: ", reason)


def run(
    words: Sequence[str],
    options: Options,
    dry_run: bool,
    rule_folders: Sequence[Path],
    as_json: bool,
    fail_on: str | None,
) -> int:
    if not words and not options.resume:
        raise DiagnoseError("name a program to run, as in `diagnose ./myapp`; see `diagnose run --help`")
    rules = load_rules(rule_folders)
    program = resumed_program(options.resume, words) if options.resume else resolve(words)
    if dry_run:
        _show_plan(program, options, rules, as_json)
        return 0
    interrupted = threading.Event()
    case = collect(program, options, interrupted, rules)
    diagnosis = analyze([case], rules)
    end_quietly_on_a_closed_pipe()
    status = deliver(diagnosis, as_json, fail_on, str(case))
    return INTERRUPTED if interrupted.is_set() else status
