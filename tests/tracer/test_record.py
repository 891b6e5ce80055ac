"""`cudelta record`."""

import fcntl
import os
import pwd
import shutil
import signal
import subprocess
import termios

import pytest
from exported import Trace
from jetson_trees import TREES, lay_out


@pytest.mark.parametrize("ending, status", [("", 0), ("exit 3", 3), ("raise 15", 143)])
def test_output_and_status_are_the_commands(lab, ending, status):
    outcome = lab.record("--", *lab.host(f"every-way say done {ending}"))
    assert (outcome.status, outcome.output, outcome.trace.is_whole) == (status, "done\n", True)
    assert "5 kernels and 1 copy from 1 process" in outcome.notices[0]
    assert outcome.notices[1:] == ["cudelta: next: cudelta report run.cudelta"]


def test_killed_command_is_said_to_be_cut_short(lab):
    outcome = lab.record(*lab.host("launch 1 1000 sleep 300 raise 9"))
    assert outcome.status == 137
    assert "cut short" in outcome.notices[1]


def test_sigterm_reaches_the_command(lab):
    steps = "launch 9 1000 say ready await-input"
    process = lab.command("record", "-o", "run.cudelta", *lab.host(steps))
    process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    outcome = lab.finish(process, closes_input=False)
    assert (outcome.status, outcome.trace.kernels, outcome.trace.is_whole) == (143, 9, True)


def test_hang_up_reaches_the_command_of_a_session_leader(lab, tmp_path):
    """As under `ssh -t`, where the kernel tells nobody but the leader."""
    controller, terminal = os.openpty()
    steps = "launch 9 1000 say ready sleep 20000"
    with subprocess.Popen(
        [*lab.cudelta.command, "record", *lab.host(steps)],
        cwd=tmp_path,
        env=lab.variables(LD_PRELOAD=lab.preload() or None),
        stdin=terminal,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    ) as process:
        os.close(terminal)
        process.stdout.readline()
        os.close(controller)
    assert process.returncode == 128 + signal.SIGHUP


def test_command_without_cuda_gets_a_trace_that_says_so(lab):
    outcome = lab.record(*lab.host("exit 3"))
    assert outcome.status == 3
    assert "never used CUDA" in outcome.notices[-1]
    report = lab.cudelta.json("report", outcome.path)
    assert [finding["rule"] for finding in report["findings"]] == ["no-gpu-work"]
    assert report["environment"]["linux"]


def test_command_that_dies_before_cuda_is_said_to(lab):
    outcome = lab.record(*lab.host("raise 9"))
    assert outcome.status == 137
    assert "died (Killed) before anything was recorded" in outcome.notices[0]


def test_command_that_is_killed_before_its_window_is_not_said_to_lack_cuda(lab):
    outcome = lab.record("--delay", "1h", *lab.host("launch 1 1000 raise 9"))
    assert "before --delay had passed" in outcome.notices[-1]


def test_missing_command_leaves_no_file(lab):
    outcome = lab.record("no-such-program")
    assert (outcome.status, len(outcome.notices), outcome.path.exists()) == (127, 1, False)


def test_existing_trace_is_replaced_only_by_force(lab):
    folder = lab.record(*lab.host("launch 1 1000")).folder
    refused = lab.record(*lab.host("say ran launch 2 1000"), folder=folder)
    assert (refused.status, refused.output, refused.trace.kernels) == (2, "", 1)
    assert "--force" in refused.errors
    assert lab.record("--force", *lab.host("launch 3 1000"), folder=folder).trace.kernels == 3


@pytest.mark.parametrize("ending, status", [(None, 127), ("exit 1", 1), ("raise 9", 137)])
def test_force_keeps_the_old_trace_if_the_command_fails_before_cuda(lab, ending, status):
    folder = lab.record(*lab.host("launch 2 1000")).folder
    command = lab.host(ending) if ending else ["no-such-program"]
    outcome = lab.record("--force", *command, folder=folder)
    assert (outcome.status, outcome.trace.kernels) == (status, 2)
    assert "still holds the earlier recording" in outcome.notices[-1]
    assert lab.record("--force", *lab.host("exit 0"), folder=folder).trace.kernels == 0


@pytest.mark.parametrize("options", [[], ["--force"], ["--force", "--repeat", 1]], ids=str)
def test_second_record_to_one_name_is_refused(lab, options):
    arguments = ["record", "-o", "run.cudelta", *options]
    first = lab.command(*arguments, *lab.host("say ready await-input launch 3 1000"))
    first.stdout.readline()
    second = lab.finish(lab.command(*arguments, *lab.host("say ran"), folder=first.folder))
    assert (second.status, second.output) == (2, "")
    assert "another `cudelta record` is writing" in second.errors
    [path] = lab.finish(first).folder.iterdir()
    assert Trace(lab.cudelta, path).kernels == 3


