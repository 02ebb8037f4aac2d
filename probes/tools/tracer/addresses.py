"""Adds frames to the tracer's files for the addresses in them, on the node that still has the binaries."""

import contextlib
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from diagnose.probes.model.stacks import Place
from diagnose.probes.symbols.native_frames import NativeNames
from diagnose.probes.symbols.symboliser import TOOLS, find_symboliser, symbolise
from diagnose.probes.tools.tracer.records import RECORD, Kind

_LIMIT_S = 30.0
_SYSTEM_FOLDERS = ("/usr/lib", "/lib")
_TEXT_BYTES = 32
# Beyond the ids of the tracer's own texts and frames.
_FIRST_ID = 1 << 20


@dataclass(frozen=True)
class _Binary:
    path: str
    is_program: bool
    size: int
    modified_s: int

    def is_unchanged(self) -> bool:
        try:
            status = os.stat(self.path)
        except (OSError, ValueError):
            return False
        return (status.st_size, int(status.st_mtime)) == (self.size, self.modified_s)


@dataclass(frozen=True)
class _Address:
    binary: _Binary
    offset: int
    # Where its function begins by the unwind tables, or 0.
    function: int


# By a frame's number, its address and its caller's number. Callers come first.
_Frames = dict[int, tuple[_Address, int]]


def _frames_in(file: Path) -> _Frames:
    if not (count := file.stat().st_size // RECORD.itemsize):
        return {}
    records = np.memmap(file, RECORD, "r", shape=count)
    kinds = np.array(records["kind"])
    if not len(addresses := records[kinds == Kind.ADDRESS]):
        return {}
    texts: dict[int, bytes] = defaultdict(bytes)
    binary_rows = records[kinds == Kind.BINARY]
    text_rows = records[kinds == Kind.TEXT]
    for row in text_rows[np.isin(text_rows["name"], binary_rows["name"])]:
        texts[int(row["name"])] += row.tobytes()[-_TEXT_BYTES:].rstrip(b"\0")
    binaries = {
        name: _Binary(os.fsdecode(texts[name]), bool(is_program), size, modified_s)
        for name, is_program, size, modified_s in binary_rows[["name", "detail", "first", "second"]].tolist()
    }
    rows = addresses[["name", "correlation", "start", "end", "first"]].tolist()
    return {n: (_Address(binaries[name], at, begin), caller) for name, n, at, begin, caller in rows if name in binaries}


def _look_up(tool: list[str], addresses: list[_Address], limit_s: float) -> dict[_Address, list[Place]]:
    path = addresses[0].binary.path
    offsets = [each.offset for each in addresses] + [each.function - 1 for each in addresses if each.function > 0]
    answers, places = symbolise(tool, path, dict.fromkeys(offsets), limit_s), {}
    for address in (each for each in addresses if each.offset in answers):
        found, before = answers[address.offset], answers.get(address.function - 1)
        # In a stripped binary, addr2line gives a function the name of the nearest earlier one that has a name.
        borrowed = before and not found[0].line and before[-1].function == found[-1].function
        places[address] = [Place(None, binary=path)] if borrowed else found
    return places


def _resolved(addresses: set[_Address], limit_s: float) -> tuple[dict[_Address, list[Place]], list[str]]:
    if not (tool := find_symboliser()):
        return {}, [
            f"Compiled code has no names or lines, for lack of a symboliser ({', '.join(TOOLS)}): install binutils."
        ]
    by_binary: dict[_Binary, list[_Address]] = defaultdict(list)
    for address in addresses:
        by_binary[address.binary].append(address)
    places: dict[_Address, list[Place]] = {}
    notes, deadline = [], time.monotonic() + limit_s
    for binary in sorted(
        by_binary, key=lambda each: (not each.is_program, each.path.startswith(_SYSTEM_FOLDERS), each.size)
    ):
        name, wanted, left_s = os.path.basename(binary.path), by_binary[binary], deadline - time.monotonic()
        unchanged = binary.is_unchanged()
        found = _look_up(tool, wanted, left_s) if unchanged and left_s > 0 else {}
        places |= found
        if not binary.is_program:
            continue
        if not unchanged:
            notes.append(f"{name} has no names or lines: it has changed since it ran, or exists only in its container.")
        elif len(found) < len(wanted):
            notes.append(f"{name} lacks names and lines: {Path(tool[0]).name} failed, or took over {limit_s:.0f} s.")
        elif not any(place.line for each in found.values() for place in each):
            notes.append(
                f"{name} has no lines for host code. Compile it with -g, which does not slow it, and do not strip it."
            )
    return places, notes


class _Appendix:
    """The records that give one file's addresses their frames."""

    def __init__(self) -> None:
        self.records: list[bytes] = []
        self._texts: dict[str, int] = {}
        self._frames: dict[tuple[Place, int], int] = {}

    def _text(self, text: str | None) -> int:
        if text and text not in self._texts:
            self._texts[text] = _FIRST_ID + len(self._texts)
            head = np.array([(Kind.TEXT, 0, 0, self._texts[text], *[0] * 6)], RECORD).tobytes()[:-_TEXT_BYTES]
            self.records += [head + part for part in _parts(text.encode(errors="replace"))]
        return self._texts[text] if text else 0

    def _frame(self, number: int, place: Place, caller: int) -> int:
        function, file, binary = map(self._text, (place.function, place.file, place.binary))
        fields = (Kind.FRAME, 0, 0, function, number, place.line or 0, 0, binary, caller, file)
        self.records.append(np.array([fields], RECORD).tobytes())
        return number

    def add(self, number: int, innermost_first: Sequence[Place]) -> None:
        caller = 0
        for place in innermost_first[:0:-1]:
            if (link := (place, caller)) not in self._frames:
                self._frames[link] = self._frame(_FIRST_ID + len(self._frames), *link)
            caller = self._frames[link]
        if innermost_first:
            self._frame(number, innermost_first[0], caller)


def _parts(text: bytes) -> Iterator[bytes]:
    return (text[at : at + _TEXT_BYTES].ljust(_TEXT_BYTES, b"\0") for at in range(0, len(text), _TEXT_BYTES))


def _append_frames(file: Path, frames: _Frames, places: dict[_Address, list[Place]], names: NativeNames) -> None:
    appendix, stacks = _Appendix(), dict[int, list[Place]]()
    for number, (address, caller) in frames.items():
        stacks[number] = (places.get(address) or [Place(None, binary=address.binary.path)]) + stacks.get(caller, [])
        appendix.add(number, names.from_the_launch(stacks[number]))
    # On a full disk the trace is still worth having.
    with contextlib.suppress(OSError), file.open("ab") as end:
        # A kill can leave half a record.
        end.truncate(end.tell() // RECORD.itemsize * RECORD.itemsize)
        end.writelines(appendix.records)


def resolve_addresses(files: Sequence[Path], limit_s: float = _LIMIT_S) -> list[str]:
    """Each file is one process's. Returns notes on what stays unnamed, and why."""
    frames = {file: found for file in files if (found := _frames_in(file))}
    if not frames:
        return []
    places, notes = _resolved({address for each in frames.values() for address, _ in each.values()}, limit_s)
    names = NativeNames({place.function for each in places.values() for place in each if place.function})
    places = {address: [names.readable(place) for place in each] for address, each in places.items()}
    for file, found in frames.items():
        _append_frames(file, found, places, names)
    return notes
