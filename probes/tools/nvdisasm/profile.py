"""Sums up a few warps of a launch. The result holds counts and line numbers, and neither code nor arguments."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from diagnose.probes.model.device_code import SeenLaunch
from diagnose.probes.model.stacks import Place
from diagnose.probes.tools.nvdisasm.accesses import SECTOR_BYTES
from diagnose.probes.tools.nvdisasm.code_facts import LINES
from diagnose.probes.tools.nvdisasm.listing import Listing
from diagnose.probes.tools.nvdisasm.registers import OLDEST_ARCHITECTURE, WARP
from diagnose.probes.tools.nvdisasm.warp import Warp

# Only -G tells a debugger which register holds which variable.
_DEBUG_SECTION = b".nv_debug_info_reg_sass"
_PLACED = {count for counts in LINES.values() for count in counts}


def _chosen_warps(launch: SeenLaunch) -> Iterator[tuple[list[int], int, float]]:
    """Each with its block and the share of the warps that it stands for. A block's first often does the most."""
    warps = math.ceil(math.prod(launch.block) / WARP)
    others = sorted({1, warps // 2, warps - 1} & set(range(1, warps)))
    for order, number in enumerate([0, *others]):
        # Away from the edges, where threads may have nothing to do.
        block = [int(size * (0.3 + 0.1 * order)) for size in launch.grid]
        yield block, number, (1 if number == 0 else (warps - 1) / len(others)) / warps


def profile_of(launch: SeenLaunch, module: bytes, listing: Listing) -> dict[str, Any]:
    """The counts are those of the mean warp."""
    found: dict[str, Any] = {"debug": _DEBUG_SECTION in module}
    if found["debug"] or listing.architecture < OLDEST_ARCHITECTURE or launch.symbol not in listing.labels:
        return found
    by_place: dict[Place | None, Counter[str]] = defaultdict(Counter)
    whole, used_bytes, fetched_bytes = True, 0, 0
    for block, number, share in _chosen_warps(launch):
        warp = Warp(listing, launch, block, number)
        for step, costs, weight in warp.counts():
            by_place[step.place].update({name: count * weight * share for name, count in costs.items() if count})
        whole &= warp.whole
        used_bytes += sum(map(len, warp.used.values()))
        fetched_bytes += SECTOR_BYTES * len(warp.used)
    totals: Counter[str] = sum(by_place.values(), Counter())
    leading = {
        name: max((place for place in by_place if place), key=lambda place: by_place[place][name], default=None)
        for name in totals.keys() & _PLACED
    }
    return found | {
        "warps": math.prod(launch.grid) * math.ceil(math.prod(launch.block) / WARP),
        "whole": whole,
        "used_share": round(used_bytes / fetched_bytes, 4) if fetched_bytes else None,
        "counts": {name: round(count, 3) for name, count in totals.items()},
        # The line that holds the most of each count, and its share.
        "lines": {
            name: [place.file, place.line, round(by_place[place][name] / totals[name], 3)]
            for name, place in leading.items()
            if place and by_place[place][name]
        },
    }
