"""What the worker is to check, and the command that starts it."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from diagnose.probes.model.runner import Launch

TOOL = "node"
_START = "import sys; del sys.path[0]; from diagnose.probes.tools.gpu_check.worker import main; main()"
_ENVIRONMENT = {
    # FP32 is to be computed as FP32, and nothing is to be timed one launch at a time.
    "NVIDIA_TF32_OVERRIDE": "0",
    "CUDA_LAUNCH_BLOCKING": None,
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Order:
    seconds: float
    precisions: Sequence[str] = ("fp64", "fp32", "fp16")
    # Only these GPUs, separated by commas.
    uuids: str | None = None
    rank: int = 0
    size: int = 1
    # Among the ranks that see the same GPUs.
    local_rank: int = 0
    local_size: int = 1
    # Where the ranks meet for NCCL. Without it, NCCL is left out.
    meeting_file: str | None = None

    def own_share_of(self, visible: int) -> Sequence[int]:
        """With more ranks than GPUs, each rank has been given a view of its own."""
        return (
            range(self.local_rank, visible, self.local_size) if visible >= self.local_size else range(min(1, visible))
        )

    @property
    def limit_s(self) -> float:
        return 2 * self.seconds + 90

    def launch(self, variables: dict[str, str] | None = None) -> Launch:
        command = [sys.executable, "-c", _START, json.dumps(asdict(self))]
        return Launch("checker", TOOL, command=command, environment=_ENVIRONMENT | (variables or {}))
