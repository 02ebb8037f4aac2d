"""Real compilers, symbolisers and the real tracer, on the synthetic stand-in for CUPTI and the CUDA runtime."""

import os
import sys
from collections import Counter

import pytest

from diagnose.probes.symbols.ownership import blame
from diagnose.probes.symbols.symboliser import TOOLS
from diagnose.probes.tools.tracer import trace_file
from tests.cupti import line_of, own_places
from tests.support import require_tool


def calls_by_line(timeline, depth=0):
    counts = Counter()
    for stack, count in zip(timeline.call_stacks["stack"], timeline.call_stacks["count"], strict=True):
        counts[own_places(timeline, stack)[depth].location] += count
    return counts


def at_lines(source, **counts):
    return {line_of(source, mark.replace("_", " ")): count for mark, count in counts.items()}


@pytest.fixture
def only_tools(monkeypatch, tmp_path):
    def restrict(*names):
        (folder := tmp_path / "tools").mkdir()
        for name in names:
            (folder / name).symlink_to(require_tool(name))
        monkeypatch.setenv("PATH", str(folder))

    return restrict


@pytest.mark.parametrize(
    ("tool", "flag"), list(zip(TOOLS, ("-pie", "-no-pie", "-pie"), strict=True)), ids=lambda word: word
)
def test_every_call_is_counted_for_its_line_and_few_are_recorded(build, record, only_tools, tool, flag):
    run = record(build("calls.c", "-g", "-O2", flag), "loop", afterwards=lambda: only_tools(tool))
    timeline, rows = run.timeline, run.timeline.call_stacks
    assert calls_by_line(timeline) == at_lines("calls.c", often=4500, once=1, inlined=5, wait=1)
    assert (run.output, run.notes, len(rows) < 1000) == ("done\n", [], True)
    assert list(timeline.calls.set_index("correlation").name[rows.correlation]) == list(rows.name)
    stacks = {tuple(map(str, own_places(timeline, stack))) for stack in rows["stack"]}
    inlined = (("inlined", "inlined"), ("inlining", "loop"), ("loop", "main"))
    assert tuple(f"{line_of('calls.c', mark)} in {function}" for mark, function in inlined) in stacks
    assert {timeline.stacks[stack][0].binary for stack in rows["stack"]} == {"libcudart_static.a"}


def test_a_storm_of_launches_is_counted_from_windows_and_its_rare_calls_are_kept(build, record):
    timeline = record(build("calls.c", "-g", "-O1"), "storm").timeline
    counts, rare = calls_by_line(timeline), at_lines("calls.c", new_kernel=1, rare_wait=1)
    assert {line: counts[line] for line in rare} == rare
    often = at_lines("calls.c", every_step=100000, every_fourth=25000)
    assert {line: counts[line] for line in often} == pytest.approx(often, rel=0.02)
    # Without rests, no record stands for more than 200 calls.
    assert (len(timeline.kernels), timeline.call_stacks["count"].max() > 1000) == (125001, True)


def test_threads_forks_and_frames_of_changing_size_keep_their_counts(build, record):
    program = build("calls.c", "-g", "-O2")
    threads, forks, frames = (record(program, what).timeline for what in ("threads", "fork", "frames"))
    assert calls_by_line(threads) == at_lines("calls.c", often=4500, once=3, inlined=6, wait=3)
    assert calls_by_line(forks) == at_lines("calls.c", often=200, inlined=20, wait=20)
    assert calls_by_line(frames, depth=1) == at_lines("calls.c", first_caller=300, second_caller=100)


@pytest.mark.parametrize(
    ("compiler", "source", "function"),
    [("g++", "solver.cpp", "fluid::Solver::step"), ("gfortran", "solver.f90", "fluid::step")],
)
def test_cpp_and_fortran_have_readable_names(build, record, compiler, source, function):
    timeline = record(build(source, "-g", compiler=compiler)).timeline
    inner, outer, *_ = own_places(timeline, timeline.call_stacks["stack"][0])
    assert (str(inner), outer.location) == (f"{line_of(source, 'launch')} in {function}", line_of(source, "step"))


