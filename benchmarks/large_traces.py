"""Synthetic nsys exports of any size, made by repeating the events of a real recording."""

from __future__ import annotations

import lzma
import math
import sqlite3
from contextlib import closing
from pathlib import Path

_TABLES = ("CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_RUNTIME")


def repeated_export(packed: Path, target: Path, events: int) -> int:
    """Returns the events that it holds: at least as many as were asked for."""
    target.write_bytes(lzma.decompress(packed.read_bytes()))
    with closing(sqlite3.connect(target)) as database:
        database.execute("PRAGMA journal_mode=OFF")
        counts = [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in _TABLES]
        first, last = database.execute(f"SELECT min(start), max(end) FROM {_TABLES[0]}").fetchone()
        copies = math.ceil(events / sum(counts))
        for table, count in zip(_TABLES, counts, strict=True):
            shifts = {"start": last - first, "end": last - first, "correlationId": sum(counts)}
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            shifted = ", ".join(f'"{name}" + {shifts.get(name, 0)} * :copy' for name in columns)
            for copy in range(1, copies):
                query = f"INSERT INTO {table} SELECT {shifted} FROM {table} WHERE rowid <= {count} AND start >= {first}"
                database.execute(query, {"copy": copy})
        database.execute("UPDATE ANALYSIS_DETAILS SET duration = duration + ?", ((copies - 1) * (last - first),))
        database.commit()
        return sum(int(database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]) for table in _TABLES)
