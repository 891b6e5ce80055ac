"""However a program ends, its trace keeps what had finished, and says what it lacks."""

import signal
import time

import pytest
from exported import Trace

CUPTIS = ["11.4", "13.0"]


@pytest.mark.parametrize("cupti", CUPTIS)
@pytest.mark.parametrize(
    "ending, status",
    [("", 0), ("exit 3", 3), ("_exit 4", 4), ("exec true", 0), ("raise 15", -15), ("reset", 0)],
)
def test_own_ending_keeps_everything(lab, cupti, ending, status):
    outcome = lab.run(f"launch 5000 100 sync {ending}", cupti=cupti)
    assert (outcome.status, outcome.notices) == (status, [])
    assert (outcome.trace.kernels, outcome.trace.is_whole) == (5000, True)


@pytest.mark.parametrize("hook", ["LD_PRELOAD", "CUDA_INJECTION64_PATH"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_keeps_everything_and_still_ends_the_program(lab, hook, number):
    alone = {"LD_PRELOAD": None, hook: lab.tracer} if hook != "LD_PRELOAD" else {}
    outcome = lab.signal("launch 5000 100 sync say ready await-input", number, **alone)
    assert (outcome.status, outcome.trace.kernels, outcome.trace.is_whole) == (-number, 5000, True)


def test_signal_that_interrupts_cupti(lab):
    """The thread is then likely to hold the lock that the flush needs."""
    for _ in range(8):
        outcome = lab.signal("launch 1000 100 say ready launch 100000000 100", signal.SIGTERM)
        assert (outcome.status, outcome.trace.cut_short) == (-signal.SIGTERM, False)
        assert outcome.trace.kernels >= 1000


def test_failed_exec_goes_on_recording(lab):
    trace = lab.run("launch 10 1000 sync fail-to-exec launch 10 1000 sync").trace
    assert (trace.kernels, trace.is_whole) == (20, True)


def test_kill_after_a_failed_exec_reads_as_cut_short(lab):
    trace = lab.run("launch 10 1000 sync fail-to-exec launch 10 1000 sleep 2000 raise 9").trace
    assert (trace.kernels, trace.cut_short) == (20, True)


def test_kill_loses_two_seconds_at_most_at_any_rate(lab):
    """The GPU is busy from the start, so the kernels' time says how far the trace reaches."""
    seconds = 4
    loads = [f"busy {seconds}000 {ns}" for ns in (50_000, 5_000_000, 300_000_000)]
    loads.append(f"launch 1000 20000000 sleep {seconds}000")  # the host is far ahead

    def kill(load):
        return lab.run(f"{load} raise 9").trace

    for load, trace in zip(loads, lab.together(kill, loads)):
        ends, starts = trace.events("kernel", "end_ns"), trace.events("kernel", "start_ns")
        assert trace.cut_short
        assert "cut short" in trace.notices
        assert max(ends) - min(starts) >= (seconds - 2) * 1e9, load


def test_slow_nvml_loses_no_records(lab):
    steps = "launch 1 1000 sleep 700" + " launch 2000 100 sleep 20" * 40 + " sync"
    trace = lab.run(steps, LD_LIBRARY_PATH=lab.nvml, STAND_IN_NVML="slow").trace
    assert (trace.kernels, trace.is_whole, trace.facts["driver"]) == (80_001, True, "535.104.05")


def test_trace_can_be_read_while_it_grows(lab):
    process = lab.start("launch 10 1000 say ready await-input launch 10 1000 sync")
    process.stdout.readline()
    time.sleep(2)
    early = Trace(lab.cudelta, process.folder / "run.cudelta")
    late = lab.finish(process).trace
    assert (early.kernels, early.cut_short, late.kernels, late.cut_short) == (10, True, 20, False)


def test_dropped_and_untimed_records_are_counted(lab):
    dropped = lab.run("launch 100 1000 sync", STAND_IN_FAULT="drops").trace
    untimed = lab.run("launch 100 1000 sync", STAND_IN_FAULT="untimed").trace
    assert (dropped.dropped, untimed.untimed, untimed.kernels) == (17, 20, 80)


@pytest.mark.parametrize("cupti", CUPTIS)
def test_launches_without_kernels_are_a_loud_failure(lab, cupti):
    outcome = lab.run("launch 100 1000 sync", cupti=cupti, STAND_IN_FAULT="no kernels")
    [notice] = outcome.notices
    assert "FAILED: 100 kernels were launched" in notice
    assert "FAILED" in outcome.trace.notices


def test_step_of_the_wall_clock_distorts_nothing(lab):
    cases = [(cupti, step) for cupti in CUPTIS for step in (86400, -3600)]

    def run(case):
        steps = f"launch 5 1000 sleep 1500 step-clock {case[1]} sleep 1000 launch 5 1000 sync"
        return lab.run(steps, cupti=case[0]).trace

    for trace in lab.together(run, cases):
        starts = trace.events("kernel", "start_ns")
        assert trace.events("kernel", "duration_ns") == [1000] * 10
        assert 2.5e9 <= starts[5] - starts[4] < 20e9


def test_existing_file_is_replaced_only_by_force(lab):
    first = lab.run("launch 1 1000")
    before = first.path.read_bytes()
    second = lab.run("launch 2 1000", folder=first.folder)
    [beside] = set(first.folder.iterdir()) - {first.path}
    assert beside.name in second.errors
    assert (first.path.read_bytes(), Trace(lab.cudelta, beside).kernels) == (before, 2)
    assert lab.run("launch 3 1000", folder=first.folder, CUDELTA_FORCE=1).trace.kernels == 3


@pytest.mark.parametrize("cupti", CUPTIS)
def test_driver_api_that_ends_its_context_keeps_its_last_kernels(lab, cupti):
    assert lab.run("launch 10 1000 sync reset-context", cupti=cupti).trace.kernels == 10


@pytest.mark.parametrize("cupti", CUPTIS)
def test_query_that_can_load_a_library_is_traced(lab, cupti):
    trace = lab.run("free-memory launch 1 1000", cupti=cupti).trace
    assert trace.events("call", "name") == ["cudaMemGetInfo", "cudaLaunchKernel"]
