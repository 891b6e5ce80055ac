"""Starts worker.py under cudelta and under each of its peers, and talks to it."""

import argparse
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Dict, Iterable, Iterator, List, NamedTuple, Tuple

HERE = Path(__file__).resolve().parent
NSYS_OPTIONS = ["-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none", "--cuda-graph-trace=node"]
PATIENCE_S = 60
TURNS = 3
SECONDS_A_TURN = {"tiny": 0.4, "encoder": 0.45, "graph": 0.05}

UNTRACED, EMPTY, CUDELTA, NSYS = "untraced", "empty client", "cudelta", "nsys"
NO_PYTHON, NO_CODE = "cudelta --no-python", "cudelta --no-code"
PROFILER, RELEASE = "torch.profiler", "earlier release"
ON_DEMAND, CAPTURED, FLIGHT = "waiting on demand", "after a capture", "flight recorder"
NO_DRIVER_RECORDS = "no driver records"  # the empty client, less CUPTI's records of driver calls


class Step(NamedTuple):
    start: float  # on CLOCK_MONOTONIC
    seconds: float
    sum_seconds: float  # of the fixed sum after it


Turn = List[Step]


def program(name: str) -> str:
    if not shutil.which(name):
        raise argparse.ArgumentTypeError(f"{name} is not installed: give its path")
    return name


def file(name: str) -> Path:
    if not os.path.exists(name):
        raise argparse.ArgumentTypeError(f"{name} does not exist")
    return Path(name).absolute()


def peers_parser(description: str) -> argparse.ArgumentParser:
    """The options that a Worker needs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("build", type=file, help="the build folder")
    parser.add_argument("--nsys", type=program, default="nsys", help="where it is not on the PATH")
    parser.add_argument(
        "--old-cupti",
        type=file,
        action="append",
        default=[],
        metavar="LIBRARY",
        help="such as libcupti.so.11.8; may be repeated",
    )
    return parser


def with_old_cuptis(peer: str, options: argparse.Namespace) -> List[str]:
    return [f"{peer}, {library.name}" for library in options.old_cupti]


class Worker:
    """worker.py, under one peer."""

    def __init__(self, peer: str, folder: Path, options: argparse.Namespace) -> None:
        self.peer, self.options, self.peak_mb = peer, options, 0.0
        self.trace = folder / ("trace.nsys-rep" if peer == NSYS else "trace.cudelta")
        self.log = folder / "log"
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(folder / "socket"))
        self.listener.listen()
        self.listener.settimeout(PATIENCE_S)
        command = [*self.launcher(), sys.executable, HERE / "worker.py", folder / "socket"]
        if peer == PROFILER:
            command.append("--torch-profiler")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["timeout", "--signal=KILL", "15m", *map(str, command)],
                env={**os.environ, "PYTHONPATH": str(HERE.parent / "gpu" / "workloads")},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def launcher(self) -> List[object]:
        build = self.options.build
        record = [build / "bin" / "cudelta", "record", "-o", self.trace]
        empty_client = f"CUDA_INJECTION64_PATH={build}/tests/libempty_client.so"
        launchers: Dict[str, List[object]] = {
            EMPTY: ["env", empty_client],
            NO_DRIVER_RECORDS: ["env", empty_client, "NO_DRIVER_RECORDS=1"],
            CUDELTA: [*record, "--"],
            NO_PYTHON: [*record, "--no-python", "--"],
            NO_CODE: [*record, "--no-code", "--"],
            ON_DEMAND: [*record[:2], "--on-demand", "--"],
            CAPTURED: [*record[:2], "--on-demand", "--"],
            FLIGHT: [*record, "--keep", "30s", "--on-stall", "15s", "--"],
            NSYS: [self.options.nsys, "profile", *NSYS_OPTIONS, "-o", self.trace],
        }
        if self.peer == RELEASE:
            return [self.options.against, *record[1:], "--"]
        peer, _, old_cupti = self.peer.partition(", ")
        for library in self.options.old_cupti:
            if library.name == old_cupti:
                return ["env", f"CUDELTA_CUPTI={library}", *launchers[peer]]
        return launchers.get(peer, [])

    def failure(self) -> SystemExit:
        return SystemExit(f"{self.peer} failed:\n{self.log.read_text()}")

    def connect(self) -> None:
        try:
            self.connection, _ = self.listener.accept()
        except OSError:
            raise self.failure() from None
        self.connection.settimeout(PATIENCE_S)
        self.replies = self.connection.makefile()
        self.pid = int(self.replies.readline())

    def ask(self, model: str, steps: int, seconds: float = 0) -> None:
        """The first request for a model sets it up and warms it; later ones are timed."""
        self.connection.sendall(f"{json.dumps([model, steps, seconds])}\n".encode())

    def answer(self) -> Turn:
        try:
            times, peak_bytes = json.loads(self.replies.readline())
        except (OSError, ValueError):
            raise self.failure() from None
        self.peak_mb = peak_bytes / 1e6
        return [Step(*step) for step in times]

    def run(self, model: str, steps: int, seconds: float = 0) -> Turn:
        self.ask(model, steps, seconds)
        return self.answer()

    def hang_up(self) -> None:
        self.connection.shutdown(socket.SHUT_WR)

    def wait(self) -> None:
        if self.process.wait():  # given a timeout it would poll, and blur the time of the exit
            raise self.failure()

    def capture(self) -> None:
        """Of a moment in which the tiny model runs."""
        self.ask("tiny", 1, 0.6)
        command = [self.options.build / "bin" / "cudelta", "capture", "--duration", "100ms"]
        subprocess.run([*command, "-o", self.trace, str(self.pid)], capture_output=True, check=True)
        self.answer()

    def launches(self) -> int:
        """Also proves that the trace is whole: a tracer that gave up would look fast."""
        command = [self.options.build / "bin" / "cudelta", "report", self.trace, "--json"]
        report = json.loads(subprocess.check_output(command))
        if not report["complete"] or not report["totals"]["kernel_launches"]:
            raise self.failure()
        return int(report["totals"]["kernel_launches"])


Job = Tuple[Worker, str]  # and its model


def warm_up(jobs: List[Job]) -> None:
    for worker, model in jobs:
        worker.ask(model, 4)
    for worker, _ in jobs:
        worker.answer()


def take_turns(jobs: List[Job], count: int) -> Dict[Job, List[Turn]]:
    """Short turns, there and back, so that drift in the machine's speed reaches all alike."""
    turns: Dict[Job, List[Turn]] = {job: [] for job in jobs}
    for turn in range(count):
        for worker, model in jobs[::-1] if turn % 2 else jobs:
            turns[worker, model].append(worker.run(model, 1, SECONDS_A_TURN[model]))
    return turns


@contextlib.contextmanager
def started(peers: Iterable[str], options: argparse.Namespace) -> Iterator[List[Worker]]:
    workers: List[Worker] = []
    with tempfile.TemporaryDirectory() as scratch:
        try:
            for peer in peers:
                workers.append(Worker(peer, Path(tempfile.mkdtemp(dir=scratch)), options))
            for worker in workers:
                worker.connect()
            yield workers
        finally:
            for worker in workers:
                if worker.process.poll() is None:
                    os.killpg(worker.process.pid, signal.SIGKILL)