def test_stale_repeats_are_named_and_of_another_series(lab):
    program = lab.host("launch 1 1000")
    folder = lab.record("--repeat", 4, *program).folder
    outcome = lab.record("--force", "--repeat", 2, *program, folder=folder)
    stale = [line.split()[1] for line in outcome.notices if "earlier recording" in line]
    assert stale == ["run.3.cudelta", "run.4.cudelta"]
    a, b, c, d = (Trace(lab.cudelta, path).facts["series"] for path in sorted(folder.iterdir()))
    assert a == b != c == d


def test_driver_that_ignores_the_injection_is_not_taken_for_no_cuda(lab):
    outcome = lab.record(*lab.host("launch 1 1000 _exit 0"), STAND_IN_FAULT="no injection")
    [notice] = outcome.notices
    assert "ignores CUDA_INJECTION64_PATH" in notice
    assert not outcome.path.exists()


@pytest.mark.parametrize("ending, count", [("", 3), ("exit 1", 1)])
def test_repeat_stops_at_a_failure(lab, ending, count):
    outcome = lab.record("--repeat", 3, *lab.host(f"launch 2 1000 {ending}"))
    paths = sorted(outcome.folder.iterdir())
    assert [path.name for path in paths] == [f"run.{n + 1}.cudelta" for n in range(count)]
    assert [Trace(lab.cudelta, path).kernels for path in paths] == [2] * count


def test_options_reach_the_tracer(lab):
    options = ["--graphs", "whole", "--anonymous", "--duration", "300ms", "--max-size", "1M"]
    trace = lab.record(*options, *lab.host("every-way sleep 900 every-way")).trace
    assert (trace.kernels, len(trace.events("graph", "id"))) == (2, 1)
    assert trace.rows("SELECT host FROM processes") == [(None,)]


@pytest.mark.parametrize(
    "options",
    [
        ["--delay", "soon"],
        ["--duration", "0"],
        ["--max-size", "1K"],
        ["--graphs", "some"],
        ["--repeat", "0"],
        ["--unknown"],
        ["-o", "/nowhere/run.cudelta"],
    ],
    ids=" ".join,
)
def test_bad_option_runs_nothing(lab, options):
    outcome = lab.record(*options, *lab.host("say ran"))
    assert (outcome.status, outcome.output, len(outcome.notices)) == (2, "", 1)
    assert options[0] in outcome.errors or options[-1] in outcome.errors


def test_users_own_preload_is_kept(lab):
    outcome = lab.record(*lab.host("variable LD_PRELOAD"), LD_PRELOAD=lab.preload("libm.so.6"))
    assert outcome.output == lab.preload("libm.so.6", lab.tracer) + "\n"


def test_another_tools_hook_is_refused(lab):
    outcome = lab.record(*lab.host("say ran"), CUDA_INJECTION64_PATH="/other.so")
    assert (outcome.status, outcome.output) == (2, "")
    assert "/other.so" in outcome.errors


def test_sudo_on_a_jetson_keeps_the_callers_file_and_packages(lab, tmp_path):
    """A shell named sudo stands in: it resets the variables, and stays as the parent."""
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    caller = pwd.getpwnam("nobody")
    shutil.copy(shutil.which("sh"), tmp_path / "sudo")
    reset = (
        "env -u PYTHONPATH -u LD_LIBRARY_PATH -u API_TOKEN -u LD_PRELOAD -u HF_HOME"
        " PATH=/usr/bin:/bin"
        f' SUDO_UID={caller.pw_uid} SUDO_GID={caller.pw_gid} "$@"; exit $?'
    )
    outcome = lab.record(
        *lab.host("launch 4 1000 exec env"),
        prefix=[tmp_path / "sudo", "-c", reset, "sudo"],
        cupti="11.4",
        CUDELTA_SYSROOT=lay_out(tmp_path, TREES["xavier"]),
        PYTHONPATH="/callers/packages",
        PYTHONUSERBASE=None,
        API_TOKEN="secret",
        LD_PRELOAD=lab.preload("libm.so.6"),
        HF_HOME="/callers/models",
    )
    seen = dict(line.split("=", 1) for line in outcome.output.splitlines() if "=" in line)
    assert (seen["PYTHONPATH"], seen["PATH"]) == ("/callers/packages", os.environ["PATH"])
    assert seen["PYTHONUSERBASE"] == f"{caller.pw_dir}/.local"
    assert seen["LD_PRELOAD"] == lab.preload("libm.so.6", lab.tracer)
    assert seen["HF_HOME"] == "/callers/models"
    assert "API_TOKEN" not in seen
    assert (outcome.path.stat().st_uid, outcome.trace.kernels) == (caller.pw_uid, 4)
    assert outcome.trace.facts["l4t"] == "35.4.1"


def test_file_given_to_the_caller_can_be_written_in_a_protected_folder(lab):
    preload = lab.preload(lab.cudelta.build / "tests" / "libprotected_files.so")
    steps = "launch 4 1000 sleep 300 reuse-descriptors own launch 3 1000"
    outcome = lab.record(*lab.host(steps), LD_PRELOAD=preload)
    assert (outcome.trace.kernels, outcome.trace.is_whole) == (7, True)