@pytest.mark.parametrize(("level", "tool"), [("-O0", "llvm-symbolizer"), ("-O2", "addr2line")])
def test_a_launch_is_at_its_own_line_and_not_at_the_kernels(build, record, only_tools, level, tool):
    idle = ["PushCallConfiguration", "PopCallConfiguration", "GetKernel", "RegisterFatBinary", "RegisterFatBinaryEnd"]
    idle += ["UnregisterFatBinary", "RegisterFunction", "InitModule"]
    aliases = ["--defsym=__cudaLaunchKernel=cudaLaunchKernel", *(f"--defsym=__cuda{name}=nothing" for name in idle)]
    program = build("launches.cu", "-g", level, "-cudart=none", f"-Xlinker={','.join(aliases)}", compiler="nvcc")
    timeline = record(program, afterwards=lambda: only_tools(tool)).timeline
    assert calls_by_line(timeline) == at_lines("launches.cu", plain=1, generic=1, unmangled=1)


def test_an_inlined_lambda_is_not_taken_for_the_library_that_calls_it(build, record, only_tools):
    timeline = record(
        build("solver.cpp", "-g", "-O2", compiler="g++"), afterwards=lambda: only_tools("addr2line")
    ).timeline
    assert blame(timeline.stacks[timeline.call_stacks["stack"][1]]).place.location == line_of("solver.cpp", "lambda")


def functions_in(timeline, program):
    stacks = (timeline.stacks[stack] for stack in timeline.call_stacks["stack"])
    return {place.function for stack in stacks for place in stack if place.binary == str(program)}


def test_without_debug_information_it_gives_the_function_and_the_flag(build, record):
    run = record(program := build("calls.c"), "frames")
    assert functions_in(run.timeline, program) == {"with_room_for", "main", "_start"}
    advice = "Compile it with -g, which does not slow it, and do not strip it."
    assert run.notes == [f"app has no lines for host code. {advice}"]


def test_a_stripped_function_does_not_get_its_neighbours_name(build, record, only_tools):
    run = record(program := build("calls.c", "-s", "-rdynamic"), "frames", afterwards=lambda: only_tools("addr2line"))
    stack = run.timeline.stacks[run.timeline.call_stacks["stack"][0]]
    assert [place.function for place in stack if place.binary == str(program)][-3:] == [None, "main", "_start"]


@pytest.mark.parametrize("trouble", ["lack of a symboliser", "changed since it ran", "failed, or took over"])
def test_it_says_why_addresses_have_no_names(build, record, only_tools, tmp_path, trouble):
    program, sleep = build("calls.c", "-g"), require_tool("sleep")

    def spoil():
        if "changed" in trouble:
            os.utime(program, (1, 1))
        else:
            only_tools()
        if "failed" in trouble:
            (tmp_path / "tools/addr2line").write_text(f"#!/bin/sh\nexec {sleep} 100\n")
            (tmp_path / "tools/addr2line").chmod(0o755)

    run = record(program, "frames", afterwards=spoil, limit_s=0.3)
    assert (trouble in run.notes[0], functions_in(run.timeline, program)) == (True, {None})


def test_python_and_a_run_without_stacks_get_none(build, record):
    library = build("calls.c", "-shared", "-fPIC")
    code = f"import ctypes, time; ctypes.CDLL({str(library)!r}).cudaLaunchKernel(); time.sleep(0.05)"
    runs = [record(sys.executable, "-I", "-S", "-c", code), record(build("calls.c"), "frames", with_stacks=False)]
    sizes = [(len(run.timeline.kernels), len(run.timeline.call_stacks), len(run.timeline.samples)) for run in runs]
    assert sizes == [(1, 0, 0), (400, 0, 0)]


@pytest.mark.parametrize("with_variable", [False, True])
def test_managed_memory_has_its_line_or_its_name(build, record, with_variable):
    timeline = record(build("calls.c", "-g", *["-DWITH_A_MANAGED_VARIABLE"] * with_variable), "managed").timeline
    rows = list(timeline.allocations.itertuples())
    named = [row.name or own_places(timeline, row.stack)[0].location for row in rows]
    assert [(name, row.address, row.bytes) for name, row in zip(named, rows, strict=True)] == [
        *[("table", 1 << 41, 4000)] * with_variable,
        (line_of("calls.c", "large"), 1 << 40, 23 << 30),
        (line_of("calls.c", "small"), 1 << 40, 64),
    ]
    assert rows[-2].end_s < rows[-1].start_s < rows[-1].end_s


def test_watch_keeps_the_lines_after_the_program_is_gone(build, cli, with_cupti):
    cli("watch", "--output", "case", program := build("calls.c", "-g"), "frames")
    program.unlink()
    [file] = cli.folder.glob("case/runs/*/trace.events")
    assert calls_by_line(trace_file.read(file, "trace")) == at_lines("calls.c", variable_frame=400)
