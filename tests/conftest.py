import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from diagnose.engine.rulebook import load_rules
from tests.cupti import WHEEL_SITES, program_on_the_stand_in, real_cupti
from tests.slurm import slurm, slurm_daemons  # noqa: F401 (fixtures)
from tests.support import ROOT, SAMPLES, require_tool

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


# Neither this machine's site file nor its user's alias key has a part in the tests.
os.environ["DIAGNOSE_SITE"] = ""
# CI runs as root, on fewer cores than ranks.
os.environ |= dict.fromkeys(
    ("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"), "1"
)


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def rules():
    return load_rules()


@pytest.fixture(scope="session")
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("other people's samples are not beside this checkout, in ../shared/samples")
    return SAMPLES


@pytest.fixture
def nsys():
    return require_tool("nsys")


@pytest.fixture
def valgrind():
    return require_tool("valgrind")


class Cli:
    """The real command, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def command(self, *arguments):
        return [sys.executable, "-m", "diagnose", *map(str, arguments)]

    def __call__(self, *arguments, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, **options} if "input" not in options else options
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=200,
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        done = self("--json", *arguments, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def script(self, text, name="app"):
        path = self.folder / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return name

    def compile(self, name, *flags):
        source = ROOT / "fixtures/cpu" / f"{name}.c"
        subprocess.run([require_tool("gcc"), "-g", source, "-o", self.folder / name, *flags], check=True)
        return name

    def runs(self, result):
        records = sorted(Path(self.folder, result["case"]).glob("runs/*/run.json"))
        return [json.loads(record.read_text()) | {"folder": record.parent} for record in records]


@pytest.fixture
def cli(tmp_path):
    (tmp_path / "work").mkdir()
    return Cli(tmp_path / "work")


@pytest.fixture(scope="session")
def cuda_program(tmp_path_factory):
    """Synthetic: it feeds the built-in tracer through a stand-in for CUPTI."""
    with pytest.MonkeyPatch.context() as patch:
        return program_on_the_stand_in(real_cupti(WHEEL_SITES[-1], patch), tmp_path_factory.mktemp("cupti"))


@pytest.fixture
def with_cupti(monkeypatch):
    real_cupti(WHEEL_SITES[-1], monkeypatch)


@pytest.fixture(scope="session")
def mpi_program(tmp_path_factory):
    program = tmp_path_factory.mktemp("mpi") / "ranks"
    subprocess.run([require_tool("mpicc"), ROOT / "fixtures/cpu/ranks.c", "-o", program], check=True)
    return program


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    """Synthetic: the variables that put a stand-in for the driver and cuBLAS in reach."""
    folder = tmp_path_factory.mktemp("driver")
    source = ROOT / "fixtures/synthetic/driver/stand_in.c"
    subprocess.run([require_tool("gcc"), "-O3", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1"], check=True)
    (folder / "libcublas.so.13").symlink_to("libcuda.so.1")
    return {"LD_LIBRARY_PATH": str(folder), "DIAGNOSE_TOOL_ROOTS": ""}
