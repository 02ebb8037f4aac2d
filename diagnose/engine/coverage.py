"""Says why a cause could not be checked."""

from __future__ import annotations

from diagnose.engine.rule import Rule
from diagnose.probes.model.catalog import fact_named
from diagnose.probes.model.catalog.checkers import SANITIZER_TOOLS
from diagnose.probes.model.evidence import BASELINE, Evidence

_PART_OF = {"um": "nsys", **dict.fromkeys(SANITIZER_TOOLS, "sanitizer")}
_NEEDS = {
    "program": "needs a run of the program",
    "timing": "needs runs with and without nsys",
    "nsys": "needs an nsys trace of the whole run",
    "sanitizer": "needs a whole run under compute-sanitizer",
    "valgrind": "needs a whole run under valgrind",
    "ncu": "needs kernel counters, from ncu --set full",
    "gpu": "needs the GPU's state under load",
    "binary": "needs the program's binary, and cuobjdump",
    "stacks": "needs samples of the host's stacks",
    "experiments": "needs an experiment on the program",
    "ranks": "needs a run on several ranks",
    "node": "needs `diagnose node`",
    "job": "needs the job's log",
    "question": "needs a description of the problem",
    "processes": "needs a run of a second or more",
}


def why_not_checked(rule: Rule, evidence: Evidence) -> str:
    """The gap in the first probe that the rule's coverage depends on and that is not whole."""
    expressions = [rule.covered] if rule.covered else [rule.requires, *(sign.when for sign in rule.signs)]
    names = [name.removeprefix(BASELINE) for expression in expressions if expression for name in expression.facts]
    if rule.family == "cluster":
        if not evidence.get("ranks.count"):
            return "needs a job's log, or a run on several ranks"
        from_ranks = bool(names) and all(fact_named(name).probe in ("ranks", "node") for name in names)
        return "the ranks' records do not settle it" if from_ranks else "needs a job's log or a benchmark"
    # What the evidence affirms cannot be what is lacking.
    lacking = [name for name in names if evidence.get(name) in (None, False)] or names
    probes = list(dict.fromkeys(fact_named(name).probe for name in lacking))
    tried = [each.intervention for each in rule.experiments if "experiments" in probes]
    for probe in (*probes[:1], *tried, *probes[1:]):
        for owner in (probe, _PART_OF.get(probe), "all"):
            if gap := next((gap for gap in evidence.gaps if gap.probe == owner), None):
                return gap.reason
    if evidence.get("run.cut_short"):
        return "the runs were stopped before the program's end"
    if lacking[:1] == ["output.kernel_time_s"] and evidence.get("run.failed") is not None:
        return "the program prints no time for its GPU work"
    if evidence.get("trace.complete") and probes[:1] == ["nsys"]:
        return "the trace neither shows it nor rules it out"
    return _NEEDS[_PART_OF.get(probes[0], probes[0])] if probes else "needs more evidence"
