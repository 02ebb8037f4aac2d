"""Tells the times and speeds that a program prints from its results, by their line or by their column's heading."""

import re
from collections.abc import Iterable, Iterator

# A coarse timer can agree in every plain run and still differ under the profiler.
ABOUT_TIME = re.compile(
    r"(?i)\d\s*(?:[nuµm]?s|secs?|seconds?|mins?|minutes?|hours?|[KMG]?Hz|fps|cycles)\b|/s(?:ec)?\b|\d:\d\d:\d\d"
    r"|(?<![a-z])(?:(?:run|wall|cpu)?times?|timing|elapsed|took|duration|speed(?:up)?|throughput|bandwidth|latency"
    r"|[gtmp]?flops?|eta|pid|per second|seconds|free mem\w*|[nmu]s)(?![a-z])"
)
_TIME_HEADING = re.compile(
    rf"{ABOUT_TIME.pattern}|[(\[]s[)\]]|(?<![a-z])(?:(?:alg|bus)?bw|[kmg]bps|[mu]?secs?|fps|cycles)(?![a-z])"
)
# A velocity, a diffusivity or a flow is a result, as against bytes or samples a second.
_PHYSICAL_RATE = re.compile(r"(?i)(?<![a-z])(?:[kcmnuµ]?[mglj]|rad|deg|mol)(?:\^?[23²³])?/s")
_STATISTIC = re.compile(r"(?i)(?:min|max|avg|average|mean|median|std(?:dev)?)\.?")
_DELIMITER = re.compile(r"[\t|;,]")
# Between delimiters; between wide gaps; words.
_CELLS = re.compile(r"[^\t|;,\s](?:[^\t|;,]*[^\t|;,\s])?"), re.compile(r"\S+(?: \S+)*"), re.compile(r"\S+")
_NUMBER = re.compile(r"(?<![^\s|;,])[-+]?\d[\d.]*(?:[eE][-+]?\d+)?(?![^\s|;,])")
_LONGEST_ROW_CHARACTERS, _MOST_HEADER_LINES = 1000, 3


def _timed_among(headings: list[re.Match[str]]) -> list[int]:
    timed: list[int] = []
    for at, heading in enumerate(headings):
        is_timed = _TIME_HEADING.search(heading[0]) and not _PHYSICAL_RATE.search(heading[0])
        # The second is as in "Min (sec)   Max   Average".
        if is_timed or (at - 1 in timed and _STATISTIC.fullmatch(heading[0])):
            timed.append(at)
    return timed


class _Header:
    def __init__(self, line: str) -> None:
        line = re.sub(r"^(\s*)#", r"\1 ", line)
        self._is_delimited, self._is_aligned = bool(_DELIMITER.search(line)), "  " in line.strip()
        splits = ((split, list(split.finditer(line))) for split in _CELLS)
        self._readings = [(split, cells, _timed_among(cells)) for split, cells in splits if len(cells) > 1]

    def _heads(self, heading: re.Match[str], cell: re.Match[str], row: list[re.Match[str]]) -> bool:
        """A sentence that has as many words as the next line is no header."""
        if self._is_aligned and not self._is_delimited:
            return cell.start() < heading.end() and heading.start() < cell.end()
        return all(_NUMBER.fullmatch(each[0]) for each in row) or bool(_DELIMITER.search(cell.string))

    def without_timings(self, line: str) -> str | None:
        """None if the line is not one of its rows."""
        for split, headings, timed in self._readings:
            row = list(split.finditer(line))
            if len(row) == len(headings) and all(self._heads(headings[at], row[at], row) for at in timed):
                for cell in (row[at] for at in reversed(timed) if _NUMBER.match(row[at][0])):
                    line = f"{line[: cell.start()]}0{line[cell.end() :]}"
                return line
        return None


def without_timed_columns(lines: Iterable[str]) -> Iterator[str]:
    """Each line, with 0 for its figures under a heading such as "Bandwidth (GB/s)"."""
    headers: list[_Header] = []
    has_rows = False
    for line in lines:
        if len(line) > _LONGEST_ROW_CHARACTERS or (has_rows and not line.strip()):
            headers = []
        elif _NUMBER.search(line):
            row = next(filter(None, (header.without_timings(line) for header in headers)), None)
            headers, has_rows, line = headers if row else [], True, row or line
        elif _TIME_HEADING.search(line):
            headers, has_rows = [*([] if has_rows else headers), _Header(line)][-_MOST_HEADER_LINES:], False
        yield line
