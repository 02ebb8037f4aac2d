"""Turns the counts of a kernel's mean warp into shares of the time that the trace gives it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from diagnose.probes.analysis.kernel_limits import queueing_share
from diagnose.probes.analysis.kernel_lines import add_kernel_line
from diagnose.probes.model.evidence import Evidence, Gap, Subject
from diagnose.probes.model.stacks import Place
from diagnose.probes.process.runs import Run
from diagnose.probes.tools.nvdisasm.facts import PROBE

CODE_FILE = "code.json"
_SCHEDULERS, _SECTORS_IN_A_LINE = 4, 4
_USUAL_CLOCK_MHZ = 1700
# Where a loop's length is unknown, the busiest unit is taken to be this busy.
_ASSUMED_LOAD_SHARE = 0.6
_MOST_UNKNOWN_SHARE, _MOST_GUESSED_SHARE = 0.25, 0.5
# A multiprocessor's cycles for one warp's double-precision operation and conversion, by whether it is slow at them.
_DOUBLE_CYCLES = {False: (0.5, 2.0), True: (16.0, 16.0)}
# For each part, the counts whose line it names, by preference.
LINES = {
    "scattered": ("wasted_sectors",),
    "conflicts": ("conflict_cycles",),
    "divergent": ("gapped_accesses", "idle_threads"),
    "local_memory": ("local_sectors",),
    "atomics": ("queued_atomics", "shared_atomic_cycles"),
    "doubles": ("widenings", "doubles"),
    "division": ("division",),
}


def _patterns(counts: Mapping[str, float], used_share: float | None) -> dict[str, Any]:
    """They hold however often the loops run."""
    facts: dict[str, Any] = {"kernel.useful_dram_share": used_share}
    is_known = counts["unknown_accesses"] <= _MOST_UNKNOWN_SHARE * counts["accesses"]
    if counts["sectors"]:
        # What the L1 cache makes up for, at no cost in cycles, is no waste.
        felt = max(counts["scattered_cycles"] / counts["lines"], 1 - (used_share or 1))
        excess = min(felt, counts["wasted_sectors"] / (counts["sectors"] + counts["unknown_sectors"]))
        facts["kernel.excess_sector_share"] = excess if is_known or excess > _MOST_UNKNOWN_SHARE else None
    elif is_known:
        facts["kernel.excess_sector_share"] = 0.0
    is_straight = counts["guessed"] <= _MOST_GUESSED_SHARE * counts["instructions"]
    threads, all_sectors = counts["threads"] / counts["instructions"], counts["sectors"] + counts["unknown_sectors"]
    return facts | {
        "kernel.foreseen": is_known and is_straight,
        "kernel.active_threads": threads if is_straight or threads <= 16 else None,
        "kernel.gapped_share": counts["gapped_accesses"] / max(counts["accesses"], 1e-9),
        "kernel.local_share": counts["local_sectors"] / max(counts["local_sectors"] + all_sectors, 1e-9),
        "kernel.division_share": min(0.9, counts["division"] / counts["instructions"]) if is_straight else None,
        "kernel.half_product_share": counts["half_products"] / counts["instructions"],
        "kernel.uses_matrix_units": counts["matrix"] > 0,
    }


def _doubles(counts: Mapping[str, float], cycles: float, is_slow_at_them: bool) -> dict[str, Any]:
    conversions, each = counts["widenings"] + counts["narrowings"], _DOUBLE_CYCLES[is_slow_at_them]
    is_needless = counts["widenings"] > 0 and not counts["double_data"]
    busy = (counts["doubles"] * each[0] + conversions * each[1]) / cycles
    return {
        "kernel.needless_double_share": min(1.0, busy) * is_needless,
        "kernel.double_instruction_share": (conversions + counts["doubles"] / 2) / counts["instructions"],
        "kernel.only_sums_doubles": 20 * counts["narrowings"] < counts["widenings"] >= counts["doubles"] / 1.5,
    }


def _kernel_facts(profile: Mapping[str, Any], known: Mapping[str, Any], clock_hz: float) -> dict[str, Any]:
    counts: Mapping[str, float] = Counter(profile["counts"])
    facts = {"kernel.followed": True, **_patterns(counts, profile["used_share"])}
    launch_s = profile["launch_s"]
    # A multiprocessor's cycles for each of its warps.
    cycles = launch_s * clock_hz * known["device.sm_count"] / profile["warps"]
    needed = max(counts["instructions"] / _SCHEDULERS, counts["cache_cycles"])
    if profile["whole"] and facts["kernel.foreseen"] and needed < 1.2 * cycles:
        loads = {"issue": counts["instructions"] / _SCHEDULERS, "l1": counts["cache_cycles"]}
        loads["global_l1"] = (
            counts["lines"] + (counts["local_sectors"] + counts["unknown_sectors"]) / _SECTORS_IN_A_LINE
        )
        facts |= {f"kernel.{unit}_share": min(1.0, load / cycles) for unit, load in loads.items()}
    else:
        facts["kernel.foreseen"] = False
        cycles = max(needed / _ASSUMED_LOAD_SHARE, cycles if profile["whole"] else 0)
    in_global = queueing_share(counts["queued_atomics"] * profile["warps"], launch_s)
    return facts | {
        "kernel.bank_conflict_share": min(1.0, counts["conflict_cycles"] / cycles),
        "kernel.atomic_share": max(in_global, min(1.0, counts["shared_atomic_cycles"] / cycles)),
        **_doubles(counts, cycles, bool(known.get("device.slow_fp64"))),
    }


def lines_in(run: Run) -> Evidence:
    evidence = Evidence()
    for name, profile in (run.optional_json(CODE_FILE) or {}).get("kernels", {}).items():
        for part, counts in LINES.items():
            for file, line, share in [profile["lines"][each] for each in counts if each in profile.get("lines", ())][
                :1
            ]:
                place = Place(profile["function"], str(file), int(line))
                add_kernel_line(evidence, run.source(CODE_FILE), Subject("kernel", name), part, place, share)
    return evidence


def add_code_facts(evidence: Evidence, run: Run) -> None:
    """What counters have measured stands."""
    record, source, found = run.optional_json(CODE_FILE) or {}, run.source(CODE_FILE), lines_in(run)
    clocks_mhz = [evidence.get("gpu.sm_clock_mhz", gpu) for gpu in evidence.subjects("gpu")]
    clock_hz = 1e6 * max(filter(None, clocks_mhz), default=_USUAL_CLOCK_MHZ)
    for name, profile in record.get("kernels", {}).items():
        if (kernel := Subject("kernel", name)) not in evidence.values:
            continue
        if profile["debug"]:
            evidence.add(source, {"build.device_debug": True})
        elif "counts" in profile and evidence.get("device.sm_count"):
            facts = _kernel_facts(profile, evidence.about(kernel), clock_hz)
            found.add(source, facts, kernel)
            if evidence.get("kernel.compute_share", kernel) is None:
                # The GPU's activity leaves out the instructions that only move data.
                issued = (facts.get("kernel.issue_share"), evidence.get("kernel.issue_share", kernel))
                evidence.add(source, {"kernel.issue_share": max(filter(None, issued), default=None)}, kernel)
    found.add(source, {"code.never_synchronises": record.get("never_synchronises") or None})
    found.gaps += [Gap(PROBE, str(record["problem"]))] if record.get("problem") else []
    evidence.absorb(found)
