"""Looks into the machine code of the program's own costliest kernels, while the tracer's copy of it is at hand."""

import contextlib
import math
import time
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from diagnose.case.traces import read_trace
from diagnose.collect.meanwhile import Meanwhile
from diagnose.probes.model.device_code import SeenLaunch
from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.model.evidence import Evidence, Subject
from diagnose.probes.process.runs import Run
from diagnose.probes.reading.files import write_json
from diagnose.probes.symbols.demangling import full_names
from diagnose.probes.symbols.libraries import is_library_kernel
from diagnose.probes.tools.nvdisasm.code_facts import CODE_FILE
from diagnose.probes.tools.nvdisasm.collect import COLLECTOR
from diagnose.probes.tools.nvdisasm.listing import SMALL_MODULE_BYTES, Listing, disassemble
from diagnose.probes.tools.tracer.code_file import FILE_PATTERN, launches_in

_LEAST_SHARE, _MOST_KERNELS, _MOST_FILES = 0.05, 8, 4
# No further kernel is begun after this long.
_LIMIT_S = 5.0


class KernelCode:
    """What the tracer kept of one run's code. Each module is disassembled once."""

    def __init__(self, events: Path) -> None:
        self._events = events
        self._tool = cache(COLLECTOR.find)
        self._listings: dict[bytes, Meanwhile[Listing]] = {}
        self._has_looked_ahead = False

    @cached_property
    def _named_launches(self) -> list[tuple[str, SeenLaunch]]:
        files = sorted(self._events.glob(FILE_PATTERN))[:_MOST_FILES]
        launches = [launch for file in files for launch in launches_in(file)]
        names = full_names({launch.symbol for launch in launches})
        return [(names[launch.symbol], launch) for launch in launches]

    def _listing(self, module: bytes) -> Meanwhile[Listing]:
        work = Meanwhile(lambda: disassemble(self._tool(), module), mostly_waits=True)
        return self._listings.setdefault(module, work)

    def begin(self) -> None:
        """While the trace is read, if the program's own code is one small module. nvdisasm takes 0.5 s to start."""
        own = {name: launch for name, launch in self._named_launches if not is_library_kernel(name)}
        modules = set(filter(None, (launch.module() for launch in islice(own.values(), _MOST_KERNELS))))
        if len(modules) == 1 and len(module := modules.pop()) <= SMALL_MODULE_BYTES:
            self._listing(module).start()

    def look_ahead(self) -> None:
        """Begins during the run, with the first code that the tracer writes."""
        if not self._has_looked_ahead and any(self._events.glob(FILE_PATTERN)):
            self._has_looked_ahead = True
            with contextlib.suppress(OSError):
                self.begin()
                # More kernels may follow.
                del self._named_launches

    def _typical_launches(self, trace: Evidence) -> Iterator[tuple[Subject, SeenLaunch, bytes]]:
        for kernel in trace.subjects("kernel")[:_MOST_KERNELS]:
            if trace.get("kernel.time_share", kernel) < _LEAST_SHARE or trace.get("kernel.library", kernel):
                continue
            shape = tuple(trace.get(f"kernel.{name}", kernel) for name in ("blocks", "block_threads"))
            its = (each for name, each in self._named_launches if name == kernel.name)
            launch = next((each for each in its if (math.prod(each.grid), math.prod(each.block)) == shape), None)
            if launch and (module := launch.module()):
                yield kernel, launch, module

    def _never_synchronises(self, trace: Evidence) -> bool:
        """Known only if every kernel lies in a module that was disassembled anyway."""
        seen = {name for name, _ in self._named_launches}
        if not seen or any(kernel.name not in seen for kernel in trace.subjects("kernel")):
            return False
        listings = (self._listings.get(launch.module() or b"") for _, launch in self._named_launches)
        return all(listing and not listing.result().may_synchronise for listing in listings)

    def keep(self, run: Run) -> None:
        from diagnose.probes.tools.nvdisasm.profile import profile_of  # numpy would delay the first run.

        record: dict[str, Any] = {"kernels": {}}
        trace, deadline = read_trace(run, from_summary=True) or Evidence(), time.monotonic() + _LIMIT_S
        try:
            for kernel, launch, module in self._typical_launches(trace):
                if time.monotonic() < deadline:
                    facts = trace.values[kernel]
                    timed = {"function": facts["kernel.name"], "launch_s": facts["kernel.grid_launch_s"]}
                    record["kernels"][kernel.name] = profile_of(launch, module, self._listing(module).result()) | timed
            record["never_synchronises"] = self._never_synchronises(trace)
        except (ProbeFailed, OSError) as error:
            record["problem"] = str(error)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            # A new architecture may have forms that are not known here, and the rest of the diagnosis stands.
            record["problem"] = f"the machine code could not be followed ({type(error).__name__})"
        if any(record.values()):
            with contextlib.suppress(OSError):
                write_json(run.folder / CODE_FILE, record)
