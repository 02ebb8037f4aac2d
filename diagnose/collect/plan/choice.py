"""Picks the next follow-up, or none, by how much each could change the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from diagnose.collect.plan.follow_up import FollowUp
from diagnose.engine.result import Diagnosis, Finding
from diagnose.engine.rule import Rule
from diagnose.engine.rulebook import Rulebook
from diagnose.probes.model.catalog.experiments import INTERVENTIONS
from diagnose.probes.model.evidence import RUN, Evidence

# Against 1 for settling a finding that is sure to be the answer.
_DETAIL_WORTH = 0.5
_CANDIDATE_WORTH = 0.25
# Of a finding that another one explains.
_SYMPTOM_FACTOR = 0.2
# Lighter signs only describe.
_LEAST_WEIGHT = 0.2
_TO_SETTLE = "confirm or refute"


@dataclass(frozen=True)
class TimeLeft:
    """With the checkers' time already set aside."""

    budget_s: float
    # Of the wait that is bearable while nothing points to a fault.
    patience_s: float
    # The checkers' time, which only what decides the verdict may use.
    reserve_s: float = 0.0


@dataclass(frozen=True)
class Benefit:
    """A worth of 0 is a hunch: the follow-up could show a cause to which nothing points so far."""

    worth: float
    why: str
    # The verdict hangs on it, so it comes before repeats and checkers.
    is_decisive: bool = False


def looks_sound(diagnosis: Diagnosis) -> bool:
    """Healthy, or so but for kernels whose counters are lacking, or for the rest of a long run."""
    return diagnosis.verdict == "healthy" or bool(diagnosis.unjudged_kernels) or diagnosis.conclusion.busy_until_stopped


def _listed(ids: list[str]) -> str:
    shown = ids if len(ids) <= 3 else [*ids[:2], f"{len(ids) - 2} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def _could_settle(rule: Rule, follow_up: FollowUp, known: Evidence) -> bool:
    if follow_up.name not in INTERVENTIONS:
        weighty = (sign for sign in rule.signs if abs(sign.weight) >= _LEAST_WEIGHT)
        return any(follow_up.gives.intersection(sign.when.facts) for sign in weighty)
    subjects = known.subjects(rule.for_each) or [RUN]
    return any(
        experiment.intervention == follow_up.name and experiment.applies(known.about(subject))
        for experiment in rule.experiments
        for subject in subjects
    )


def _for_finding(finding: Finding, rule: Rule, follow_up: FollowUp, known: Evidence) -> tuple[float, str] | None:
    if _could_settle(rule, follow_up, known):
        if finding.status != "confirmed":
            return finding.score, _TO_SETTLE
        if any(remedy.tried == follow_up.name for remedy in rule.remedies):
            return _DETAIL_WORTH, "measure a remedy for"
    unnamed = (place for key, place in rule.where.items() if key not in finding.where)
    wanted = {fact for place in unnamed for fact in place.facts}
    wanted |= {"site.part"} if "host" in rule.parts and "function" not in finding.where else set()
    if finding.status != "confirmed" and wanted & follow_up.gives:
        return _DETAIL_WORTH * finding.score, "name the code behind"
    return None


def _reasons(
    follow_up: FollowUp, diagnosis: Diagnosis, rules: Rulebook, known: Evidence
) -> Iterator[tuple[float, str, str]]:
    """(worth, purpose, cause) for each rule that needs what the follow-up gives."""
    findings = {finding.id: finding for finding in diagnosis.findings}
    proved = {finding.id for finding in diagnosis.findings if finding.status == "confirmed"}
    for finding in diagnosis.findings:
        is_open = proved.isdisjoint(finding.explained_by)
        if is_open and (found := _for_finding(finding, rules[finding.id], follow_up, known)):
            yield found[0] * (_SYMPTOM_FACTOR if finding.explained_by else 1), found[1], finding.id
    for cause in (entry.id for entry in diagnosis.not_checked if _could_settle(rules[entry.id], follow_up, known)):
        symptoms = [
            symptom
            for symptom in map(findings.get, rules[cause].explains)
            if symptom and rules[symptom.id].symptom and not proved.intersection(symptom.explained_by)
        ]
        if symptoms:
            yield _CANDIDATE_WORTH * symptoms[0].score, f"see whether {symptoms[0].id} comes from", cause
        else:
            yield 0.0, "look for", cause


def _benefit_of(follow_up: FollowUp, diagnosis: Diagnosis, rules: Rulebook, known: Evidence) -> Benefit | None:
    """None if no outcome of the follow-up would change the answer."""
    reasons = list(_reasons(follow_up, diagnosis, rules, known))
    worth = sum(reason[0] for reason in reasons)
    settles = follow_up.name in INTERVENTIONS and any(purpose == _TO_SETTLE for _, purpose, _ in reasons)
    is_decisive = (follow_up.is_essential or settles) and diagnosis.verdict != "found"
    if not worth and follow_up.always:
        return Benefit(0.0, follow_up.always, is_decisive)
    if not reasons:
        return None
    _, purpose, _ = max(reasons)
    causes = [cause for _, other, cause in reasons if other == purpose]
    return Benefit(worth, f"to {purpose} {_listed(causes)}", is_decisive)


def _priority(follow_up: FollowUp, benefit: Benefit, diagnosis: Diagnosis, left: TimeLeft) -> tuple[int, float] | None:
    """What decides the verdict; suspicions, by worth for the time; the silent faults; hunches; then the checkers."""
    if benefit.is_decisive and follow_up.is_essential:
        return 5, -follow_up.cost_s
    if benefit.is_decisive:
        fits = follow_up.cost_s <= left.budget_s + left.reserve_s
        return (4, benefit.worth / max(follow_up.cost_s, 0.1)) if fits else None
    if not follow_up.is_checker and follow_up.cost_s > left.budget_s:
        return None
    if benefit.worth:
        return 3, benefit.worth / max(follow_up.cost_s, 0.1)
    if follow_up.needs_suspicion:
        return None
    if follow_up.always:
        return (0, 0.0) if follow_up.is_checker else (2, -follow_up.cost_s)
    is_answered = diagnosis.verdict == "found" or (looks_sound(diagnosis) and not follow_up.has_a_lead)
    if is_answered and left.patience_s < float("inf"):
        return None
    puzzled = diagnosis.verdict == "inconclusive" and not diagnosis.facts.get("trace.launches")
    return (1, -follow_up.cost_s) if puzzled or follow_up.cost_s <= left.patience_s else None


def choose(
    follow_ups: Sequence[FollowUp], diagnosis: Diagnosis, rules: Rulebook, known: Evidence, left: TimeLeft
) -> tuple[FollowUp, Benefit] | None:
    ranked = []
    for follow_up in follow_ups:
        benefit = _benefit_of(follow_up, diagnosis, rules, known)
        if benefit and (priority := _priority(follow_up, benefit, diagnosis, left)):
            ranked.append((priority, follow_up, benefit))
    return max(ranked, key=lambda option: option[0])[1:] if ranked else None
