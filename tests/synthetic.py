"""Synthetic evidence: timelines and runs that no real tool recorded."""

import json
import struct
from contextlib import contextmanager

import pandas as pd

from diagnose.probes.analysis.traces import timeline_evidence
from diagnose.probes.model.stacks import Stacks
from diagnose.probes.model.timeline import Device, Timeline, last_end_s, table
from diagnose.probes.process.runs import Run

P100 = Device("Tesla P100", None, 56, 16 * 10**9, "60")
PAGE = 0x7F00_0000_0000


def back_to_back(durations, start_s=0.2, gap_s=2e-6, **columns):
    rows = []
    for duration_s in durations:
        row = {"start_s": start_s, "end_s": start_s + duration_s, "name": "step", "blocks": 4096, "block_threads": 256}
        rows.append(row | columns)
        start_s += duration_s + gap_s
    return rows


def move(start_s, direction, address=PAGE, size=4096, cause="fault", duration_s=5e-6):
    span = {"start_s": start_s, "end_s": start_s + duration_s}
    return span | {"direction": direction, "address": address, "bytes": size, "cause": cause}


def evidence_of(stacks=None, **tables):
    frames = {kind: table(kind, pd.DataFrame(rows)) for kind, rows in tables.items()}
    end_s = last_end_s(*frames.values())
    timeline = Timeline("synthetic", end_s, devices={0: P100}, attached=True, stacks=stacks or Stacks(), **frames)
    return timeline_evidence(timeline, "synthetic")


def code_pieces(module, name, grid, block, arguments=b""):
    """A module and one launch of a kernel in it, as the tracer writes them."""
    launch = struct.pack("<8I", *grid, *block, 0, len(arguments)) + arguments + name.encode()
    return b"".join(struct.pack("<2I", kind, len(piece)) + piece for kind, piece in ((1, module), (2, launch)))


def saved_run(parent, role="plain", wall_s=1.0, stdout="", **fields):
    parent.mkdir(parents=True, exist_ok=True)
    folder = parent / f"{len(list(parent.iterdir())):03}-{role}"
    folder.mkdir()
    (folder / "stdout.txt").write_text(stdout)
    run = Run(folder, role, "nsys" if role == "traced" else None, wall_s=wall_s, **fields)
    run.save()
    return run


class TorchTrace:
    """Writes what torch.profiler would export, one event after another. Lengths are milliseconds."""

    def __init__(self, api="cuda", marks="user_annotation", origin_us=1.7e15):
        self.api, self.marks, self.now_us, self.events = api, marks, origin_us, []

    def _add(self, category, name, start_us, length_us, **given):
        self.events.append({"ph": "X", "cat": category, "name": name, "ts": start_us, "dur": length_us, "args": given})

    def work(self, length_ms):
        self.now_us += length_ms * 1e3

    def call(self, name, length_ms, **given):
        correlation = len(self.events) + 1
        self._add("cuda_runtime", self.api + name, self.now_us, length_ms * 1e3, correlation=correlation, **given)
        self.work(length_ms)
        return correlation

    def kernel(self, length_ms, name="ampere_sgemm_128x64_nn", launch_ms=0.005):
        given = {"correlation": self.call("LaunchKernel", launch_ms), "grid": [4096, 1, 1], "block": [256, 1, 1]}
        self._add("kernel", name, self.now_us + 1, length_ms * 1e3, **given)
        self.work(length_ms + 0.001)

    @contextmanager
    def range(self, name):
        start_us = self.now_us
        yield
        if self.marks:
            self._add(self.marks, name, start_us, self.now_us - start_us)

    def saved(self, folder):
        (path := folder / "trace.json").write_text(json.dumps({"schemaVersion": 1, "traceEvents": self.events}))
        return path


class Loop:
    """Kernels, one after another, with the host's pauses and ranges between them."""

    def __init__(self):
        self.now_s, self.kernels, self.ranges, self.calls = 0.2, [], [], []
        self.samples, self.stacks = [], Stacks()

    def run(self, names, each_s=0.001, **columns):
        for name in names:
            self.kernels += back_to_back([each_s], self.now_s, name=name, **columns)
            self.now_s += each_s + 2e-6
        return self

    def idle(self, length_s, *frames):
        """With frames, innermost first, the host is sampled there meanwhile."""
        for part in range(20 if frames and length_s else 0):
            span = {"start_s": self.now_s + length_s * part / 20, "end_s": self.now_s + length_s * (part + 1) / 20}
            self.samples.append(span | {"stack": self.stacks.number_of(frames), "state": "computing", "role": "main"})
        self.now_s += length_s
        return self

    @contextmanager
    def range(self, name):
        start_s = self.now_s - 1e-6
        yield
        self.ranges.append({"start_s": start_s, "end_s": self.now_s - 1e-6, "name": name})

    def evidence(self):
        frames = {
            kind: table(kind, pd.DataFrame(getattr(self, kind))) for kind in ("kernels", "ranges", "calls", "samples")
        }
        timeline = Timeline("synthetic", self.now_s, devices={0: P100}, attached=True, stacks=self.stacks, **frames)
        return timeline_evidence(timeline, "synthetic")
