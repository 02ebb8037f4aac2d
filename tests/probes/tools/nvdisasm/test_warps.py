"""Real machine code, from nvcc for each generation, followed with made-up arguments."""

import struct
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from diagnose.case.traces import write_summary
from diagnose.collect.kernel_code import KernelCode
from diagnose.engine.verdicts.diagnosis import diagnose
from diagnose.probes.model.device_code import SeenLaunch
from diagnose.probes.model.evidence import Evidence, Subject
from diagnose.probes.tools.nvdisasm.code_facts import CODE_FILE, add_code_facts
from diagnose.probes.tools.nvdisasm.collect import COLLECTOR
from diagnose.probes.tools.nvdisasm.listing import disassemble
from diagnose.probes.tools.nvdisasm.profile import profile_of
from tests.support import require_tool, statuses
from tests.synthetic import code_pieces, saved_run

SOURCE = Path(__file__).with_name("kernels.cu")
GRID, BLOCK = (1000, 1, 1), (256, 1, 1)
POINTERS = struct.pack("<2Q", 0x7F00_0000_0000, 0x7F00_8000_0000)


def compiled(folder, *flags):
    require_tool("nvdisasm")
    subprocess.run([require_tool("nvcc"), "-cubin", *flags, SOURCE, "-o", folder / "kernels.cubin"], check=True)
    return (folder / "kernels.cubin").read_bytes()


@pytest.fixture(scope="module", params=[75, 80, 90, 120])
def follow(request, tmp_path_factory):
    module = compiled(tmp_path_factory.mktemp("code"), "-lineinfo", f"-arch=sm_{request.param}")
    listing = disassemble(COLLECTOR.find(), module)

    def followed(name, number=0, arguments=None):
        given = POINTERS + struct.pack("<i", number) if arguments is None else arguments
        profile = profile_of(SeenLaunch(name, GRID, BLOCK, given, [module]), module, listing)
        return profile | {"counts": Counter(profile["counts"])}

    return followed


def line_marked(name):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {name}"))


@pytest.mark.parametrize(("stride", "wasted"), [(1, 0), (2, 4), (32, 28)])
def test_a_stride_that_is_an_argument_decides_the_wasted_sectors(follow, stride, wasted):
    profile = follow("strided", stride)
    assert (profile["counts"]["sectors"], profile["counts"]["wasted_sectors"]) == (8 + wasted, wasted)
    assert not wasted or profile["lines"]["wasted_sectors"][1] == line_marked("strided")


def test_without_the_arguments_such_a_stride_is_unknown_and_no_waste(follow):
    counts = follow("strided", arguments=b"")["counts"]
    assert (counts["unknown_accesses"], counts["sectors"], counts["wasted_sectors"]) == (1, 4, 0)


def test_an_index_from_a_division_is_worked_out(follow):
    counts = follow("by_division", 4096)["counts"]
    assert (counts["wasted_sectors"], counts["unknown_accesses"]) == (28, 0)
    assert counts["division"] > 0


def test_long_loops_are_counted_whole(follow):
    passes, nested = follow("grid_stride", 256_000 * 1000), follow("nested", 1000)
    assert (passes["whole"], passes["counts"]["accesses"]) == (True, 2 * 1000)
    assert (nested["whole"], nested["counts"]["accesses"]) == (True, 1000 * 1000 + 1)


def test_what_depends_on_data_is_not_claimed(follow):
    assert follow("gather")["counts"]["unknown_accesses"] == 1
    assert not follow("until_small")["whole"]


@pytest.mark.parametrize(("stride", "conflicts"), [(1, 0), (2, 1), (32, 31), (33, 0)])
def test_bank_conflicts(follow, stride, conflicts):
    profile = follow("banked", stride)
    assert profile["counts"]["conflict_cycles"] == conflicts
    assert not conflicts or profile["lines"]["conflict_cycles"][1] == line_marked("banked")


