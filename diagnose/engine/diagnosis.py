"""Applies every rule to the evidence, and reaches a verdict."""

from __future__ import annotations

from collections.abc import Sequence

from diagnose.engine.coverage import why_not_checked
from diagnose.engine.findings import finding_from, outcomes_of
from diagnose.engine.ranking import rank
from diagnose.engine.result import Diagnosis, Dismissal, Finding
from diagnose.engine.rule import STATUSES, Rule
from diagnose.engine.rulebook import Rulebook
from diagnose.engine.scoring import judge
from diagnose.probes.model.evidence import RUN, Evidence, Subject


def _apply(rule: Rule, views: Sequence[Evidence]) -> tuple[Finding, Evidence] | str:
    """The rule's best finding and the view that gave it, or else ruled_out or not_checked."""
    found: list[tuple[Finding, Evidence, Subject]] = []
    ruled_out = False
    for evidence in views:
        subjects = evidence.subjects(rule.for_each) or [RUN]
        judgements = [judge(rule, evidence.about(subject)) for subject in subjects]
        ruled_out |= all(judgement.outcome == "ruled_out" for judgement in judgements)
        found += [
            (finding_from(rule, judgement, evidence, subject), evidence, subject)
            for subject, judgement in zip(subjects, judgements, strict=True)
            if judgement.outcome in STATUSES
        ]
    if not found:
        return "ruled_out" if ruled_out else "not_checked"
    best, view, subject = max(found, key=lambda entry: (STATUSES.index(entry[0].status), entry[0].cost_s or 0))
    alike = [(other, name) for other, evidence, name in found if evidence is view and name != subject]
    best.also = [name.name for other, name in alike if other.status == best.status]
    if rule.for_each == "kernel" and best.cost_s is not None:
        best.cost_s += sum(other.cost_s or 0 for other, _ in alike if other.status == best.status)
    return best, view


def _is_a_node_check(evidence: Evidence) -> bool:
    """Unlike the short check within a program's case, it has ranks."""
    return bool(evidence.get("ranks.count")) and evidence.get("node.complete") is not None


def _verdict(findings: list[Finding], views: Sequence[Evidence]) -> tuple[str, str, str | None]:
    """The verdict, its sentence, and the next step."""
    if findings and findings[0].at_least("likely"):
        return "found", findings[0].title, None
    evidence = views[0]
    command = evidence.get("program.command") or f"./{evidence.get('program.name') or 'your-program'}"
    further = evidence.get("run.further_command")
    doubts = [finding for finding in findings if finding.affects != "measurement"]
    if doubts:
        step = doubts[0].settle or further or f"diagnose {command}"
        return "inconclusive", "The evidence points to a cause, but does not settle it.", step
    if lost := evidence.get("ranks.lost"):
        return "inconclusive", f"No fault found in the ranks that reported, but {lost}.", None
    if _is_a_node_check(evidence):
        if evidence.get("node.complete"):
            return "healthy", "Every GPU computes correctly, and none is slow.", None
        reason = evidence.get("node.trouble") or "not every GPU could be measured"
        return "inconclusive", f"No fault found, but {reason}.", None
    if evidence.get("um.in_use") and not any(view.get("um.traced") for view in views):
        step = f"nsys profile --cuda-um-gpu-page-faults=true {command}"
        return "inconclusive", "No fault found, but it uses managed memory and the trace has no migrations.", step
    if any(view.get("trace.complete") for view in views) and not evidence.get("run.cut_short"):
        return "healthy", "No fault found in a trace of the whole run.", None
    live = evidence.get("run.cut_short") is not None
    step = further or ("diagnose doctor" if live else f"diagnose {command}")
    return "inconclusive", "No fault found, but this evidence could not have shown every timing fault.", step


def diagnose(views: Sequence[Evidence], rules: Rulebook) -> Diagnosis:
    """Each view is one recording of the same program, with what else is known of it. Their facts never mix."""
    outcomes = {rule_id: _apply(rule, views) for rule_id, rule in rules.items()}
    found = {rule_id: outcome for rule_id, outcome in outcomes.items() if not isinstance(outcome, str)}
    findings = rank([finding for finding, _ in found.values()], rules)
    for finding in findings:
        if rules[finding.id].symptom and not finding.explained_by:
            causes = [rule.id for rule in rules.values() if finding.id in rule.explains]
            remaining = [cause for cause in causes if outcomes[cause] != "ruled_out"]
            finding.candidates = sorted(remaining, key=lambda cause: cause not in found)
    main = found[findings[0].id][1] if findings else views[0]
    verdict, summary, next_step = _verdict(findings, [main, *views])
    kernels, gpus, ranks = ([main.values[each] for each in main.subjects(kind)] for kind in ("kernel", "gpu", "rank"))
    facts = dict(sorted((main.values[RUN] | (gpus[0] if gpus else {})).items()))
    notes = list(dict.fromkeys(note for view in views for note in view.notes))
    if len(views) > 1:
        shown = main.source_of("trace.tracer")
        notes.append(f"{len(views)} recordings of this program were judged apart; the figures above are from {shown}.")
    diagnosis = Diagnosis(
        verdict=verdict,
        summary=summary,
        next_step=next_step,
        findings=findings,
        ruled_out=[Dismissal(r.id, r.title, r.family) for r in rules.values() if outcomes[r.id] == "ruled_out"],
        not_checked=[
            Dismissal(rule.id, rule.title, rule.family, why_not_checked(rule, main))
            for rule in rules.values()
            if outcomes[rule.id] == "not_checked"
        ],
        facts=facts,
        kernels=kernels,
        gpus=gpus,
        ranks=ranks,
        experiments=[outcome for rule in rules.values() for outcome in outcomes_of(rule, facts)],
        notes=notes,
        evidence=main,
        warnings=list(dict.fromkeys(warning for view in views for warning in view.warnings)),
    )
    if _is_a_node_check(main):
        diagnosis.keep_to("machine")
    return diagnosis
