"""Fixtures for the tests that need an NVIDIA GPU.

CUDELTA_TEST_RECORDINGS  a folder that keeps what the tests record. A recording that is already
                         there is used again, so its assertions also run on a machine with no GPU.
CUDELTA_TEST_NSYS        Nsight Systems, where `nsys` is not on the PATH
CUDELTA_TEST_OLD_CUPTI   a libcupti from before CUDA 12.6 that suits the GPU
CUDELTA_TEST_WHEEL       the wheel to try
"""

import fcntl
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# The least that nsys can record and still see what cudelta sees.
NSYS_OPTIONS = ["-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none", "--cuda-graph-trace=node"]

COUNT_DEVICES = """
import ctypes
cuda, count = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()
assert cuda.cuInit(0) == 0 and cuda.cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value
"""


def pytest_configure(config):
    config.addinivalue_line("markers", "alone: no other test may use the GPU at the same time")


@pytest.fixture(scope="session")
def gpu():
    """Skips without a GPU. It asks in a child, so that the test process holds no CUDA state."""
    probe = subprocess.run([sys.executable, "-c", COUNT_DEVICES], capture_output=True, check=False)
    if probe.returncode:
        pytest.skip("no NVIDIA GPU")


@pytest.fixture(scope="session")
def needs():
    """needs("torch", "triton") skips unless those packages are installed, and imports none."""

    def check(*packages):
        for package in packages:
            if not importlib.util.find_spec(package):
                pytest.skip(f"{package} is not installed")

    return check


@pytest.fixture(scope="session")
def recordings_folder(tmp_path_factory):
    kept = os.environ.get("CUDELTA_TEST_RECORDINGS")
    if kept:
        Path(kept).mkdir(parents=True, exist_ok=True)
        return Path(kept).resolve()
    return tmp_path_factory.mktemp("recordings")


@pytest.fixture
def recording(request, recordings_folder):
    """recording(name, make) gives the folder that make(folder) filled, calling it once at most."""

    def get(name, make):
        folder = recordings_folder / name
        with open(recordings_folder / f".{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / ".finished").exists():
                request.getfixturevalue("gpu")
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                (folder / ".finished").touch()
        return folder

    return get


class Workloads:
    """Runs the project's samples and test workloads: "samples/where.py --bad" names one."""

    def __init__(self, cudelta, root, scratch, needs):
        self.cudelta, self.root, self.scratch, self.needs = cudelta, root, scratch, needs

    @staticmethod
    def tool(name):
        path = os.environ.get(f"CUDELTA_TEST_{name.upper()}") or shutil.which(name)
        return path or pytest.skip(f"{name} is not installed")

    def command(self, workload):
        source, *arguments = workload.split()
        source = self.root / source
        if source.suffix == ".py":
            self.needs(*re.findall(r"^ *(?:import|from) (\w+)", source.read_text(), re.MULTILINE))
            return [sys.executable, source, *arguments]
        program = self.scratch / source.stem
        if not program.exists():
            self.check([self.tool("nvcc"), "-O2", "-arch=native", "-o", program, source])
        return [program, *arguments]

    def run(self, command, **variables):
        return subprocess.run(
            list(map(str, command)),
            cwd=self.scratch,
            env={**os.environ, **variables},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=180,
            check=False,
        )

    def check(self, command, **variables):
        done = self.run(command, **variables)
        assert done.returncode == 0, done.stdout + done.stderr

    def record(self, workload, trace, **variables):
        record = [*self.cudelta.command, "record", "--anonymous", "-o", trace, "--"]
        self.check([*record, *self.command(workload)], **variables)

    def record_with_nsys(self, workload, database):
        nsys, report = self.tool("nsys"), self.scratch / f"{database.stem}.nsys-rep"
        self.check([nsys, "profile", *NSYS_OPTIONS, "-o", report, *self.command(workload)])
        self.check([nsys, "export", "-t", "sqlite", "-o", database, report])


@pytest.fixture
def workloads(cudelta, root, tmp_path, needs):
    return Workloads(cudelta, root, tmp_path, needs)


@pytest.fixture
def recorded(recording, workloads):
    """recorded(name, a="x.py 1", b="x.py 2") gives the traces of those workloads, in order."""

    def get(name, **commands):
        def make(folder):
            for stem, workload in commands.items():
                workloads.record(workload, folder / f"{stem}.cudelta")

        folder = recording(name, make)
        return tuple(folder / f"{stem}.cudelta" for stem in commands)

    return get


@pytest.fixture
def traces(recorded):
    """traces("where.py") gives the good variant's trace and the bad one's."""

    def get(sample):
        good = f"samples/{sample}"
        return recorded(f"sample-{sample}", good=good, bad=f"{good} --bad")

    return get
