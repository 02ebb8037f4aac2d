"""Printed tables, in synthetic runs. `{speed}` marks a time or a speed, and `{result}` a result."""

import pytest

from diagnose.probes.analysis.outputs import output_facts
from tests.synthetic import saved_run

TABLES = {
    "right-aligned": "        Routine    Bandwidth (GB/s)\n     naive copy          {speed}\n\nsum {result}",
    "left-aligned": "Kernel    Error     Time (s)\n----------------------------\ntiled v2  {result}      {speed}",
    "tabs": " Size (Bytes)\tRate(GB/s)\tChecksum\n 32000000\t\t\t{speed}\t{result}",
    "csv": "step,loss,step_time\n1,{result},{speed}\n2,{result},{speed}",
    "bars": "| Size | GFLOPS | Norm |\n|---|---|---|\n| 64 | {speed} | {result} |",
    "words": "step energy elapsed\n10 {result} {speed}",
    "comment": "# Size      Latency (us)   Error\n8               {speed}       {result}",
    "statistics": "Function  Min (sec)  Max   Average\nCopy      {speed}       {speed}  {speed}\n\nsum {result}",
    "units below": "#  size   time  algbw  wrong\n#   (B)   (us) (GB/s)\n      8   {speed}   {speed}   {result}",
    "a result after it": "   Routine          Time\n      copy          {speed}\nsum  {result}",
    "a result after a gap": "Size  Time\n64    {speed}\n\nsum   {result}",
    "a sentence": "Starting timing\nEnergy {result}",
    "a sentence with a comma": "Starting timing, please wait\nEnergy {result}, converged",
    "a velocity": "Wind speed (m/s)   Rate (MB/s)\n{result}               {speed}",
    "a flow": "cell,flow (kg/s),samples/s\n1,{result},{speed}",
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(("result", "same"), [("1.25", True), ("1.26", False)])
def test_a_speed_may_differ_under_the_profiler_and_a_result_may_not(tmp_path, table, result, same):
    plain = [saved_run(tmp_path, stdout=table.format(speed="4.97", result="1.25") + "\n") for _ in range(2)]
    traced = saved_run(tmp_path, "traced", stdout=table.format(speed="4.71", result=result) + "\n")
    assert output_facts(plain, [traced])["output.same"] is same


def test_a_failure_in_a_speeds_place_is_a_difference(tmp_path):
    plain = [saved_run(tmp_path, stdout="Size    Speed\n64      4.97\n")] * 2
    traced = saved_run(tmp_path, "traced", stdout="Size    Speed\n64      FAILED\n")
    assert output_facts(plain, [traced])["output.same"] is False
