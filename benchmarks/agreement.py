"""Compares the built-in tracer with nsys, on the recordings of the same specimens.

python -m benchmarks.agreement
"""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache

from diagnose.analysis import analyze
from diagnose.engine.result import Diagnosis
from diagnose.engine.rulebook import load_rules
from fixtures.catalogue import Specimen, recorded_specimens

LONG_KERNEL_S, TOLERANCE_SHARE = 100e-6, 0.02
_rules = cache(load_rules)


@dataclass(frozen=True)
class Pair:
    """nsys's figure comes first."""

    specimen: Specimen
    launches: tuple[int, int]
    tops: tuple[str, str]
    # The tracer's median time over nsys's, for each long kernel.
    ratios: dict[str, float]

    @property
    def is_diagnosed(self) -> bool:
        return self.tops[1] in (self.specimen.causes or ["healthy"])


def _top(diagnosis: Diagnosis) -> str:
    return next((finding.id for finding in diagnosis.findings if finding.at_least("likely")), diagnosis.verdict)


def _ratios(theirs: Diagnosis, ours: Diagnosis) -> Iterator[tuple[str, float]]:
    medians = {kernel["kernel.name"]: float(kernel["kernel.median_s"]) for kernel in ours.kernels}
    for kernel in theirs.kernels:
        if (median_s := float(kernel["kernel.median_s"])) >= LONG_KERNEL_S:
            yield str(kernel["kernel.name"]), medians.get(kernel["kernel.name"], 0.0) / median_s


def compared(specimen: Specimen) -> Pair:
    cases = (specimen.recording, specimen.traced)
    theirs, ours = (analyze([case], _rules()) for case in cases)
    launches = (int(theirs.facts.get("trace.launches", 0)), int(ours.facts.get("trace.launches", 0)))
    return Pair(specimen, launches, (_top(theirs), _top(ours)), dict(_ratios(theirs, ours)))


def traced_specimens() -> list[Specimen]:
    return [specimen for specimen in recorded_specimens().values() if specimen.traced.is_dir()]


def main() -> None:
    with ProcessPoolExecutor() as pool:
        pairs = list(pool.map(compared, traced_specimens()))
    # A memory bug needs a checker, with either tracer.
    shown = [pair for pair in pairs if not pair.specimen.needs_a_checker]
    rows = {
        "Specimens with the same number of kernels": {
            f"{pair.specimen.name} {pair.launches}": len(set(pair.launches)) == 1 for pair in pairs
        },
        f"Kernels of {LONG_KERNEL_S * 1e6:g} us or more within {TOLERANCE_SHARE:.0%}": {
            f"{pair.specimen.name} {name} {ratio:.3f}": abs(ratio - 1) <= TOLERANCE_SHARE
            for pair in pairs
            for name, ratio in pair.ratios.items()
        },
        "The same top finding": {f"{pair.specimen.name} {pair.tops}": len(set(pair.tops)) == 1 for pair in shown},
        "Without nsys, a planted cause first or healthy": {pair.specimen.name: pair.is_diagnosed for pair in shown},
    }
    print("| What | Holds for |\n| --- | --- |")
    for what, results in rows.items():
        print(f"| {what} | {sum(results.values())}/{len(results)} |")
    for what, results in rows.items():
        for name in (name for name, holds in results.items() if not holds):
            print(f"miss ({what}): {name}")


if __name__ == "__main__":
    main()
