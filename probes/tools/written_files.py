"""Finds the files that a run wrote, so that the next run does not destroy results unasked."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import re
import time
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from diagnose.probes.tools.containers import runtime_in

MAX_ENTRIES = 200_000
MAX_SCAN_S = 5.0
MAX_HASHED_BYTES = 256 * 10**6

_CACHE_FOLDER = re.compile(
    r"__pycache__|\.(git|nv|triton|cupy|\w*_?cache)|ComputeCache|torchinductor_.*|torch_extensions|site-packages"
    r"|pymp-.*|ompi\..*|nsight_systems"
)
# Slurm appends every task's output to files in the working folder.
_NO_RESULT = re.compile(r".*\.py[co]|\.nfs\w+|slurm-[\d_]+\.(out|err)")
Stamp = tuple[int, int, int]


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _our_own_streams() -> set[tuple[int, int]]:
    streams = set()
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            status = os.fstat(descriptor)
            streams.add((status.st_dev, status.st_ino))
    return streams


def _is_case(folder: str) -> bool:
    return os.path.isfile(f"{folder}/case.json") and os.path.isdir(f"{folder}/runs")


def paths_named_in(command: Sequence[str]) -> list[Path]:
    """Arguments that could name an output, such as `-o /scratch/run1` or `--out=../result.h5`."""
    # A container's binds are whole file systems.
    binds = ("--bind", "-B") if runtime_in(command) else ()
    arguments = (
        word for before, word in itertools.pairwise(command) if before not in binds and not word.startswith("--bind=")
    )
    words = (word for argument in arguments for word in re.split(r"[\s=>;'\"]+", argument))
    return [Path(os.path.abspath(word)) for word in words if "/" in word and len(word) < 4096 and word != "/"]


class FolderWatch:
    """Compares the working folder, and the paths on the command line, before and after a run."""

    def __init__(self, places: Sequence[Path], ignored: Sequence[Path]) -> None:
        self._places = places
        self._ignored = tuple(f"{path}/" for path in (*ignored, "/dev", "/proc", "/sys"))
        self._streams = _our_own_streams()
        # False if a scan hit its limit, so that a written file could have been missed.
        self.thorough = True
        self._before = self._scan()
        self._started_ns = time.time_ns()

    def _counts(self, path: str, status: os.stat_result) -> bool:
        return not (
            path.startswith(self._ignored)
            or _NO_RESULT.fullmatch(os.path.basename(path))
            or (status.st_dev, status.st_ino) in self._streams
        )

    def _scan(self) -> dict[str, Stamp]:
        stamps: dict[str, Stamp] = {}
        queue = deque(map(str, self._places))
        seen: set[tuple[int, int]] = set()
        deadline = time.monotonic() + MAX_SCAN_S
        while queue:
            if len(seen) > MAX_ENTRIES or time.monotonic() > deadline:
                self.thorough = False
                break
            path = queue.popleft()
            with contextlib.suppress(OSError):
                # Links are followed: an output folder is often a link to scratch.
                status = os.stat(path)
                if (status.st_dev, status.st_ino) in seen:
                    continue
                seen.add((status.st_dev, status.st_ino))
                if os.path.isfile(path) and self._counts(path, status):
                    stamps[path] = _stamp(status)
                elif os.path.isdir(path) and not f"{path}/".startswith(self._ignored) and not _is_case(path):
                    queue.extend(f"{path}/{name}" for name in os.listdir(path) if not _CACHE_FOLDER.fullmatch(name))
        return stamps

    def written(self, seen_open: Iterable[str] = ()) -> list[Path]:
        """`seen_open` adds files elsewhere that the program was caught writing."""
        slack_ns = 10**9  # File servers' clocks differ from ours.
        paths = {
            path
            for path, stamp in self._scan().items()
            if self._before.get(path, stamp) != stamp
            or (path not in self._before and (self.thorough or stamp[2] > self._started_ns - slack_ns))
        }
        real_paths = set(map(os.path.realpath, paths))
        for path in set(seen_open) - real_paths - set(self._before):
            with contextlib.suppress(OSError):
                status = os.stat(path)
                in_cache = any(_CACHE_FOLDER.fullmatch(part) for part in Path(path).parts)
                if self._counts(path, status) and not in_cache and status.st_mtime_ns > self._started_ns - slack_ns:
                    paths.add(path)
        return sorted(map(Path, paths))


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    """By the path as the user would type it. Past the limit, a file's size stands in for its content."""
    sums, allowance = {}, MAX_HASHED_BYTES
    for path in paths:
        with contextlib.suppress(OSError):
            size = path.stat().st_size
            allowance -= size
            sums[shown(path)] = hashlib.sha256(path.read_bytes()).hexdigest() if allowance >= 0 else f"{size} bytes"
    return sums


def shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
