"""Finds Slurm's last words in a job's log.

slurmstepd: error: *** JOB 7 ON gpu01 CANCELLED AT 2024-05-01T10:00:00 DUE TO TIME LIMIT ***
"""

from __future__ import annotations

import re

from diagnose.probes.model.evidence import Evidence

_SLURM = {
    "job.out_of_memory": re.compile(
        r"Detected \d+ oom[-_]kill event|srun: error: \S+ tasks? [\d,-]+: Out Of Memory"
        r"|Exceeded (job|step) memory limit"
    ),
    "job.time_limit": re.compile(r"CANCELLED AT \S+ DUE TO TIME LIMIT"),
}


def read(lines: list[str], source: str) -> Evidence | None:
    evidence = Evidence()
    for number, line in enumerate(lines, 1):
        if "rror" in line or "LIMIT" in line or "oom" in line:
            evidence.add(f"{source}:{number}", {name: True for name, sign in _SLURM.items() if sign.search(line)})
    return evidence if evidence.sources else None
