"""`record --on-demand` and `cudelta capture`."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

ON_DEMAND = {"CUDELTA_ON_DEMAND": 1}
SHORT = ["--duration", "300ms"]


@contextlib.contextmanager
def service(lab, steps="init serve", **variables):
    process = lab.start_service(steps, **ON_DEMAND, **variables)
    try:
        yield process
    finally:
        process.outcome = lab.finish(process)


def check_refused(outcome, words):
    assert (outcome.status, list(outcome.folder.iterdir())) == (2, [])
    assert words in outcome.errors


def await_writer(pid, runs=True):
    for _ in range(2000):
        with contextlib.suppress(OSError):
            names = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/comm")]
            if ("cudelta-writer\n" in names) == runs:
                return
        time.sleep(0.01)
    pytest.fail("the window did not open or close")


def test_unasked_it_loads_no_cupti_and_writes_nothing(lab):
    outcome = lab.run("ranges launch 9 1000 sleep 300 has-cupti exit 3", **ON_DEMAND)
    assert (outcome.status, outcome.output) == (3, "no CUPTI\n")
    assert list(outcome.folder.iterdir()) == []


@pytest.mark.parametrize("cupti", ["10.2", "11.4", "12.9", "13.0"])
def test_each_capture_is_a_whole_trace_and_cupti_is_off_between_them(lab, cupti):
    with service(
        lab,
        "push outer init background serve enabled",
        cupti=cupti,
        CUDELTA_LATE_ATTACH=int(cupti < "12"),
    ) as process:
        captures = [lab.capture(process.pid, *SHORT) for _ in range(3)]
    assert (process.outcome.status, process.outcome.output) == (0, "0\n"), process.outcome.errors
    for capture in captures:
        trace = capture.trace
        assert (capture.status, trace.is_whole, trace.notices) == (0, True, "")
        assert trace.kernels > 0
        assert None not in trace.events("kernel", "parent")
        assert {"gpu", "linux", "cuda_driver"} <= set(trace.facts)
        assert trace.facts["cupti"] == cupti
        assert trace.events("range", "name") == ["outer"]
        assert capture.path.stat().st_mode & 0o777 == 0o600
        assert lab.cudelta.json("report", capture.path)["startup_ns"] is None
    assert len({capture.path.read_bytes()[30:38] for capture in captures}) == 3, "run IDs"


def test_warning_from_the_start_is_in_every_capture(lab):
    with service(lab, CUDELTA_GRAPHS="some") as process:
        for _ in range(2):
            assert lab.capture(process.pid, *SHORT).trace.notices.count("--graphs") == 1


def test_memory_and_descriptors_stay_flat(lab):
    def usage(pid):
        resident_kb = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4
        return resident_kb, len(os.listdir(f"/proc/{pid}/fd"))

    with service(lab) as process:
        usages = []
        for _ in range(70):
            assert lab.capture(process.pid, "--duration", "20ms").status == 0
            usages.append(usage(process.pid))
    assert min(count for _, count in usages[-5:]) == min(count for _, count in usages[:5])
    # Each window's threads take over the stacks and heaps of earlier ones, which fill at first.
    assert lab.sanitizers or lab.cudelta.emulator or usages[-1][0] - usages[39][0] < 1000


def test_pid_of_record_stands_for_all_that_it_started(lab):
    program = " ".join(lab.host("init background sleep 3000"))
    process = lab.command("record", "--on-demand", "sh", "-c", f"{program} & {program}; wait")
    for _ in range(2):
        lab.await_notice(process, "cudelta capture")
    capture = lab.capture(process.pid, *SHORT)
    outcome = lab.finish(process)
    assert (outcome.status, list(outcome.folder.iterdir())) == (0, [])
    assert (len(capture.trace.kernels_by_process), capture.trace.is_whole) == (2, True)


def test_capture_sees_the_power_mode_of_its_own_time(lab, tmp_path):
    governor = tmp_path / "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"
    governor.parent.mkdir(parents=True)
    with service(lab, CUDELTA_SYSROOT=tmp_path) as process:
        for name in "performance", "powersave":
            governor.write_text(name)
            assert lab.capture(process.pid, *SHORT).trace.facts["cpu_governor"] == name


@pytest.mark.parametrize("number, is_whole", [(signal.SIGTERM, True), (signal.SIGKILL, False)])
def test_program_that_ends_during_a_capture(lab, number, is_whole):
    with service(lab) as process:
        capture = lab.command("capture", process.pid, "-o", "run.cudelta", "--duration", "1h")
        await_writer(process.pid)
        time.sleep(2)
        process.send_signal(number)
        outcome = lab.finish(capture)
    assert (process.outcome.status, outcome.status) == (-number, 0)
    assert (outcome.trace.cut_short, outcome.trace.kernels > 0) == (not is_whole, True)
    assert ("ended during the capture" in outcome.errors) != is_whole


def test_one_capture_at_a_time_and_an_interrupted_one_closes_its_window(lab):
    with service(lab) as process:
        first = lab.command("capture", process.pid, "--duration", "1h")
        await_writer(process.pid)
        check_refused(lab.capture(process.pid), "another capture")
        first.send_signal(signal.SIGINT)
        assert list(lab.finish(first).folder.iterdir()) == []
        await_writer(process.pid, runs=False)
        time.sleep(0.3)
        assert lab.capture(process.pid, *SHORT).trace.kernels > 0


def test_program_that_closes_our_descriptor_can_still_be_asked(lab):
    if any("tsan" in library for library in lab.sanitizers):
        pytest.skip("ThreadSanitizer reports the program's close() as a race")
    with service(lab, "init serve reuse-descriptors own sleep 400 say ready serve") as process:
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        assert lab.capture(process.pid, *SHORT).trace.kernels > 0
    assert (process.folder / "own").read_bytes() == b""


@pytest.mark.parametrize(
    "steps, variables, words",
    [
        ("init", {"LD_PRELOAD": None}, "is not traced"),
        ("init", {}, "takes no captures"),
        ("", ON_DEMAND, "has not started CUDA yet"),
        ("init sleep 400", {**ON_DEMAND, "STAND_IN_FAULT": "no permission"}, "may not trace"),
        ("init sleep 400", {**ON_DEMAND, "STAND_IN_FAULT": "refuses kernels"}, "CUDELTA_CUPTI"),
        ("init sleep 400", {**ON_DEMAND, "cupti": "11.4"}, "record with --keep"),
        (
            "init sleep 400",
            {**ON_DEMAND, "cupti": "11.4", "STAND_IN_DRIVER": 13000, "STAND_IN_FAULT": "crash"},
            "record with --keep",
        ),
        ("init profile sleep 400", ON_DEMAND, "another profiler"),
    ],
)
def test_process_that_cannot_be_captured(lab, steps, variables, words):
    process = lab.start(f"{steps} say ready await-input", **variables)
    process.stdout.readline()
    check_refused(lab.capture(process.pid), words)
    assert lab.finish(process).status == 0


def test_old_driver_is_told_at_once_what_to_use_instead(lab):
    [notice] = lab.run("init sleep 400", cupti="11.4", **ON_DEMAND).notices
    assert "record with --keep" in notice


def test_dead_process(lab):
    process = lab.start("exit 0")
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    check_refused(lab.capture(process.pid), "no process")
    lab.finish(process)
    check_refused(lab.capture(process.pid), "no process")


@pytest.mark.parametrize("arguments", [[], ["x"], ["1", "2"], ["0"], ["--duration", "0", "x"]])
def test_bad_usage(lab, arguments):
    check_refused(lab.finish(lab.command("capture", *arguments)), "cudelta capture --help")


def test_existing_file_is_replaced_only_by_force(lab):
    with service(lab) as process:
        folder = lab.capture(process.pid, *SHORT).folder
        refused = lab.capture(process.pid, *SHORT, folder=folder)
        assert (refused.status, "--force" in refused.errors) == (2, True)
        assert lab.capture(process.pid, *SHORT, "-f", folder=folder).status == 0


def test_second_user_can_neither_ask_nor_read(lab, native):
    if os.geteuid() != 0:
        pytest.skip("only root can become a second user")
    with tempfile.TemporaryDirectory() as name, service(lab, "init serve has-cupti") as process:
        Path(name).chmod(0o777)
        command = shutil.copy(lab.cudelta.command[0], name)

        def as_other(*arguments):
            other = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", command]
            return subprocess.run(
                [*other, *arguments], cwd=name, capture_output=True, encoding="utf-8", check=False
            )

        asked = as_other("capture", str(process.pid))
        assert (asked.returncode, "only the user of process" in asked.stderr) == (2, True)
        assert "libcupti" not in Path(f"/proc/{process.pid}/maps").read_text()
        assert lab.capture(process.pid, *SHORT, folder=Path(name)).status == 0
        read = as_other("report", "run.cudelta")
        assert (read.returncode, "Permission denied" in read.stderr) == (2, True)
