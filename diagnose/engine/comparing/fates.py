"""What became of each earlier finding in a later run."""

from dataclasses import dataclass
from typing import Literal

from diagnose.engine.result import Diagnosis, Finding
from diagnose.engine.rule import Rule
from diagnose.engine.rulebook import Rulebook
from diagnose.probes.model.catalog import fact_named
from diagnose.probes.model.evidence import Evidence

_SMALLER_SHARE = 0.7
_UNSEEN = "the new run does not show it either way"


@dataclass(frozen=True)
class Fate:
    id: str
    state: Literal["gone", "smaller", "unchanged"]
    # What its fix was to save, and what it cost then and now.
    predicted_gain_s: tuple[float, float] | None
    good_cost_s: float | None
    bad_cost_s: float | None = None
    # Why the later run could not show it. It then counts as unchanged.
    not_checked: str | None = None


def _probes_behind(finding: Finding, rule: Rule, diagnosis: Diagnosis) -> set[str]:
    """Those whose facts speak for it. An experiment only confirms what another probe has shown."""
    evidence = diagnosis.evidence
    views = [evidence.about(subject) for subject in evidence.subjects(rule.for_each)] or [diagnosis.facts]
    signs = [(sign, facts) for sign in rule.signs for facts in views if sign.weight > 0 and sign.when.holds(facts)]
    strongest = max(signs, key=lambda entry: entry[0].weight, default=None)
    names = [name for name in strongest[0].when.facts if name in strongest[1]] if strongest else []
    return {fact_named(name).probe for name in names} - {"experiments"}


def _probes_in(evidence: Evidence) -> set[str]:
    return {fact_named(name).probe for facts in evidence.values.values() for name in facts}


def _fate(before: Finding, good: Diagnosis, bad: Diagnosis, rules: Rulebook, stretch: float) -> Fate:
    cost_s = before.cost_s and before.cost_s * stretch
    gain_s = before.gain_s and (before.gain_s[0] * stretch, before.gain_s[1] * stretch)
    if now := next((each for each in (*bad.findings, *bad.headroom) if each.id == before.id), None):
        is_smaller = cost_s and now.cost_s is not None and now.cost_s <= _SMALLER_SHARE * cost_s
        return Fate(before.id, "smaller" if is_smaller else "unchanged", gain_s, cost_s, now.cost_s)
    if before.affects != "results" and bad.facts.get("run.failed") and not good.facts.get("run.failed"):
        return Fate(before.id, "unchanged", gain_s, cost_s, not_checked="the new run failed")
    open_entry = next((entry for entry in bad.not_checked if entry.id == before.id), None)
    probes = _probes_behind(before, rules[before.id], good)
    # A wrong result may come late, so only a look at the whole run clears it.
    has_looked = before.affects != "results" and probes and probes <= _probes_in(bad.evidence)
    if has_looked or any(entry.id == before.id for entry in bad.ruled_out):
        return Fate(before.id, "gone", gain_s, cost_s)
    return Fate(before.id, "unchanged", gain_s, cost_s, not_checked=(open_entry and open_entry.reason) or _UNSEEN)


def fates(good: Diagnosis, bad: Diagnosis, rules: Rulebook, stretch: float) -> list[Fate]:
    """Costs are those of a run as long as the later one."""
    return [_fate(finding, good, bad, rules, stretch) for finding in good.findings]
