"""`diagnose compare`, and `--against` on a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from diagnose.case.folder import is_case
from diagnose.collect.options import Options
from diagnose.engine.comparing.speed import plain_times, wants_more_runs
from diagnose.engine.result import Diagnosis
from diagnose.engine.rulebook import Rulebook, load_rules
from diagnose.engine.verdicts.comparison import Comparison, compare_sides, follow_up
from diagnose.inputs.reading import read_paths
from diagnose.inputs.route import diagnose_inputs
from diagnose.probes.analysis.outputs import OutputChange, output_change
from diagnose.probes.process.runs import load_runs
from diagnose.probes.registry import probes_by_name
from diagnose.redaction.masking import masked


def _side(path: Path, rules: Rulebook) -> Diagnosis:
    side = diagnose_inputs(read_paths([path]), rules)
    several = f"{path} holds several programs; {side.inputs[0]} was compared"
    return side.with_remarks(warnings=[several]) if side.others else side


def _outputs(*paths: Path) -> OutputChange:
    return output_change(*map(load_runs, paths)) if all(map(is_case, paths)) else OutputChange()


def compare(good: Path, bad: Path, rules: Rulebook | None = None) -> Comparison:
    rules = rules or load_rules()
    return masked(compare_sides(_side(good, rules), _side(bad, rules), rules, _outputs(good, bad)))


@dataclass(frozen=True)
class EarlierCase:
    path: Path
    diagnosis: Diagnosis
    rules: Rulebook

    @classmethod
    def read(cls, path: Path, rules: Rulebook) -> "EarlierCase":
        return cls(path, _side(path, rules), rules)

    def fitted(self, options: Options, max_slowdown: float | None = None) -> Options:
        """So that the new run looks for what the earlier one found, and is repeated until the times are clear."""
        earlier = self.diagnosis
        bugs = (self.rules[each.id] for each in earlier.findings if each.affects == "results")
        to_rule_out = frozenset(name.partition(".")[0] for rule in bugs if rule.covered for name in rule.covered.facts)
        times = plain_times(earlier.evidence)
        wants_more: Callable[[Sequence[float]], bool] = partial(wants_more_runs, times, max_slowdown)
        return replace(
            options,
            rechecks=to_rule_out & probes_by_name()["checkers"],
            wants_more_runs=wants_more if times and not options.runs else None,
        )

    def followed_by(self, later: Diagnosis) -> Comparison:
        output = _outputs(self.path, Path(later.case)) if later.case else OutputChange()
        return masked(follow_up(self.diagnosis, later, self.rules, output))
