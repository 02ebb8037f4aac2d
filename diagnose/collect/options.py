"""What the user asked of a run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from diagnose.probes.model.errors import DiagnoseError
from diagnose.probes.registry import all_probes, collectors, probes_by_name

DEFAULT_BUDGET_S = 300.0
DEFAULT_CASE_LIMIT_MB = 200.0
# Five million events for each process.
_TRACE_LIMIT_MB = 250.0


def _named(arguments: Sequence[str]) -> set[str]:
    probes, known = set(), probes_by_name()
    for name in filter(None, (name.strip() for argument in arguments for name in argument.split(","))):
        if name not in known:
            from diagnose.language.expressions import suggestion

            choices = [*all_probes(), *(group for group, members in known.items() if len(members) > 1)]
            raise DiagnoseError(f"no probe '{name}' among {', '.join(choices)}{suggestion(name, list(known))}")
        probes |= known[name]
    return probes


def select_probes(only: Sequence[str], skip: Sequence[str]) -> frozenset[str]:
    chosen = _named(only) or set(all_probes())
    implied = [probe for each in collectors() if chosen.intersection(each.probes) for probe in each.implies]
    return frozenset(chosen.union(implied) - _named(skip))


@dataclass(frozen=True)
class Options:
    probes: frozenset[str] = field(default_factory=lambda: frozenset(all_probes()))
    budget_s: float | None = None
    runs: int | None = None
    once: bool = False
    stop_after_s: float | None = None
    prepare: str | None = None
    yes: bool = False
    output: Path | None = None
    case_limit_mb: float = DEFAULT_CASE_LIMIT_MB
    resume: Path | None = None
    # The user named the probes or resumed a case, and so wants them whatever the first runs show.
    thorough: bool = False
    # The checkers that must see the whole run, to clear a bug that an earlier case has.
    rechecks: frozenset[str] = frozenset()
    keep_nsys_rep: bool = False
    # Given the plain runs' times so far: whether another would help a comparison with an earlier case.
    wants_more_runs: Callable[[Sequence[float]], bool] | None = None
    # A caller in Python may still need its own standard input.
    passes_on_input: bool = True

    def __post_init__(self) -> None:
        numbers = {
            "--budget": self.budget_s,
            "--runs": self.runs,
            "--stop-after": self.stop_after_s,
            "--case-limit": self.case_limit_mb,
        }
        for flag, value in numbers.items():
            if value is not None and not 0 < value < math.inf:
                raise DiagnoseError(f"{flag} must be a number above 0")
        if self.resume and self.output:
            raise DiagnoseError("--resume adds to the case where it is, so it takes no --output")

    @property
    def total_s(self) -> float:
        """--once runs to the program's end, unless a budget is named."""
        return self.budget_s or (math.inf if self.once else DEFAULT_BUDGET_S)

    @property
    def one_run_s(self) -> float:
        """The limit for a run that has the whole budget to itself."""
        return min(self.total_s, self.stop_after_s or math.inf)

    @property
    def trace_limit_bytes(self) -> float:
        return 1e6 * max(_TRACE_LIMIT_MB, self.case_limit_mb)

    @property
    def skipped(self) -> list[str]:
        return [probe for probe in all_probes() if probe not in self.probes]

    @property
    def only_samples(self) -> bool:
        """Then one run is enough."""
        return self.probes <= {"gpu", "processes"}

    def as_words(self) -> list[str]:
        """The options that shape the evidence."""
        numbers = {"--budget": self.budget_s, "--runs": self.runs, "--stop-after": self.stop_after_s}
        valued = {flag: value and f"{value:g}" for flag, value in numbers.items()}
        valued |= {"--prepare": self.prepare, "--skip": ",".join(self.skipped)}
        words = [word for flag, value in valued.items() if value for word in (flag, str(value))]
        return words + ["--once"] * self.once + ["--yes"] * self.yes + ["--keep-nsys-rep"] * self.keep_nsys_rep
