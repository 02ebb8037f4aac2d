"""Compares what runs printed and wrote, leaving out whatever differs between plain runs too."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from diagnose.probes.analysis.timed_columns import ABOUT_TIME, without_timed_columns
from diagnose.probes.process.runs import Run
from diagnose.probes.process.written_files import HOLDS_OUR_SETTINGS
from diagnose.probes.reading.text import clean_lines

_NUMBER = re.compile(r"(?<![A-Za-z])(?:[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|-?nan\b|-?inf\b)")
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")
_MEASUREMENT = re.compile(r"0x\w+|(?<!\d)\d+(?:[.,:/-]\d+)*[.,:]\d+(?:[eE][-+]?\d+)?|(?<!\d)\d+ ?[num]?s\b")
# A case recorded before runs kept their marks has only these to go by.
_EXPERIMENTS_VARIABLES = ("DIAGNOSE_PADDING", "MALLOC_PERTURB_", "GLIBC_TUNABLES")
_SHOWN_CHARACTERS = 80

# A line with its numbers taken out, and how often that form came before.
LineKey = tuple[str, int]


def _our_settings(run: Run) -> re.Pattern[str]:
    """Job scripts often print their environment. What we or a tool put there is no change in the results."""
    return re.compile("|".join(map(re.escape, (*run.own_marks, *_EXPERIMENTS_VARIABLES))))


def _start_of(line: str) -> str:
    """Its first word; the same for all lines of a printed dictionary, whose commas and brackets move."""
    return re.split(r"[^\w]", line.strip(), maxsplit=1)[0]


def _numbered_lines(run: Run) -> dict[LineKey, tuple[list[str], str]]:
    lines = clean_lines(run.output("stdout").partition(" bytes left out]\n")[0])
    seen: Counter[str] = Counter()
    table, ours = {}, _our_settings(run)
    # The last piece is empty, or else a line that a stop may have cut.
    lines = lines[:-1] if run.cut_short or run.output_truncated else lines
    for line, results in zip(lines, without_timed_columns(lines), strict=True):
        if not line or ours.search(line):
            continue
        text = " ".join(_ADDRESS.sub("0", results).split())
        form = _NUMBER.sub("#", text)
        table[form, seen[form]] = ([] if ABOUT_TIME.search(text) else _NUMBER.findall(text), line)
        seen[form] += 1
    return table


def _differing_columns(key: LineKey, ours: list[str], theirs: list[str]) -> set[tuple[str, int]]:
    return {(key[0], column) for column, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b}


def _quoted(line: str) -> str:
    line = line.strip()
    return f'"{line[:_SHOWN_CHARACTERS]}{"..." if len(line) > _SHOWN_CHARACTERS else ""}"'


class PlainOutput:
    """What every plain run printed alike."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        tables = [_numbered_lines(run) for run in runs]
        self.lines = {key: entry for key, entry in tables[0].items() if all(key in table for table in tables)}
        self.finished = not any(run.cut_short for run in runs)
        self.whole = self.finished and not any(run.output_truncated for run in runs)
        self.same_lines = all(len(table) == len(self.lines) for table in tables)
        self.noisy_forms = (
            {key[0] for table in tables for key in table if key not in self.lines} if self.whole else set()
        )
        # A column that varies on any line is noise on all: with many lines, some agree by chance.
        self.noisy_columns: set[tuple[str, int]] = set()
        self.variation: str | None = None
        for key, (numbers, line) in self.lines.items():
            for table in tables[1:]:
                other_numbers, other_line = table[key]
                differing = _differing_columns(key, numbers, other_numbers)
                if differing and not self.variation:
                    self.variation = f"{_quoted(line)} in one run, {_quoted(other_line)} in another"
                self.noisy_columns |= differing

    def difference(self, run: Run) -> str | None:
        """In how it ended, the files that it wrote, or what it printed."""
        return _ending_difference(self.runs, run) or self._printed_difference(run)

    def _printed_difference(self, run: Run) -> str | None:
        table, ours = _numbered_lines(run), _our_settings(run)
        our_starts = {_start_of(line) for line in clean_lines(run.output("stdout")) if ours.search(line)}

        def is_a_result(line: str) -> bool:
            # Of a line that only one run has, the other has a form with our settings, or ldd lists a tool's needs.
            is_ours = ours.search(line) or (our_starts and (_start_of(line) in our_starts or ".so" in line))
            return not ABOUT_TIME.search(line) and not is_ours

        comparable_in_full = self.whole and not run.cut_short and not run.output_truncated
        for key, (numbers, line) in self.lines.items():
            if key in table:
                if _differing_columns(key, numbers, table[key][0]) - self.noisy_columns:
                    return f"{_quoted(line)} became {_quoted(table[key][1])}"
            elif comparable_in_full and key[0] not in self.noisy_forms and is_a_result(line):
                return f"the line {_quoted(line)} is missing"
        if comparable_in_full and self.same_lines:
            extra = (line for key, (_, line) in table.items() if key not in self.lines and is_a_result(line))
            return next((f"there is a new line, {_quoted(line)}" for line in extra), None)
        return None


