"""Runs the program under each of compute-sanitizer's tools."""

from pathlib import Path

from diagnose.probes.base.checker import Checker, Pace, TimeSlice
from diagnose.probes.model.evidence import Evidence
from diagnose.probes.process.launch import Launch
from diagnose.probes.process.locate import IN_THE_TOOLKIT, Tool
from diagnose.probes.process.runs import Run
from diagnose.probes.reading.files import read_lines

_LOG_FILE = "sanitizer.log"


def _lacks_shared_memory(known: Evidence) -> bool:
    """A long trace lists only its costliest kernels."""
    kernels = [known.values[kernel] for kernel in known.subjects("kernel")]
    launches = sum(int(facts.get("kernel.launches", 0)) for facts in kernels if facts.get("kernel.shared_bytes") == 0)
    return bool(known.get("trace.complete")) and launches == known.get("trace.launches")


class _Sanitizer(Checker):
    name, aliases = "sanitizer", ("compute-sanitizer", *Checker.aliases)
    needs, gives, how_to_get = "compute-sanitizer", "device memory errors and races", IN_THE_TOOLKIT
    needs_a_gpu = True
    # Most bugs show in the first launches, so these are short. The paces are slow ones from fixtures/recordings.
    # The clock stops a slice, since --launch-count does not: the program goes on unchecked, and would pass for clean.
    # Unlike ncu's, this tool's --kill acts only on a communication error.
    slices = (
        TimeSlice("memcheck", least_s=10, plain_runs=5, brief_s=3.5, pace=Pace(1.0, 1.2, 30)),
        TimeSlice("racecheck", least_s=8, plain_runs=3, brief_s=2.5, pace=Pace(1.3, 1.2, 400)),
        TimeSlice("initcheck", least_s=8, plain_runs=3, brief_s=2.5, pace=Pace(1.0, 1.2, 40)),
        TimeSlice("synccheck", least_s=5, plain_runs=2, brief_s=2.0, pace=Pace(0.6, 1.2, 10)),
    )

    def reason_to_skip(self, probe: str, known: Evidence, was_named: bool) -> str | None:
        if known.get("trace.attached") and known.get("trace.launch_calls") == known.get("trace.launches") == 0:
            return "the program launches no kernels"
        if probe != "memcheck" and known.get("trace.only_library_kernels") and not was_named:
            return "every kernel is a library's, so only memcheck was run"
        if probe == "racecheck" and _lacks_shared_memory(known) and not was_named:
            return "no kernel uses shared memory, and racecheck sees no other"
        # The asynchronous barriers, which the code's listing does not tell, lie in shared memory.
        if probe == "synccheck" and known.get("code.never_synchronises") and _lacks_shared_memory(known):
            return None if was_named else "no kernel has a barrier or a warp intrinsic for synccheck to check"
        return None

    def launch(self, tool: Tool, probe: str, folder: Path) -> Launch:
        log = str(folder / _LOG_FILE).replace("%", "%%")
        options = ["--tool", probe, "--target-processes", "all", "--print-limit", "20", "--log-file", log]
        if probe == "racecheck":
            # Unlike the others, it reports nothing while a loop never waits for its kernels.
            options += ["--force-synchronization-limit", "2"]
        # A caching allocator hands out pieces of one big block, inside which no overrun can be seen.
        environment = {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"} if probe == "memcheck" else {}
        return Launch("checker", probe, inside=[tool.path, *options], environment=environment)

    def read_log(self, run: Run, ended_as_usual: bool) -> Evidence | None:
        from diagnose.probes.tools.sanitizer.log import read

        log = run.folder / _LOG_FILE
        return read(read_lines(log), run.source(_LOG_FILE), run.tool, ended_as_usual) if log.is_file() else None


COLLECTOR = _Sanitizer()
