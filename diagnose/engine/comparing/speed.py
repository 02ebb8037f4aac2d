"""Which of two runs is faster, by how much, and whether that is more than noise."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from diagnose.engine.comparing.differences import EDGE_PARTS, part_differences, working_s
from diagnose.engine.comparing.lengths import is_partial, stretch_for
from diagnose.engine.time_shares import time_shares
from diagnose.probes.analysis.ratios import ratio_interval
from diagnose.probes.model.evidence import RUN, Evidence

# The two sides' runs do not take turns, so the machine's own drift does not cancel out.
_DRIFT_SHARE = 0.02
_SURE = 0.995
# With one run a side, a difference within these may be noise: of kernels' time, of any other, and in any case.
_KERNELS_NOISE_SHARE, _HOST_NOISE_SHARE, _WORK_NOISE_S, _RUN_NOISE_S = 0.1, 0.35, 0.02, 0.25
_LEAST_RUNS, _MOST_RUNS = 4, 200

Basis = Literal["run", "work", "step", "kernels", "message"]


@dataclass(frozen=True)
class Speed:
    # What was timed: whole runs, the work between start-up and exit, one step, the kernels, or a benchmark's message.
    basis: Basis
    good_s: float
    bad_s: float
    # The ratio is beyond the noise if it exceeds this, or falls short of its inverse.
    noise_ratio: float
    runs: tuple[int, int] = (1, 1)
    # 95%, from repeated runs.
    interval: tuple[float, float] | None = None

    @property
    def ratio(self) -> float:
        return self.bad_s / self.good_s

    @property
    def is_slower(self) -> bool:
        return self.ratio > self.noise_ratio

    @property
    def is_faster(self) -> bool:
        return self.ratio < 1 / self.noise_ratio

    @property
    def bounds(self) -> tuple[float, float]:
        return self.interval or (self.ratio / self.noise_ratio, self.ratio * self.noise_ratio)

    def exceeds(self, percent: float) -> bool | None:
        """None if the noise leaves it open."""
        low, high = self.bounds
        if low > 1 + percent / 100 and self.is_slower:
            return True
        return False if high <= 1 + percent / 100 else None

    def runs_to_tell(self, percent: float) -> int | None:
        """On each side, for an interval as narrow as that."""
        if not self.interval or not percent:
            return None
        margin = math.log(self.interval[1] / self.ratio) / math.log1p(percent / 100)
        return min(_MOST_RUNS, math.ceil(2 * margin**2 / sum(1 / count for count in self.runs)))


def _margin(good: Sequence[float], bad: Sequence[float], confidence: float) -> float | None:
    interval = ratio_interval(bad, good, confidence)
    return math.exp(math.hypot(math.log(interval[1] / interval[0]) / 2, _DRIFT_SHARE)) if interval else None


def speed_of_runs(good: Sequence[float], bad: Sequence[float]) -> Speed:
    good_s, bad_s = statistics.geometric_mean(good), statistics.geometric_mean(bad)
    margin, noise_ratio = _margin(good, bad, 0.95), _margin(good, bad, _SURE)
    interval = (bad_s / good_s / margin, bad_s / good_s * margin) if margin else None
    noise_ratio = noise_ratio or 1 + max(_HOST_NOISE_SHARE, _RUN_NOISE_S / min(good_s, bad_s))
    return Speed("run", good_s, bad_s, noise_ratio, (len(good), len(bad)), interval)


def wants_more_runs(good: Sequence[float], percent: float | None, bad: Sequence[float]) -> bool:
    """Past twice the other side's number, more runs hardly narrow the interval."""
    if len(bad) >= min(_MOST_RUNS, max(_LEAST_RUNS, len(good) * (1 if percent is None else 2))):
        return False
    if not bad or not (speed := speed_of_runs(good, bad)).interval:
        return True
    return not (speed.is_faster or speed.is_slower) if percent is None else speed.exceeds(percent) is None


def plain_times(side: Evidence) -> list[float]:
    """Of whole runs."""
    if side.get("timing.by_progress") or not side.get("timing.plain_s"):
        return []
    return [row[1] for row in side.plots_of(RUN).get("timing.plain_s", ())] or [side.get("timing.plain_s")]


def _host_share(side: Evidence) -> float:
    return max(0.0, 1 - float(side.get("time.kernels_s") or 0) / (working_s(side) or math.inf))


def _noise_of_work(good: Evidence, bad: Evidence, length_s: Callable[[Evidence], float] = working_s) -> float:
    shorter = min(good, bad, key=length_s)
    host_share = _host_share(shorter)
    # Each tracer slows the host in its own way.
    host_noise = _HOST_NOISE_SHARE if good.get("trace.tracer") == bad.get("trace.tracer") else 1.0
    # A hiccup of the host may be what has made the other side the longer.
    hiccup_s = _WORK_NOISE_S / (10 if is_partial(shorter) else 1) * max(_host_share(good), _host_share(bad))
    of_the_host = max(host_share * host_noise, hiccup_s / (working_s(shorter) or math.inf))
    return 1 + (1 - host_share) * _KERNELS_NOISE_SHARE + of_the_host


def speed_of_work(good: Evidence, bad: Evidence) -> Speed | None:
    """Start-up and exit vary by more than many programs work."""
    if not all(time_shares(side.values[RUN]) and side.get("time.working_s") for side in (good, bad)):
        return None
    return Speed("work", working_s(good), working_s(bad), _noise_of_work(good, bad))


def are_the_same_test(good: Evidence, bad: Evidence) -> bool:
    return all(good.get(name) == bad.get(name) for name in ("net.test", "net.largest_bytes"))


def wall_times(good: Evidence, bad: Evidence) -> list[float | None]:
    """A run's time under nsys includes the profiler's start, so it cannot stand beside another's."""
    under_nsys = {side.get("trace.tracer") == "nsys" and not side.get("timing.plain_s") for side in (good, bad)}
    return [side.get("run.wall_s") if len(under_nsys) == 1 else None for side in (good, bad)]


def speed_of(good: Evidence, bad: Evidence) -> Speed | None:
    """By the best measure that both sides have. A run that failed is not a fast one."""
    if bool(good.get("run.failed")) != bool(bad.get("run.failed")) or not are_the_same_test(good, bad):
        return None
    if good.get("net.largest_s") and bad.get("net.largest_s"):
        return Speed("message", good.get("net.largest_s"), bad.get("net.largest_s"), 1.25)
    if stretch_for(good, bad):
        noise_ratio = _noise_of_work(good, bad, lambda side: side.get("step.mean_s"))
        return Speed("step", good.get("step.mean_s"), bad.get("step.mean_s"), noise_ratio)
    if good.get("run.cut_short") or bad.get("run.cut_short"):
        return None
    if (good_times := plain_times(good)) and (bad_times := plain_times(bad)):
        return speed_of_runs(good_times, bad_times)
    work, (good_s, bad_s) = speed_of_work(good, bad), wall_times(good, bad)
    edges_differ = any(part.name in EDGE_PARTS for part in part_differences(good, bad))
    if good_s and bad_s and not is_partial(good) and not is_partial(bad) and (edges_differ or not work):
        return speed_of_runs([good_s], [bad_s])
    if work or not working_s(good) or not working_s(bad):
        return work
    return Speed("kernels", working_s(good), working_s(bad), 1 + _KERNELS_NOISE_SHARE)
