"""Compiles the tracer on first use, and keeps it in the user's cache."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.model.runner import call
from diagnose.probes.tools.tracer.cupti import Cupti, find_cupti

TOOL = "tracer"
SOURCE = Path(__file__).with_name("source")
FILE_PATTERN = "trace-*.events"
_INJECTION = "CUDA_INJECTION64_PATH"
_FLAGS = ("-O2", "-std=gnu11", "-D_GNU_SOURCE", "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,nodelete")


@dataclass(frozen=True)
class Tracer:
    library: Path
    cupti: Cupti

    def environment(self, folder: Path, limit_bytes: float) -> dict[str, str]:
        """With these, each process that starts CUDA writes one file into the folder."""
        return {
            _INJECTION: str(self.library),
            "DIAGNOSE_TRACE_FOLDER": str(folder.absolute()),
            "DIAGNOSE_TRACE_LIMIT_BYTES": str(round(limit_bytes)),
        }


def _cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "diagnose")
    for folder in (home, Path(tempfile.gettempdir(), f"diagnose-cache-{os.getuid()}")):
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            # Whoever else could write here could put code into the user's programs.
            is_private = status.st_uid == os.getuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
            if is_private and os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC:
                return folder.absolute()
    raise ProbeFailed(f"{home}: the tracer cannot be kept here; set XDG_CACHE_HOME to a folder of your own")


def _fingerprint(cupti: Cupti) -> str:
    """Nodes that share a home can differ in their processor and their C library."""
    status = cupti.library.stat()
    setting = (cupti.library, status.st_size, os.uname().machine, os.confstr("CS_GNU_LIBC_VERSION"), _FLAGS)
    sources = b"".join(file.read_bytes() for file in sorted(SOURCE.glob("*.[ch]")))
    return hashlib.sha256(os.fsencode(repr(setting)) + sources).hexdigest()[:16]


@contextlib.contextmanager
def _turn_to_build(folder: Path) -> Iterator[None]:
    """Only spares work: where the file system has no locks, each rank builds, and the last rename wins."""
    with (folder / "build.lock").open("w") as lock:
        with contextlib.suppress(OSError):
            fcntl.lockf(lock, fcntl.LOCK_EX)
        yield


def _compile(cupti: Cupti, target: Path) -> None:
    compiler = next(filter(None, map(shutil.which, ("gcc", "cc", "clang"))), None)
    if compiler is None:
        raise ProbeFailed("no C compiler to build the tracer with; try `module load gcc`, once")
    with tempfile.TemporaryDirectory(dir=target.parent) as name:
        # CUPTI's headers include this one but use nothing of it, and in a wheel it lacks files of its own.
        Path(name, "builtin_types.h").touch()
        library_path = "".join(f"\\{byte:03o}" for byte in os.fsencode(cupti.library))
        headers = [f"-I{name}", *(word for folder in cupti.headers for word in ("-isystem", str(folder)))]
        sources, draft = map(str, sorted(SOURCE.glob("*.c"))), Path(name, target.name)
        options = [*_FLAGS, f'-DCUPTI_LIBRARY="{library_path}"', *headers, "-o", str(draft)]
        answer = call([compiler, *options, *sources, "-ldl", "-lpthread"], timeout_s=120)
        if answer.status != 0:
            error = (re.findall("error: .*", answer.text) or [answer.last_line])[0]
            raise ProbeFailed(f"the tracer does not compile against {cupti.library}: {error}")
        draft.replace(target)


def built_against(cupti: Cupti) -> Tracer:
    try:
        library = _cache_folder() / f"tracer-{_fingerprint(cupti)}.so"
        if not library.exists():
            with _turn_to_build(library.parent):
                if not library.exists():
                    _compile(cupti, library)
    except OSError as error:
        raise ProbeFailed(f"the tracer could not be built: {error.filename}: {error.strerror}") from error
    return Tracer(library, cupti)


def tracer_for(command: Sequence[str]) -> Tracer:
    if os.environ.get(_INJECTION):
        raise ProbeFailed(f"another tool is attached through {_INJECTION}")
    return built_against(find_cupti(command))
