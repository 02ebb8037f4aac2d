"""A collector that runs the program under a tool that looks for bugs. The planner gives it slices of the budget."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from diagnose.probes.base.collector import CaseRuns, Collector
from diagnose.probes.model.evidence import Evidence, Gap
from diagnose.probes.model.units import seconds
from diagnose.probes.process.helper_tools import last_line
from diagnose.probes.process.launch import Launch
from diagnose.probes.process.locate import Tool
from diagnose.probes.process.runs import Run
from diagnose.probes.symbols.matching import join

_STEPS_SEEN = 3
# With less work than this, a program gets the chance to end, which alone rules a bug out.
_BRIEF_WORK_S = 0.5


class Pace(NamedTuple):
    """How slowly a program goes under the tool."""

    # The tool's own start, with time to write a first report.
    own_start_s: float
    # Over a plain run: the time to the first kernel, and that of a step.
    start_ratio: float
    step_ratio: float


class TimeSlice(NamedTuple):
    """One run under the tool. Its facts.py declares the fact PROBE.complete."""

    probe: str
    # It lasts the longer of these two.
    least_s: float
    plain_runs: float
    # With nothing pointing to a bug, it shrinks as far as this to keep the wait short.
    brief_s: float
    pace: Pace | None = None

    def few_steps_s(self, known: Evidence) -> float | None:
        """About when a few whole steps have been checked. None if the program has no steps worth cutting short."""
        count, step_s, working_s = (known.get(name) or 0 for name in ("step.count", "step.mean_s", "time.working_s"))
        if not self.pace or count <= _STEPS_SEEN or working_s < _BRIEF_WORK_S:
            return None
        # What is no step may come before the first. Only its kernels are slowed as much as a step is.
        other_s = max(0.0, working_s - count * step_s)
        in_steps_s = count * step_s * (known.get("step.kernels_share") or 0)
        other_kernels_s = min(other_s, max(0.0, (known.get("time.kernels_s") or 0) - in_steps_s))
        start_s = self.pace.start_ratio * ((known.get("time.startup_s") or 0) + other_s - other_kernels_s)
        return float(self.pace.own_start_s + start_s + self.pace.step_ratio * (_STEPS_SEEN * step_s + other_kernels_s))


class Checker(Collector, ABC):
    aliases: Sequence[str] = ("checkers",)
    requires_executable = True
    needs_a_gpu = False
    slices: Sequence[TimeSlice]

    @property
    def probes(self) -> Sequence[str]:
        return [each.probe for each in self.slices]

    @abstractmethod
    def launch(self, tool: Tool, probe: str, folder: Path) -> Launch:
        """The tool writes its log into the run's folder."""

    @abstractmethod
    def read_log(self, run: Run, ended_as_usual: bool) -> Evidence | None:
        """None if it left none."""

    def reason_to_skip(self, probe: str, known: Evidence, was_named: bool) -> str | None:
        return None

    def add_evidence(self, runs: CaseRuns, evidence: Evidence) -> None:
        first = runs.undisturbed[0]
        for run in runs.under(*self.probes):
            ended_as_usual = run.ending == ("exited with status 0" if first.cut_short else first.ending)
            join(evidence, self._within_its_coverage(run, ended_as_usual))

    def _within_its_coverage(self, run: Run, ended_as_usual: bool) -> Evidence:
        probe, found = str(run.tool), self.read_log(run, ended_as_usual)
        evidence = found or Evidence()
        if run.cut_short:
            reason = f"{probe} saw only part of the run, in its {seconds(run.wall_s)}"
        elif found is None or (not ended_as_usual and not found.gaps):
            said = f": {last_line(run.output('stderr'))}" if found is None else ""
            reason = f"under {probe} the program {run.ending}, which is no finding{said}"
        else:
            return evidence
        evidence.add(run.source(), {f"{probe}.complete": False})
        evidence.gaps.insert(0, Gap(probe, reason))
        return evidence
