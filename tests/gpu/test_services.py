"""Captures on demand, and the flight recorder, on a PyTorch service."""

import contextlib
import glob
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from exported import Trace

SERVICE = "tests/gpu/workloads/service.py"
NSIGHT = "/opt/nvidia/nsight-compute/*/host/target-linux-x64"


@contextlib.contextmanager
def serving(cudelta, workloads, folder, mode, **variables):
    """Fails unless the service's results were right throughout."""
    preload = {"LD_PRELOAD": cudelta.text("--print-preload").strip()}
    with subprocess.Popen(
        workloads.command(f"{SERVICE} {mode}"),
        cwd=folder,
        env={**os.environ, **preload, "CUDELTA_OUTPUT": "run.cudelta", **variables},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
            assert (process.communicate(timeout=60)[0], process.returncode) == ("right\n", 0)
        finally:
            process.kill()


def older_cupti(version):
    libraries = os.environ.get("CUDELTA_TEST_CUPTIS", NSIGHT)
    return (glob.glob(f"{libraries}/libcupti.so.{version}") or pytest.skip("no such CUPTI"))[0]


def resident_kb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e3


def launches_of(trace):
    """The names of the calls that launched its kernels, with None for a kernel without one."""
    query = (
        "SELECT DISTINCT launch.name FROM events AS kernel LEFT JOIN events AS launch"
        " ON launch.id = kernel.parent WHERE kernel.kind = 'kernel'"
    )
    return {name for (name,) in trace.rows(query)}


def check_window(trace):
    """No stream's kernels take longer than the window, as they would with false end times."""
    query = (
        "SELECT sum(duration_ns) <= max(end_ns) - min(start_ns) FROM events"
        " WHERE kind = 'kernel' GROUP BY stream"
    )
    assert trace.is_whole
    assert set(trace.rows(query)) == {(1,)}


def test_200_captures_leave_results_right_and_memory_flat(cudelta, recording, workloads):
    def make(folder):
        sizes = []
        with serving(cudelta, workloads, folder, "threads", CUDELTA_ON_DEMAND="1") as process:
            for number in range(200):
                path = folder / f"{number}.cudelta"
                cudelta.text("capture", process.pid, "--duration", "100ms", "-o", path)
                sizes.append(resident_kb(process.pid))
        (folder / "sizes.json").write_text(json.dumps(sizes))

    folder, seen = recording("captures", make), set()
    sizes = json.loads((folder / "sizes.json").read_text())
    for number in range(200):
        trace = Trace(cudelta, folder / f"{number}.cudelta")
        check_window(trace)
        seen |= launches_of(trace)
    assert None not in seen
    assert {"cudaGraphLaunch", "cudaLaunchKernel"} <= seen
    assert statistics.median(sizes[-20:]) - statistics.median(sizes[20:40]) < 4000


@pytest.mark.parametrize("version", ["11.8", "12.9"])
def test_flight_recorder_with_an_older_cupti(cudelta, recording, workloads, version):
    def make(folder):
        flight = {"CUDELTA_KEEP": "2s", "CUDELTA_CUPTI": older_cupti(version)}
        with serving(cudelta, workloads, folder, "threads", **flight) as process:
            time.sleep(5)
            cudelta.text("capture", process.pid, "-o", folder / "dump.cudelta")

    trace = Trace(cudelta, recording(f"flight-{version}", make) / "dump.cudelta")
    assert trace.is_whole
    assert {"cudaGraphLaunch", "cudaLaunchKernel"} <= launches_of(trace)


@pytest.mark.parametrize("version", ["12.2", "12.6", "12.9"])
def test_100_captures_with_an_older_cupti(cudelta, recording, workloads, version):
    def make(folder):
        on_demand = {"CUDELTA_ON_DEMAND": "1", "CUDELTA_CUPTI": older_cupti(version)}
        with serving(cudelta, workloads, folder, "threads", **on_demand) as process:
            capture = ["capture", process.pid, "--duration", "30ms", "-fo", folder / "last.cudelta"]
            for _ in range(100):
                cudelta.text(*capture, timeout=20)

    trace = Trace(cudelta, recording(f"late-{version}", make) / "last.cudelta")
    check_window(trace)
    assert None not in launches_of(trace)


@pytest.mark.parametrize("version", ["11.8", "12.1", "12.6", "13.0"])
def test_window_closes_under_threads_and_graphs(cudelta, recording, workloads, version):
    def make(folder):
        window = {"CUDELTA_DELAY": "20s", "CUDELTA_DURATION": "1s"}
        chosen = {"CUDELTA_CUPTI": older_cupti(version)}
        with serving(cudelta, workloads, folder, "threads", **window, **chosen):
            time.sleep(22)

    trace = Trace(cudelta, recording(f"window-{version}", make) / "run.cudelta")
    check_window(trace)
    assert {"cudaGraphLaunch", "cudaLaunchKernel"} <= launches_of(trace)


def test_stall_in_five_minutes_is_dumped_and_its_line_named(cudelta, recording, workloads, root):
    def make(folder):
        flight = {"CUDELTA_KEEP": "20s", "CUDELTA_ON_STALL": "1s"}
        with serving(cudelta, workloads, folder, "paced", **flight) as process:
            time.sleep(30)
            for start_up in folder.glob("*stall*"):
                start_up.unlink()
            time.sleep(235)
            cudelta.text("capture", process.pid, "-o", folder / "usual.cudelta")
            time.sleep(25)
            print(file=process.stdin, flush=True)
            time.sleep(10)

    folder = recording("stall", make)
    [dump] = folder.glob("run.stall-*.cudelta")
    lines = (root / SERVICE).read_text().splitlines()
    [line] = [number for number, text in enumerate(lines, 1) if text.endswith("# the stall")]
    assert Trace(cudelta, dump).is_whole
    assert f"service.py:{line}" in cudelta.text("diff", folder / "usual.cudelta", dump)