def test_threads_that_sit_out_a_loop_are_idle(follow):
    counts = follow("one_lane", 10_000)["counts"]
    assert counts["threads"] / counts["instructions"] < 1.2


def test_atomics_queue_only_where_their_addresses_meet(follow):
    few = follow("summed", 2)
    assert (few["counts"]["queued_atomics"], few["lines"]["queued_atomics"][1]) == (32, line_marked("summed"))
    assert follow("summed", 1 << 20)["counts"]["queued_atomics"] == 0


def test_doubles_are_told_by_where_they_come_from(follow):
    promoted = follow("promoted")
    assert (promoted["counts"]["widenings"], promoted["counts"]["double_data"]) == (1, 0)
    assert promoted["lines"]["widenings"][1] == line_marked("promoted")
    assert follow("on_doubles", 3)["counts"]["double_data"] > 0


def test_the_rare_paths_of_sine_and_division_are_left_out(follow):
    counts = follow("trigonometry")["counts"]
    assert (counts["doubles"], counts["local_sectors"]) == (0, 0)


def test_an_array_with_a_variable_index_lies_in_local_memory(follow):
    assert follow("local_array", 64)["counts"]["local_sectors"] >= 4 * 64


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("code"), "-lineinfo", "-arch=sm_90")


def diagnosed(folder, rules, module, name, number, launch_s):
    """As from a GPU that does not tell its activity. The trace is synthetic."""
    run, trace, total_s = replace(saved_run(folder), tool="tracer"), Evidence(), 1000 * launch_s
    trace.add("test", {"device.sm_count": 132, "time.working_s": total_s, "trace.has_timeline": True})
    shape = {"kernel.blocks": GRID[0], "kernel.block_threads": BLOCK[0], "kernel.grid_launch_s": launch_s}
    times = {"kernel.total_s": total_s, "kernel.mean_s": launch_s, "kernel.time_share": 1}
    trace.add("test", {"kernel.name": name, "kernel.label": name, **shape, **times}, Subject("kernel", name))
    write_summary(run, trace)
    pieces = code_pieces(module, name, GRID, BLOCK, POINTERS + struct.pack("<i", number))
    (folder / "trace-1-0.events.code").write_bytes(pieces + b"half a piece")
    KernelCode(folder).keep(run)
    add_code_facts(trace, run)
    return diagnose([trace], rules), (run.folder / CODE_FILE).read_text()


@pytest.mark.parametrize(
    ("name", "number", "launch_s", "cause"),
    [("strided", 32, 12e-6, "uncoalesced-access"), ("summed", 2, 400e-6, "atomic-contention")],
)
def test_the_code_alone_gives_the_cause_and_its_line(tmp_path, rules, module, name, number, launch_s, cause):
    result, kept = diagnosed(tmp_path, rules, module, name, number, launch_s)
    assert statuses(result) == {cause: "likely"}
    assert result.findings[0].where["location"] == f"kernels.cu:{line_marked(name)}"
    assert "LDG" not in kept


def test_a_deliberate_double_accumulator_is_at_most_headroom(tmp_path, rules, module):
    result, _ = diagnosed(tmp_path, rules, module, "accumulated", 4096, 500e-6)
    assert (result.findings, [entry.id for entry in result.headroom]) == ([], ["double-in-float-code"])


def test_a_module_that_was_built_with_debugging_is_known(tmp_path, rules):
    result, _ = diagnosed(tmp_path, rules, compiled(tmp_path, "-G", "-arch=sm_90"), "strided", 1, 1e-3)
    assert list(statuses(result)) == ["debug-build"]


def test_a_module_that_nvdisasm_refuses_leaves_a_reason(tmp_path, rules):
    require_tool("nvdisasm")
    result, _ = diagnosed(tmp_path, rules, b"no cubin .text.strided\0", "strided", 1, 1e-3)
    assert any("could not read the device code" in gap.reason for gap in result.evidence.gaps)
