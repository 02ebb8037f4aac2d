"""Finds the CUPTI that matches a program: the one in its Python's wheels, or the toolkit's."""

from __future__ import annotations

import contextlib
import glob
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.tools.locate import toolkit_roots, wheel_sites

MAJORS = (13, 12)
_FIRST_DRIVER_FOR_13 = 580
_BUILT_WITH = (re.compile(rb"libcudart\.so\.(\d\d)[.\0]"), re.compile(rb"Cuda compilation tools, release (\d\d)\."))
# A program names its libraries near its start, and scanning a whole gigabyte would be felt.
_SCANNED_BYTES = 32 * 10**6
# Toolkits, conda and the HPC SDK. CUDA's own headers lie in one of the folders above.
_PLACES_IN_A_ROOT = ("", "extras/CUPTI", "targets/*-linux", "cuda/*/extras/CUPTI", "Linux_*/*/cuda/*/extras/CUPTI")


@dataclass(frozen=True)
class Cupti:
    library: Path
    major: int
    headers: tuple[Path, ...]


def _cupti_in(folder: Path) -> Cupti | None:
    libraries = (folder / lib / f"libcupti.so.{major}" for major in MAJORS for lib in ("lib", "lib64"))
    library = next((library for library in libraries if os.path.isfile(library)), None)
    near = (folder, folder.parent / "cuda_runtime", folder.parent.parent)
    cuda = next((place / "include" for place in near if os.path.isfile(place / "include/cuda.h")), None)
    if library and cuda and os.path.isfile(folder / "include/cupti_activity.h"):
        return Cupti(library.absolute(), int(library.suffix[1:]), (folder / "include", cuda))
    return None


def _wheel_folders(program: str | None) -> Iterator[str]:
    for site in wheel_sites(program):
        yield from (*glob.glob(f"{site}/nvidia/cu13"), *glob.glob(f"{site}/nvidia/cuda_cupti"))


def _toolkit_folders() -> Iterator[str]:
    for root in toolkit_roots():
        for place in _PLACES_IN_A_ROOT:
            yield from sorted(glob.glob(f"{root}/{place}"), reverse=True)


def _major_built_with(program: str | None) -> int | None:
    with contextlib.suppress(OSError), open(program or "", "rb") as file:
        content = file.read(_SCANNED_BYTES) if file.read(4) == b"\x7fELF" else b""
        for sign in _BUILT_WITH:
            if found := sign.search(content):
                return int(found[1])
    return None


def _newest_major_for_driver() -> int:
    with contextlib.suppress(OSError):
        version = re.search(r"\s(\d{3})\.\d+", Path("/proc/driver/nvidia/version").read_text())
        if version and int(version[1]) < _FIRST_DRIVER_FOR_13:
            return 12
    return max(MAJORS)


def find_cupti(command: Sequence[str]) -> Cupti:
    program = shutil.which(command[0]) if command else None
    is_python = bool(program and Path(program).name.startswith("python"))
    major = None if is_python else _major_built_with(program)
    if major and major not in MAJORS:
        raise ProbeFailed(f"the built-in tracer is for CUDA 12 and 13, and the program was built with {major}")
    wheels, toolkits = _wheel_folders(program), _toolkit_folders()
    newest, unmatched = _newest_major_for_driver(), None
    for folders in (toolkits, wheels) if major else (wheels, toolkits):
        for cupti in filter(None, map(_cupti_in, map(Path, folders))):
            if cupti.major <= newest and major in (None, cupti.major):
                return cupti
            # A newer CUPTI traces an older program, but an older one misses a newer program's calls.
            if major and major <= cupti.major <= newest:
                unmatched = unmatched or cupti
    if unmatched:
        return unmatched
    wanted = f"CUDA {major or min(newest, 13)}" if major or newest < 13 else "CUDA 12 or 13"
    raise ProbeFailed(f"no CUPTI with headers for {wanted}; try `module load cuda`, or activate PyTorch's environment")
