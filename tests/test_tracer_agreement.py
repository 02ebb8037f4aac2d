"""Real recordings of the specimens under the built-in tracer, beside those under nsys."""

import pytest

from benchmarks.agreement import TOLERANCE_SHARE, compared, traced_specimens

# One loops for a fixed time, and the other lets cuDNN choose its kernels by timing them.
VARYING = ("synced_log_writes", "torch_new_shapes")


@pytest.mark.parametrize("specimen", traced_specimens(), ids=lambda specimen: specimen.name)
def test_the_tracer_sees_what_nsys_sees(specimen):
    pair = compared(specimen)
    assert pair.is_diagnosed or specimen.needs_a_checker, pair.tops
    if specimen.name not in VARYING:
        assert pair.launches[0] == pair.launches[1]
        assert list(pair.ratios.values()) == pytest.approx([1] * len(pair.ratios), rel=TOLERANCE_SHARE)
