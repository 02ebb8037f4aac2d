"""Hands text to every reader of tools' printed output."""

from __future__ import annotations

from typing import TYPE_CHECKING

from diagnose.probes.derived.printed import printed_facts
from diagnose.probes.derived.summaries import summary_evidence
from diagnose.probes.model.evidence import Evidence
from diagnose.probes.model.summary import Summary
from diagnose.probes.model.text import (
    MAX_LINE_CHARACTERS,
    ends_inside_a_row,
    lacks_its_ending,
)
from diagnose.probes.tools import (
    bandwidth_test,
    build_log,
    cuda_errors,
    job_log,
    job_records,
    nccl_log,
    nccl_tests,
    ncu,
    nsys_stats,
    nvbandwidth,
    nvprof_text,
    nvshmem,
    osu,
    p2p_test,
    sanitizer,
    sanitizer_xml,
    smi,
    valgrind,
    xid,
)

if TYPE_CHECKING:
    from diagnose.probes.model.timeline import Timeline

_TEXT_READERS = (sanitizer, sanitizer_xml, valgrind, smi, xid, build_log, job_log, cuda_errors)
_LINK_READERS = (bandwidth_test, nvbandwidth, p2p_test)
# What numpy and the readers raise when a file's values are not what its format promises.
MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def truncated(source: str) -> str:
    return f"{source}: truncated or damaged; read what it holds"


def _run_evidence(run: Summary | Timeline, source: str) -> Evidence:
    if isinstance(run, Summary):
        return summary_evidence(run, source)
    from diagnose.probes.derived.traces import timeline_evidence  # It brings numpy along.

    return timeline_evidence(run, source)


def _cluster_evidence(lines: list[str], source: str) -> list[Evidence | None]:
    # Each run of nccl-tests takes its own part of the NCCL log.
    runs = nccl_tests.read(lines, source)
    nccl = [*runs, None if runs else nccl_log.read(lines, source)]
    sweeps = (*osu.read(lines, source), *nvshmem.read(lines, source))
    return [*nccl, *sweeps, *(reader.read(lines, source) for reader in _LINK_READERS), *job_records.read(lines, source)]


def _read_lines(whole_lines: list[str], source: str) -> list[Evidence]:
    """Every reader sees the whole text, since a job log can hold several tools' output."""
    lines = [line[:MAX_LINE_CHARACTERS] for line in whole_lines]
    pieces = [_run_evidence(run, source) for run in (*nvprof_text.read(lines), *nsys_stats.read(lines))]
    if len(pieces) == 1:
        printed = printed_facts([line for line in lines if not nvprof_text.is_timed_row(line)])
        # An unlabelled time in a log may as well be the profiler's.
        pieces[0].add(source, printed | {"output.prints_times": None})
    others = (ncu.read(whole_lines, source), *(reader.read(lines, source) for reader in _TEXT_READERS))
    return [*pieces, *filter(None, others), *filter(None, _cluster_evidence(lines, source))]


def read_text(lines: list[str], source: str) -> list[Evidence]:
    # Half a row is left out, since half a number reads as another number.
    has_half_row = ends_inside_a_row(lines)
    pieces = _read_lines(lines[:-1] if has_half_row else lines, source)
    if pieces and (has_half_row or lacks_its_ending(lines)):
        pieces[0].warnings.append(truncated(source))
    return pieces
