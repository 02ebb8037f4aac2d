"""Whether real machine code gives synccheck anything to check. The traces are synthetic."""

import subprocess
from dataclasses import replace

import pytest

from diagnose.case.traces import write_summary
from diagnose.collect.kernel_code import KernelCode
from diagnose.probes.model.evidence import Evidence, Subject
from diagnose.probes.tools.nvdisasm import listing
from diagnose.probes.tools.nvdisasm.code_facts import add_code_facts
from diagnose.probes.tools.nvdisasm.collect import COLLECTOR as NVDISASM
from diagnose.probes.tools.sanitizer.collect import COLLECTOR as SANITIZER
from tests.support import require_tool
from tests.synthetic import code_pieces, saved_run

KERNEL = 'extern "C" __global__ void {}(int *p) {{ int t = threadIdx.x; p[t] += 1; {}; p[t + 1] += t; }}'


def compiled(folder, name, statement="", architecture=90):
    require_tool("nvdisasm")
    (source := folder / f"{name}.cu").write_text(KERNEL.format(name, statement))
    module = source.with_suffix(".cubin")
    subprocess.run([require_tool("nvcc"), "-cubin", f"-arch=sm_{architecture}", source, "-o", module], check=True)
    return module.read_bytes()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("code"), "main_work")


@pytest.mark.parametrize("architecture", [75, 120])
@pytest.mark.parametrize(
    ("statement", "synchronises"),
    [
        ("atomicAdd(p, 1)", False),
        ("if (t < 5) __syncthreads()", True),
        ("__syncwarp(0xffff)", True),
        ("t = __shfl_down_sync(0xffff, t, 1)", True),
    ],
)
def test_barriers_and_masks_are_seen(tmp_path, statement, synchronises, architecture):
    module = compiled(tmp_path, "work", statement, architecture)
    assert listing.disassemble(NVDISASM.find(), module).may_synchronise == synchronises


def test_a_module_whose_attributes_were_not_listed_may_have_them(plain, monkeypatch):
    monkeypatch.setattr(listing, "SMALL_MODULE_BYTES", 0)
    assert listing.disassemble(NVDISASM.find(), plain).may_synchronise


def known_after(folder, modules, shared_bytes=0):
    """Of a run of each module's kernel, of which the first holds all the time. None is code that was not kept."""
    run, trace, pieces = replace(saved_run(folder), tool="tracer"), Evidence(), []
    trace.add("test", {"trace.complete": True, "trace.launches": len(modules)})
    for order, (name, module) in enumerate(modules.items()):
        shape = {"kernel.blocks": 1, "kernel.block_threads": 32, "kernel.shared_bytes": shared_bytes}
        times = {"kernel.launches": 1, "kernel.grid_launch_s": 1e-3, "kernel.time_share": float(order == 0)}
        trace.add("test", {"kernel.name": name, **shape, **times}, Subject("kernel", name))
        if module:
            pieces.append(code_pieces(module, name, (1, 1, 1), (32, 1, 1)))
    write_summary(run, trace)
    code = KernelCode(folder)
    for written in (pieces[:1], pieces):
        (folder / "trace-1-0.events.code").write_bytes(b"".join(written))
        code.look_ahead()
    code.keep(run)
    add_code_facts(trace, run)
    return trace


def is_skipped(known, was_named=False):
    return bool(SANITIZER.reason_to_skip("synccheck", known, was_named))


def test_synccheck_is_skipped_where_it_could_find_nothing_unless_it_is_asked_for(tmp_path, plain):
    known = known_after(tmp_path, {"main_work": plain})
    assert is_skipped(known)
    assert not is_skipped(known, was_named=True)


def test_shared_memory_could_hold_a_barrier(tmp_path, plain):
    assert not is_skipped(known_after(tmp_path, {"main_work": plain}, shared_bytes=8))


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_short_kernel_whose_code_was_not_read_could_hold_one(tmp_path, plain, is_kept):
    other = compiled(tmp_path, "edges", "__syncwarp(0xffff)") if is_kept else None
    assert not is_skipped(known_after(tmp_path, {"main_work": plain, "edges": other}))


def test_kernels_that_are_first_launched_after_the_look_ahead_count(tmp_path):
    both = compiled(tmp_path, "late", '} extern "C" __global__ void main_work(int *p) { int t = 0')
    assert is_skipped(known_after(tmp_path, {"main_work": both, "late": both}))
