"""The one result type, which every report is rendered from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

from diagnose.engine.rule import STATUSES
from diagnose.probes.model.evidence import Evidence, Value

SCHEMA = 1
LIKENESS = "it resembles other reports of this, by the words "


@dataclass(frozen=True)
class Statement:
    """One sign, in words. A negative weight speaks against the cause."""

    says: str
    weight: float
    source: str | None

    @property
    def by_likeness(self) -> bool:
        return self.says.startswith(LIKENESS)


@dataclass(frozen=True)
class Gain:
    """Seconds of each run that a remedy saved when it was tried, with the interval."""

    gain_s: float
    low_s: float
    high_s: float


@dataclass(frozen=True)
class Outcome:
    """What one experiment says of one cause: it confirms, refutes or is inconclusive."""

    cause: str
    intervention: str
    does: str
    outcome: str
    setting: str | None
    measured: str | None
    ratio: float | None
    low_ratio: float | None
    high_ratio: float | None
    confidence_share: float | None


@dataclass(frozen=True)
class Advice:
    effort: str
    do: str
    run: str | None
    code: str | None
    measured: Gain | None = None


@dataclass(frozen=True)
class Excerpt:
    """The source at a finding's line."""

    line: int
    text: str
    before: list[str]
    after: list[str]
    # The file changed after the program was built or started.
    edited: bool


@dataclass(frozen=True)
class Finding:
    id: str
    title: str
    family: str
    status: str
    score: float
    who: str
    affects: str
    where: dict[str, Value | list[str]]
    cost_s: float | None
    evidence: list[Statement]
    remedies: list[Advice]
    # The cost for each step, if the steps are what pays it.
    step_cost_s: float | None = None
    # The one command that would decide a possible finding.
    settle: str | None = None
    # Other subjects that show the same.
    also: list[str] = field(default_factory=list)
    explained_by: list[str] = field(default_factory=list)
    # For a symptom with no known cause: the causes that remain.
    candidates: list[str] = field(default_factory=list)
    experiments: list[Outcome] = field(default_factory=list)
    excerpt: Excerpt | None = None
    # The least and the most that the fix would save in this run.
    gain_s: tuple[float, float] | None = None
    # The author may well have wanted it so.
    is_a_fair_choice: bool = False

    def at_least(self, status: str) -> bool:
        return STATUSES.index(self.status) >= STATUSES.index(status)


@dataclass(frozen=True)
class Dismissal:
    """A cause that was ruled out, or was not checked."""

    id: str
    title: str
    family: str
    reason: str | None = None


@dataclass(frozen=True)
class Verdict:
    """Made in `engine/verdicts`, and nowhere else."""

    # found, healthy or inconclusive
    word: str
    summary: str
    next_step: str | None = None
    # Where all else is sound: the kernels that stand between the run and `healthy`, the costliest first.
    unjudged_kernels: tuple[str, ...] = ()
    # The run was stopped, and kept the GPU busy until then.
    busy_until_stopped: bool = False


def as_data(item: Any) -> Any:
    """For JSON. `dataclasses.asdict` copies deeply, which a batch of thousands would feel."""
    if isinstance(item, Diagnosis):
        return item.as_dict()
    if isinstance(item, list | tuple):
        return list(map(as_data, item))
    if is_dataclass(item):
        item = vars(item)
    return {name: as_data(value) for name, value in item.items()} if isinstance(item, dict) else item


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    conclusion: Verdict
    findings: list[Finding]
    # Smaller opportunities. They change neither the verdict nor the exit status.
    headroom: list[Finding] = field(default_factory=list)
    ruled_out: list[Dismissal]
    not_checked: list[Dismissal]
    facts: dict[str, Value]
    kernels: list[dict[str, Value]]
    gpus: list[dict[str, Value]]
    ranks: list[dict[str, Value]]
    nodes: list[dict[str, Value]]
    steps: list[dict[str, Value]]
    sites: list[dict[str, Value]]
    experiments: list[Outcome]
    notes: list[str]
    warnings: list[str]
    inputs: list[str] = field(default_factory=list)
    # Other programs among the inputs, each diagnosed on its own.
    others: list[Diagnosis] = field(default_factory=list)
    # The folder that this command saved its runs in.
    case: str | None = None
    # What the figures come from. Reports plot it; the JSON leaves it out.
    evidence: Evidence = field(repr=False, compare=False)

    @property
    def verdict(self) -> str:
        return self.conclusion.word

    @property
    def summary(self) -> str:
        return self.conclusion.summary

    @property
    def next_step(self) -> str | None:
        return self.conclusion.next_step

    @property
    def unjudged_kernels(self) -> list[str]:
        return list(self.conclusion.unjudged_kernels)

    def reaches(self, status: str) -> bool:
        return any(finding.at_least(status) for each in (self, *self.others) for finding in each.findings)

    def with_remarks(self: Result, notes: Sequence[str] = (), warnings: Sequence[str] = ()) -> Result:
        notes, warnings = [*self.notes, *notes], [*self.warnings, *warnings]
        return replace(self, notes=list(dict.fromkeys(notes)), warnings=list(dict.fromkeys(warnings)))

    def as_dict(self) -> dict[str, Any]:
        """What --json prints."""
        listed = [each.name for each in fields(Diagnosis) if each.name not in ("conclusion", "case", "evidence")]
        names = ["verdict", "summary", "next_step", *listed, "unjudged_kernels", *(["case"] if self.case else [])]
        return {"schema": SCHEMA} | {name: as_data(getattr(self, name)) for name in names}


Result = TypeVar("Result", bound=Diagnosis)
