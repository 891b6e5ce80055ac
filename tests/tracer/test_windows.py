"""Long-running services: recording a part, and keeping every restart."""

import os
import re
import signal
import socket
from pathlib import Path

import pytest
from exported import Trace


def test_window_is_a_complete_trace_and_cupti_is_off_after_it(lab):
    """Each phase's kernels have a duration of their own."""
    steps = "launch 5 1000 sleep 1500 launch 7 2000 sleep 2000 launch 9 3000 sync enabled"

    def run(cupti):
        window = {"CUDELTA_DELAY": "1.2s", "CUDELTA_DURATION": "1.8s"}
        return lab.run(steps, cupti=cupti, **window)

    for outcome in lab.together(run, ["11.4", "13.0"]):
        assert (outcome.status, outcome.output, outcome.notices) == (0, "0\n", [])
        assert outcome.trace.events("kernel", "duration_ns") == [2000] * 7
        assert outcome.trace.events("call", "name") == ["cudaLaunchKernel"] * 7
        assert outcome.trace.is_whole
        assert lab.cudelta.json("report", outcome.path)["startup_ns"] is None


@pytest.mark.parametrize("delay", [None, "300ms"])
def test_window_closes_while_threads_launch_graphs(lab, delay):
    def run(cupti):
        window = {"CUDELTA_DELAY": delay, "CUDELTA_DURATION": "300ms"}
        steps = "init graphs graphs sleep 2500 enabled"
        return lab.run(steps, cupti=cupti, STAND_IN_FAULT="slow graphs", **window)

    for outcome in lab.together(run, ["11.4", "12.9", "13.0"]):
        assert (outcome.status, outcome.output, outcome.trace.is_whole) == (0, "0\n", True)
        assert outcome.trace.kernels > 0


@pytest.mark.parametrize("first, kernels", [("launch 5 1000", 6), ("every-way", 5)])
def test_work_that_outlasts_the_window_is_kept_unless_graphs_could_spoil_it(lab, first, kernels):
    outcome = lab.run(f"{first} launch 1 1500000000 sync", CUDELTA_DURATION="500ms")
    assert (outcome.trace.kernels, outcome.trace.is_whole, outcome.notices) == (kernels, True, [])


def test_cupti_is_not_loaded_before_the_window(lab):
    outcome = lab.run("launch 1 1000 has-cupti sleep 1500 has-cupti", CUDELTA_DELAY="1s")
    assert outcome.output == "no CUPTI\nCUPTI\n"


def test_old_cupti_records_from_the_start_unless_told_to_come_late(lab):
    def run(variables):
        steps = "every-way sleep 1700 every-way sync"
        return lab.run(steps, CUDELTA_DELAY="1s", **variables).trace

    late, *others = lab.together(
        run,
        [
            {"cupti": "11.4", "CUDELTA_LATE_ATTACH": 1},
            {"cupti": "11.4"},
            {"cupti": "12.9", "STAND_IN_DRIVER": 13000},
            {"cupti": "13.0"},
        ],
    )
    assert (late.kernels, "CUDA graphs" in late.notices, late.is_whole) == (2, True, False)
    for trace in others:
        assert (trace.kernels, trace.notices, trace.is_whole) == (5, "", True)


def test_finished_window_survives_a_kill(lab):
    outcome = lab.run("launch 5 1000 sleep 1000 raise 9", CUDELTA_DURATION="200ms")
    assert (outcome.trace.kernels, outcome.trace.is_whole) == (5, True)


@pytest.mark.parametrize("cupti", ["11.4", "13.0"])
def test_program_that_ends_before_its_window(lab, cupti):
    outcome = lab.run("launch 5 1000 sync reset", cupti=cupti, CUDELTA_DELAY="1h")
    [notice] = outcome.notices
    assert "before --delay" in notice
    assert outcome.trace.rows("SELECT kind FROM events") == []


def test_size_limit(lab):
    outcome = lab.run("launch 200000 100 sync sleep 500 enabled", CUDELTA_MAX_SIZE="100K")
    [notice] = outcome.notices
    assert "size limit" in notice
    assert 50_000 < outcome.path.stat().st_size <= 100_000
    assert (outcome.output, outcome.trace.cut_short, outcome.trace.dropped) == ("0\n", False, 0)
    assert 1000 < outcome.trace.kernels < 200_000


def test_restarted_service_keeps_every_run(lab):
    name = "%h-%t-%p-100%%.cudelta"
    folder = lab.run("launch 1 1000", CUDELTA_OUTPUT=name).folder
    lab.run("launch 2 1000", folder=folder, CUDELTA_OUTPUT=name)
    traces = {path.name: Trace(lab.cudelta, path) for path in folder.iterdir()}
    assert sorted(trace.kernels for trace in traces.values()) == [1, 2]
    for name, trace in traces.items():
        [(pid,)] = trace.rows("SELECT pid FROM processes")
        host = re.escape(socket.gethostname())
        assert re.fullmatch(rf"{host}-\d{{8}}-\d{{6}}-{pid}-100%\.cudelta", name)


@pytest.mark.parametrize("first", ["program", "record"])
def test_pid_1_stopped_with_sigterm(lab, unshare, first):
    """As a container is stopped. PID 1 survives a signal that it has no handler for."""
    if first == "program" and lab.cudelta.emulator:
        pytest.skip("the emulator acts on a fatal signal by itself, and hangs as PID 1")
    container = unshare("--user", "--map-root-user", "--pid", "--kill-child", "--mount-proc")
    program = lab.host("launch 100 1000 sync say ready sleep 1500 say survived raise 9 _exit 9")
    if first == "record":
        process = lab.command("record", "-o", "run.cudelta", *program, prefix=container)
    else:
        preload = f"LD_PRELOAD={lab.preload(lab.tracer)}"
        process = lab.start([*container, "env", preload, *program], LD_PRELOAD=None)
    assert process.stdout.readline() == "ready\n"
    pid_1 = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
    os.kill(pid_1, signal.SIGTERM)
    outcome = lab.finish(process)
    assert (outcome.trace.kernels, outcome.trace.is_whole) == (100, True)
    assert (outcome.status, outcome.output) == (
        (143, "") if first == "record" else (9, "survived\n")
    )
