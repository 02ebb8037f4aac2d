"""What kind of work a CUDA or operating-system call is."""

from __future__ import annotations

import re
from functools import lru_cache

# Up to here a copy takes about as long as one of a single byte.
SMALL_COPY_BYTES = 32_768
_KINDS = (
    ("launch", r"cu(da)?(Launch(?!Host)|GraphLaunch)"),
    ("load", r"cu(da)?(Module|Library)Load|cuLink(AddData|Complete)|cuModuleGetFunction|cuKernelGetFunction"),
    ("allocate", r"cuda(Malloc|HostAlloc|HostRegister)|cuMem(Alloc|HostAlloc|HostRegister|Create|Map|SetAccess)"),
    ("free", r"cuda(Free|HostUnregister)|cuMem(Free|HostUnregister|Release|Unmap)"),
    ("synchronise", r"cu(da)?(Device|Stream|Event|Thread|Ctx)Synchronize"),
    ("copy", r"cu(da)?Memcpy"),
)
FILE_CALLS = re.compile(
    r"(p|f)?(read|write)v?(64)?(_unlocked)?|f?open(at)?(64)?|f?close|f(data)?sync|fflush|msync|fgets|getc|getdelim"
    r"|[lf]?stat(64|x)?|rename|unlink|aio_suspend|fscanf|fputs"
)


@lru_cache(maxsize=4096)
def call_kind(name: str) -> str:
    return next((kind for kind, pattern in _KINDS if re.match(pattern, name)), "other")
