"""`record --keep` and `--on-stall`. Each phase's kernels have a duration of their own."""

import signal
import time

import pytest
from exported import Trace

CUPTIS = ["11.4", "13.0"]


def seconds_of(trace):
    starts = trace.events("kernel", "start_ns")
    return (starts[-1] - starts[0]) / 1e9


def longest_silence(trace):
    starts = trace.events("kernel", "start_ns")
    return max(later - earlier for earlier, later in zip(starts, starts[1:])) / 1e9


def test_short_run_is_kept_whole_with_its_start(lab):
    outcome = lab.record("--keep", "1m", *lab.host("launch 100 1000 sync fail-to-exec every-way"))
    assert (outcome.trace.kernels, outcome.trace.is_whole) == (105, True)
    assert lab.cudelta.json("report", outcome.path)["startup_ns"] is not None


def test_exit_writes_the_latest_stretch_which_stands_alone(lab):
    def run(cupti):
        steps = "push outer launch 50 7000 busy 5000 900000"
        return lab.run(f"{steps} sync", cupti=cupti, CUDELTA_KEEP="1.5s", STAND_IN_FAULT="drops")

    for outcome in lab.together(run, CUPTIS):
        trace = outcome.trace
        assert (outcome.status, trace.is_whole, trace.notices) == (0, True, "")
        assert set(trace.events("kernel", "duration_ns")) == {900000}
        assert 0.5 < seconds_of(trace) <= 1.5
        assert {"gpu", "linux", "cupti", "tool"} <= set(trace.facts)
        [(name, duration)] = trace.events("range", "name, duration_ns")
        assert (name, duration < 3e9) == ("outer", True)
        assert lab.cudelta.json("report", outcome.path)["startup_ns"] is None


def test_size_bounds_the_dump_and_no_launch_is_missing_in_it(lab):
    outcome = lab.run("launch 150000 100 sleep 1500 launch 999 200 sync", CUDELTA_KEEP="100K")
    durations = outcome.trace.events("kernel", "duration_ns")
    assert outcome.path.stat().st_size < 110_000
    assert (durations.count(200), outcome.trace.is_whole) == (999, True)
    assert len(durations) < 100_000


def test_losses_are_those_of_the_dump(lab):
    trace = lab.run("launch 9 1000 sleep 1500", CUDELTA_KEEP="1m", STAND_IN_FAULT="drops").trace
    assert trace.dropped == 17


@pytest.mark.parametrize("cupti", CUPTIS)
def test_captures_stand_alone_and_compare(lab, cupti):
    process = lab.start_service("init serve", cupti=cupti, CUDELTA_KEEP="2s")
    time.sleep(3)
    past, coming = lab.capture(process.pid), lab.capture(process.pid, "--duration", "700ms")
    process.send_signal(signal.SIGTERM)
    last = lab.finish(process, closes_input=False)
    for outcome, least, most in (past, 1, 2), (coming, 0.2, 0.7):
        assert (outcome.status, outcome.trace.is_whole, outcome.trace.notices) == (0, True, "")
        assert least < seconds_of(outcome.trace) <= most
        assert outcome.trace.facts["cupti"] == cupti
    assert (last.status, last.trace.cut_short) == (-signal.SIGTERM, False)
    assert "verdict" in lab.cudelta.json("diff", past.path, last.path)


def test_capture_of_a_stuck_gpu_says_what_is_missing(lab):
    steps = "launch 5 1000 sleep 800 launch 15 2000000000 await-input"
    process = lab.start_service(steps, CUDELTA_KEEP="1m")
    time.sleep(1.2)
    trace = lab.capture(process.pid).trace
    lab.finish(process)
    assert trace.events("kernel", "duration_ns")[:5] == [1000] * 5
    assert "still running" in trace.events("gap", "name")[0]


def test_stall_is_dumped_with_what_came_before_and_after(lab):
    def run(cupti):
        steps = "busy 2500 700000 sleep 1500 busy 3000 900000"
        return lab.run(steps, cupti=cupti, CUDELTA_KEEP="5s", CUDELTA_ON_STALL="1s")

    for outcome in lab.together(run, CUPTIS):
        [path] = outcome.folder.glob("run.stall-*.cudelta")
        trace = Trace(lab.cudelta, path)
        assert path.name in outcome.errors
        assert (trace.is_whole, trace.notices) == (True, "")
        assert set(trace.events("kernel", "duration_ns")) == {700000, 900000}
        assert 1.4 < longest_silence(trace) < 2.5


def test_stalls_are_dumped_once_each_and_not_too_often(lab):
    def dumps(case):
        outcome = lab.run(case[0], CUDELTA_KEEP="4s", CUDELTA_ON_STALL=case[1])
        return len(list(outcome.folder.glob("*stall*")))

    cases = [
        ("init sleep 2000 busy 4000 900000", "1s"),
        ("busy 500 900000 sleep 7000", "1s"),
        ("launch 1 1000 sleep 100 " * 70, "20ms"),
    ]
    steady, endless, frequent = lab.together(dumps, cases)
    assert (steady, endless) == (0, 1)
    assert 2 <= frequent <= 4


@pytest.mark.parametrize(
    "options",
    [
        "--keep soon",
        "--keep 1K",
        "--keep 0",
        "--on-stall 1s",
        "--keep 3s --on-stall 2s",
        "--keep 3s --on-stall 1ms",
        "--keep 3s --on-demand",
        "--duration 3s --on-demand",
        "--on-demand",
    ],
)
def test_options_that_make_no_sense_run_nothing(lab, options):
    outcome = lab.record(*options.split(), *lab.host("say ran"))
    assert (outcome.status, outcome.output, len(outcome.notices)) == (2, "", 1)
    assert [word for word in options.split() if word.startswith("--")][-1] in outcome.errors
