"""Every fact, declared once with its type, subject and meaning."""

from diagnose.probes.model.catalog import (
    benchmarks,
    breakdown,
    checkers,
    claims,
    cluster,
    experiments,
    kernel_counters,
    machine,
    node,
    program,
    ranks,
    trace,
)
from diagnose.probes.model.catalog.declare import Fact

FACTS: dict[str, Fact] = {
    fact.name: fact
    for module in (
        *(program, trace, breakdown, kernel_counters, checkers, machine),
        *(cluster, ranks, node, benchmarks, experiments, claims),
    )
    for fact in module.DECLARED
}


def fact_named(name: str) -> Fact:
    """Raises KeyError. Any name under `said.` is a claim, since a site's vocabulary can add to them."""
    if name in FACTS or not name.startswith(claims.SAID):
        return FACTS[name]
    return Fact(name, float if name.startswith(claims.SIMILARITY) else bool, "a claim", "question", "run", False)


__all__ = ["FACTS", "Fact", "fact_named"]
