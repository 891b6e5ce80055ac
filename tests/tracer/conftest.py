"""Runs programs on the stand-in for CUDA, under the real libcudelta.so."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from exported import Trace
from python_scenes import restore_interrupt

RECORDS = Path(__file__).resolve().parent / "records"


class Outcome:
    def __init__(self, cudelta, folder, status, output, errors):
        self.cudelta, self.folder, self.status, self.output = cudelta, folder, status, output
        self.errors = errors
        # All that cudelta said, but for where the trace is.
        self.notices = [
            line
            for line in errors.splitlines()
            if line.startswith("cudelta: ") and not line.startswith("cudelta: recording to")
        ]
        self.path = folder / "run.cudelta"
        self._trace = None

    @property
    def trace(self):
        self._trace = self._trace or Trace(self.cudelta, self.path)
        return self._trace

    def _details(self):
        command = [
            *self.cudelta.emulator,
            self.cudelta.build / "tests" / "print_details",
            self.path,
        ]
        return map(json.loads, subprocess.check_output(command).splitlines())

    @property
    def kernels(self):
        return {line["name"]: line for line in self._details() if "name" in line}

    @property
    def stretches(self):
        return [line for line in self._details() if "stretch_ns" in line]


class Lab:
    """Each run has a new folder, which is its working directory and gets run.cudelta."""

    def __init__(self, cudelta, folders):
        self.cudelta, self.folders = cudelta, folders
        self.tracer = cudelta.build / "lib" / "libcudelta.so"
        self.stand_in = cudelta.build / "tests" / "stand_in"
        self.runtime = self.stand_in / "driver" / "libcudart.so.12"
        self.nvml = cudelta.build / "tests" / "nvml"
        # A sanitizer's runtime must be loaded first, into programs that were built without it too.
        listing = subprocess.run(["ldd", self.tracer], capture_output=True, text=True, check=False)
        self.sanitizers = re.findall(r"/\S+/lib[at]san\S+", listing.stdout)

    def host(self, steps):
        """The command line of host.c, which lists the steps."""
        return [*self.cudelta.emulator, str(self.cudelta.build / "tests" / "host"), *steps.split()]

    def preload(self, *libraries):
        return ":".join(map(str, [*self.sanitizers, *libraries]))

    def variables(self, cupti="13.0", **changes):
        """The driver is of the same release as CUPTI. None unsets a variable."""
        major, minor = map(int, cupti.split("."))
        variables = {
            **{key: value for key, value in os.environ.items() if not key.startswith("SUDO_")},
            "LD_PRELOAD": self.preload(self.tracer),
            "LD_LIBRARY_PATH": f"{self.stand_in / cupti}:{self.stand_in / 'driver'}",
            "CUDELTA_OUTPUT": "run.cudelta",
            "CUDELTA_CUPTI": next((self.stand_in / cupti).iterdir()),
            "STAND_IN_DRIVER": major * 1000 + minor * 10,
            "STAND_IN_RECORDS": RECORDS / f"{cupti if major > 11 else '11.8'}.txt",
            "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=1",
            "TSAN_OPTIONS": "halt_on_error=1:atexit_sleep_ms=0",
            **changes,
        }
        return {key: str(value) for key, value in variables.items() if value is not None}

    def start(self, command, folder=None, stderr=subprocess.PIPE, **variables):
        folder = folder or self.folders.mktemp("run")
        process = subprocess.Popen(
            self.host(command) if isinstance(command, str) else list(map(str, command)),
            cwd=folder,
            env=self.variables(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            preexec_fn=restore_interrupt,
        )
        process.folder = folder
        return process

    def finish(self, process, closes_input=True):
        with process:
            try:
                if not closes_input:
                    process.wait(timeout=60)
                output, errors = process.communicate(timeout=60)
            finally:
                process.kill()
        return Outcome(self.cudelta, process.folder, process.returncode, output, errors or "")

    def run(self, command, **variables):
        return self.finish(self.start(command, **variables))

    def signal(self, command, number, **variables):
        """Sends the signal once the program has said "ready"."""
        process = self.start(command, **variables)
        assert process.stdout.readline() == "ready\n"
        process.send_signal(number)
        return self.finish(process, closes_input=False)

    def command(self, *arguments, prefix=(), **variables):
        """Runs cudelta itself, which is not preloaded."""
        unset = {"LD_PRELOAD": self.preload() or None, "CUDELTA_OUTPUT": None}
        return self.start([*prefix, *self.cudelta.command, *arguments], **{**unset, **variables})

    def record(self, *arguments, **options):
        return self.finish(self.command("record", "-o", "run.cudelta", *arguments, **options))

    def start_service(self, steps, **variables):
        """Returns once the tracer has said that it takes captures."""
        process = self.start(steps, **variables)
        self.await_notice(process, "cudelta capture")
        return process

    @staticmethod
    def await_notice(process, words):
        return next(line for line in process.stderr if words in line)

    def capture(self, pid, *arguments, **options):
        return self.finish(self.command("capture", pid, "-o", "run.cudelta", *arguments, **options))

    @staticmethod
    def together(function, cases):
        """For cases that mostly sleep."""
        with ThreadPoolExecutor(len(cases)) as pool:
            return list(pool.map(function, cases))


@pytest.fixture(scope="session")
def lab(cudelta, tmp_path_factory):
    tmp_path_factory.getbasetemp()  # before any thread can race to make it
    return Lab(cudelta, tmp_path_factory)


@pytest.fixture(scope="session")
def native(cudelta):
    if cudelta.emulator:
        pytest.skip("this machine's programs cannot load a cross-built library")


@pytest.fixture(scope="session")
def unshare():
    """unshare("--user") gives the prefix that runs a command in those new namespaces."""

    def prefix(*options):
        command = ["unshare", *options]
        if subprocess.run([*command, "true"], capture_output=True, check=False).returncode:
            pytest.skip("this system allows no new namespaces")
        return command

    return prefix