def _ending_difference(plain: Sequence[Run], run: Run) -> str | None:
    finished = [other for other in plain if not other.cut_short]
    if run.cut_short or len(finished) < 2:
        return None
    if len({other.ending for other in finished}) == 1 and run.ending != finished[0].ending:
        return f"it {run.ending}, where plain runs {finished[0].ending}"
    for path, checksum in finished[0].written.items():
        steady = all(other.written.get(path) == checksum for other in finished)
        if steady and run.written.get(path) not in (checksum, HOLDS_OUR_SETTINGS):
            return f"the file {path} differs" if path in run.written else f"the file {path} was not written"
    return None


def difference_from_one(plain: Run, run: Run) -> str | None:
    """Anything at all, since with one plain run there is no telling a seed or a date from a result."""
    return PlainOutput([plain, plain]).difference(run)


def output_facts(plain: Sequence[Run], traced: Sequence[Run]) -> dict[str, Any]:
    if len(plain) < 2:
        are_whole = plain and traced and not any(run.cut_short for run in (*plain, *traced))
        agree = are_whole and not any(difference_from_one(plain[0], run) for run in traced)
        return {"output.same": True, "output.difference_runs": 0} if agree else {}
    expected = PlainOutput(plain)
    facts: dict[str, Any] = {"output.varies": expected.variation}
    if traced:
        found = (expected.difference(run) for run in traced)
        differences = [difference for difference in found if difference]
        seen_to_the_end = expected.finished and not all(run.cut_short for run in traced)
        facts |= {
            "output.same": False if differences else seen_to_the_end or None,
            "output.difference": differences[0] if differences else None,
            "output.difference_runs": len(differences),
        }
    return facts


@dataclass(frozen=True)
class OutputChange:
    # None if the output was not recorded, or if one run a side cannot tell a seed or a date from a result.
    is_same: bool | None = None
    difference: str | None = None


def output_change(earlier: Sequence[Run], later: Sequence[Run]) -> OutputChange:
    """Between two cases. A watched program's output does not pass through us."""
    earlier, later = (
        [run for run in runs if run.role in ("plain", "traced") and run.tool != "nsys" and run.output_bytes]
        for runs in (earlier, later)
    )
    earlier, later = ([run for run in runs if not run.cut_short] for runs in (earlier, later))
    if not earlier or not later:
        return OutputChange()
    expected = PlainOutput([*earlier, earlier[0]])
    difference = next(filter(None, map(expected.difference, later)), None)
    if difference is None or (len(later) > 1 and not PlainOutput(later).difference(earlier[0]) and len(earlier) == 1):
        return OutputChange(True)
    return OutputChange(False if max(len(earlier), len(later)) > 1 else None, difference)


def progress_marks(run: Run, stream: str) -> dict[LineKey, float]:
    """When each line arrived. Whole numbers such as a step count identify a line; measurements do not."""
    lines = clean_lines(run.output(stream))
    marks: dict[LineKey, float] = {}
    seen: Counter[str] = Counter()
    done = 0
    for time_s, count in run.arrivals.get(stream, ()):
        for line in lines[done : int(count)]:
            form = " ".join(_MEASUREMENT.sub("#", line).split())
            marks[form, seen[form]] = time_s
            seen[form] += 1
        done = int(count)
    return marks
