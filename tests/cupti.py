"""CUPTI's real headers, from its wheels, and a program on the stand-in for its library."""

import os
import re
import subprocess

from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.tools.tracer.cupti import find_cupti
from tests.support import ROOT, missing, require_tool

# Folders that pip has installed one CUDA version's CUPTI and runtime into.
WHEEL_SITES = os.environ.get("DIAGNOSE_TEST_CUPTI", "").split(":")
SOURCES = ROOT / "fixtures/synthetic/cupti"


def real_cupti(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", site)
    try:
        return find_cupti(["python3"])
    except ProbeFailed as error:
        missing(str(error))


def program_on_the_stand_in(cupti, folder):
    header = (cupti.headers[0] / "cupti_activity.h").read_text()
    newest = []
    for struct in ("Kernel", "UnifiedMemoryCounter"):
        version = max(map(int, re.findall(f"}} CUpti_Activity{struct}([0-9]+);", header)))
        newest.append(f"-DNEWEST_{struct}=CUpti_Activity{struct}{version}")
    (folder / "builtin_types.h").touch()
    name = cupti.library.name
    gcc = [require_tool("gcc"), f"-I{folder}", *(f"-I{path}" for path in cupti.headers), "-pthread"]
    library = ["-shared", "-fPIC", f"-Wl,-soname,{name}", "-o", folder / name]
    subprocess.run([*gcc, SOURCES / "stand_in.c", *library], check=True)
    program = [*newest, f'-DCUPTI_NAME="{name}"', folder / name, f"-Wl,-rpath,{folder},-z,now", "-ldl"]
    subprocess.run([*gcc, SOURCES / "program.c", *program, "-o", folder / "program"], check=True)
    return folder / "program"
