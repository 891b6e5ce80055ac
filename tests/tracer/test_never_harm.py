"""Whatever fails, the program runs on as it would have, and is told one line with the fix."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from jetson_trees import TREES, lay_out
from sites import pythons

WORK = "launch 100 1000 sync say done exit 3"


def check_unharmed(outcome, *words):
    assert (outcome.status, outcome.output) == (3, "done\n"), outcome.errors
    [notice] = outcome.notices
    assert all(word in notice for word in words), notice


@pytest.mark.parametrize(
    "variables, words",
    [
        ({"CUDELTA_CUPTI": "/nowhere/libcupti.so"}, ["/nowhere/libcupti.so", "CUDELTA_CUPTI"]),
        ({"CUDELTA_CUPTI": "libm.so.6"}, ["no usable CUPTI", "CUDELTA_CUPTI"]),
        ({"CUDELTA_CUPTI": None, "STAND_IN_DRIVER": 10020}, ["no libcupti", "install"]),
        ({"STAND_IN_FAULT": "too old"}, ["older than CUDA 10.2", "nvprof"]),
        ({"STAND_IN_FAULT": "no version"}, ["may not suit this driver", "(999)"]),
        ({"STAND_IN_DRIVER": 10000}, ["CUDA 10.0 is too old", "nvprof --print-gpu-trace"]),
        ({"STAND_IN_DRIVER": 12020}, ["may not suit this driver", "CUDELTA_CUPTI"]),
        ({"STAND_IN_FAULT": "no permission"}, ["sudo cudelta record"]),
        ({"STAND_IN_FAULT": "taken"}, ["another profiler", "run without it"]),
        ({"STAND_IN_FAULT": "refuses kernels"}, ["CUDELTA_CUPTI"]),
    ],
)
def test_unusable_cupti(lab, variables, words):
    outcome = lab.run(WORK, **variables)
    check_unharmed(outcome, "CUDA is not traced", *words)
    assert outcome.trace.kernels == 0
    assert words[0] in outcome.trace.notices


def test_driver_that_ignores_the_injection_is_noticed(lab):
    outcome = lab.run(WORK, STAND_IN_FAULT="no injection")
    check_unharmed(outcome, "CUDA is not traced", "ignores CUDA_INJECTION64_PATH")


def test_anonymous_trace_keeps_the_reason_without_its_folders(lab):
    outcome = lab.run(WORK, CUDELTA_CUPTI="/home/a name/libcupti.so", CUDELTA_ANONYMOUS=1)
    check_unharmed(outcome, "/home/a name/libcupti.so")
    assert "traced: libcupti.so: " in outcome.trace.notices
    assert "a name" not in outcome.trace.notices


@pytest.mark.parametrize("gpus, kernels", [("", 0), ("one is old", 100)])
def test_cupti_that_knows_none_of_the_gpus_is_not_entered(lab, gpus, kernels):
    outcome = lab.run(
        WORK, cupti="11.4", STAND_IN_DRIVER=13000, LD_LIBRARY_PATH=lab.nvml, STAND_IN_NVML=gpus
    )
    assert (outcome.status, outcome.trace.kernels) == (3, kernels)
    assert ("too old for this GPU" in outcome.errors) == (kernels == 0)


@pytest.mark.parametrize(
    "variables",
    [
        {"STAND_IN_DRIVER": 12090},
        {"STAND_IN_FAULT": "13 fails"},
        {"STAND_IN_FAULT": "13 lacks the device"},
    ],
    ids=str,
)
def test_search_finds_the_cupti_that_suits_the_driver(lab, variables):
    folders = f"{lab.stand_in / '13.0'}:{lab.stand_in / '12.9'}"
    trace = lab.run(WORK, CUDELTA_CUPTI=None, LD_LIBRARY_PATH=folders, **variables).trace
    assert (trace.facts["cupti"], trace.kernels) == ("12.9", 100)


def test_cupti_12_is_not_entered_on_thor(lab):
    outcome = lab.run(
        WORK, cupti="12.9", STAND_IN_DRIVER=13000, LD_LIBRARY_PATH=lab.nvml, STAND_IN_NVML="thor"
    )
    check_unharmed(outcome, "too old for this GPU", "CUDA 13.0")


@pytest.mark.parametrize("files, cupti", [({}, "11.8"), (TREES["xavier"], "11.4")])
def test_search_prefers_a_wheel_except_on_a_jetson(lab, native, unshare, tmp_path, files, cupti):
    wheel = tmp_path / "lib/python3.8/site-packages/nvidia/cuda_cupti"
    wheel.mkdir(parents=True)
    (wheel / "lib").symlink_to(lab.stand_in / "11.8")
    program = [shutil.copy(lab.host("")[0], tmp_path / "python3"), "launch", 1, 1000]
    preload = f"LD_PRELOAD={lab.preload(lab.tracer)}"
    outcome = lab.run(
        [*unshare("--user", "--map-root-user"), "env", preload, *program],
        cupti="11.4",
        LD_PRELOAD=None,
        CUDELTA_CUPTI=None,
        VIRTUAL_ENV=tmp_path,
        CUDELTA_SYSROOT=lay_out(tmp_path, files),
    )
    assert outcome.trace.facts["cupti"] == cupti


def test_search_prefers_the_copy_that_the_program_has_loaded(lab):
    preload = lab.preload(lab.tracer, lab.stand_in / "12.9" / "libcupti.so.12")
    assert lab.run(WORK, CUDELTA_CUPTI=None, LD_PRELOAD=preload).trace.facts["cupti"] == "12.9"


def test_search_looks_in_the_toolkit(lab, tmp_path):
    (tmp_path / "extras/CUPTI").mkdir(parents=True)
    (tmp_path / "extras/CUPTI/lib64").symlink_to(lab.stand_in / "10.2")
    unknown = {"CUDELTA_CUPTI": None, "LD_LIBRARY_PATH": None}
    assert lab.run(WORK, cupti="10.2", CUDA_HOME=tmp_path, **unknown).trace.kernels == 100


def test_platform_that_refuses_all_but_kernels(lab):
    trace = lab.run("every-way allocate", STAND_IN_FAULT="only kernels").trace
    assert trace.kernels == 5
    assert "not_checked.migrations" in trace.facts


@pytest.mark.parametrize("board, cupti", [("xavier", "11.4"), ("thor", "13.0")])
def test_jetson_without_access_never_enters_cupti(lab, unshare, tmp_path, board, cupti):
    root = lay_out(tmp_path, {**TREES[board], "dev/nvgpu/igpu0/ctrl": ""})
    command = [*unshare("--user"), "env", f"LD_PRELOAD={lab.preload(lab.tracer)}", *lab.host(WORK)]
    outcome = lab.run(
        command, cupti=cupti, LD_PRELOAD=None, CUDELTA_SYSROOT=root, STAND_IN_FAULT="crash"
    )
    check_unharmed(outcome, "sudo cudelta record")


@pytest.mark.parametrize(
    "node, mode, user, cupti, refusal",
    [
        ("nvgpu/igpu0/prof-dev", 0o600, [], "12.9", None),
        ("nvhost-prof-gpu", 0o600, [], "10.2", None),
        ("nvgpu/igpu0/prof-dev", 0o400, [], "12.9", "group"),
        ("nvgpu/igpu0/power", 0o600, ["--map-root-user"], "13.0", None),
    ],
)
def test_jetson_user_who_may_profile(lab, unshare, tmp_path, node, mode, user, cupti, refusal):
    root = lay_out(tmp_path, {**TREES["orin"], f"dev/{node}": ""})
    (root / "dev" / node).chmod(mode)
    program = ["env", f"LD_PRELOAD={lab.preload(lab.tracer)}", *lab.host(WORK)]
    command = [*unshare("--user", *user), *program]
    outcome = lab.run(command, cupti=cupti, LD_PRELOAD=None, CUDELTA_SYSROOT=root)
    assert outcome.trace.kernels == (0 if refusal else 100)
    if refusal:
        check_unharmed(outcome, node, refusal)


@pytest.mark.parametrize(
    "path, reason",
    [("/dev/full", "No space left"), ("/proc/run.cudelta", "No such file"), (".", "directory")],
)
def test_output_that_cannot_be_written(lab, path, reason):
    check_unharmed(lab.run(WORK, CUDELTA_OUTPUT=path), reason, "CUDELTA_OUTPUT")


def test_disk_that_fills_midway_stops_the_capture(lab):
    steps = "launch 100 1000 sleep 1300 launch 50000 100 sleep 1500 enabled"
    command = ["prlimit", "--fsize=20000", "env", f"LD_PRELOAD={lab.preload(lab.tracer)}"]
    outcome = lab.run([*command, *lab.host(steps)], LD_PRELOAD=None)
    assert (outcome.status, outcome.output, len(outcome.notices)) == (0, "0\n", 1)
    assert outcome.trace.cut_short
    assert outcome.trace.kernels >= 100


def test_wrong_setting_is_ignored(lab):
    outcome = lab.run(WORK, CUDELTA_DURATION="soon")
    check_unharmed(outcome, "CUDELTA_DURATION", "ignored")
    assert outcome.trace.kernels == 100


def test_program_that_reuses_our_descriptor_and_changes_directory(lab):
    outcome = lab.run("launch 10 1000 sleep 300 reuse-descriptors own chdir / launch 10 1000 sync")
    assert (outcome.folder / "own").read_bytes() == b""
    assert (outcome.trace.kernels, outcome.trace.is_whole) == (20, True)


def test_python_that_is_linked_and_never_started(lab, native):
    libraries = [python["library"] for python in pythons.find().values() if python["library"]]
    if not libraries:
        pytest.skip("no Python here has a shared library")
    for library in libraries:
        outcome = lab.run(WORK, LD_PRELOAD=lab.preload(lab.tracer, library))
        assert (outcome.status, outcome.trace.kernels) == (3, 100), library


def test_stderr_that_nobody_reads(lab):
    reading, writing = os.pipe()
    os.close(reading)
    outcome = lab.run(WORK, stderr=writing, STAND_IN_FAULT="no permission")
    os.close(writing)
    assert outcome.status == 3


def test_hanging_cupti_delays_the_exit_by_seconds_only(lab):
    def end(ending):
        started = time.monotonic()
        outcome = lab.run(f"launch 100 1000 {ending}", STAND_IN_FAULT="hang at exit")
        return outcome, time.monotonic() - started

    ends = lab.together(end, ["exit 3", "_exit 4", f"raise {signal.SIGTERM:d}"])
    assert [outcome.status for outcome, _ in ends] == [3, 4, -signal.SIGTERM]
    for outcome, seconds in ends:
        assert seconds < 15
        assert outcome.trace.cut_short


def test_process_without_cuda_gets_no_file_or_thread(lab):
    outcome = lab.run("push range pop status Threads")
    assert outcome.output == lab.run("status Threads", LD_PRELOAD=None).output
    assert (outcome.errors, list(outcome.folder.iterdir())) == ("", [])


def test_only_entry_points_are_exported(lab):
    table = subprocess.check_output(["readelf", "-W", "--dyn-syms", lab.tracer], encoding="utf-8")
    rows = [line.split() for line in table.splitlines()]
    names = {row[7] for row in rows if row[4:5] in (["GLOBAL"], ["WEAK"]) and row[6] != "UND"}
    own = {name for name in names if not name.startswith(("exec", "fexec", "cupti"))}
    assert own == {
        *("InitializeInjection", "InitializeInjectionNvtx2"),
        *("_exit", "_Exit", "kill", "raise"),
    }


def test_another_tools_hook_is_left_alone(lab):
    outcome = lab.run(f"variable CUDA_INJECTION64_PATH {WORK}", CUDA_INJECTION64_PATH="/other.so")
    assert (outcome.status, outcome.output) == (3, "/other.so\ndone\n")
    [notice] = outcome.notices
    assert "/other.so" in notice
    assert not outcome.path.exists()


@pytest.mark.parametrize("steps", ["handle 15 init", "init handle 15"])
def test_programs_own_handler_is_kept(lab, steps):
    steps += " launch 9 1000 sleep 300 say ready await-input"
    outcome = lab.signal(steps, signal.SIGTERM)
    assert (outcome.status, outcome.trace.kernels, outcome.trace.is_whole) == (15, 9, True)


@pytest.mark.parametrize("steps", ["ignore 15 init", "init chain 15"])
def test_signal_that_would_not_have_ended_the_program_does_not(lab, steps):
    outcome = lab.run(f"{steps} sleep 300 raise 15 {WORK}")
    assert (outcome.status, outcome.trace.kernels) == (3, 100)


def test_signal_handler_allocates_nothing(lab, tmp_path):
    """After enough libraries with TLS have come, reading a thread-local variable calls malloc."""
    if lab.sanitizers:
        pytest.skip("a sanitizer has its own malloc")
    strict = lab.cudelta.build / "tests" / "libstrict_malloc.so"
    loads = " ".join(f"dlopen {shutil.copy(strict, tmp_path / f'{n}.so')}" for n in range(24))
    steps = f"launch 9 1000 sync {loads} say ready await-input"
    outcome = lab.signal(steps, signal.SIGTERM, LD_PRELOAD=lab.preload(strict, lab.tracer))
    assert (outcome.status, outcome.trace.kernels) == (-signal.SIGTERM, 9)


@pytest.mark.parametrize("mode", [{}, {"CUDELTA_KEEP": "9s"}, {"CUDELTA_ON_DEMAND": 1}], ids=str)
def test_program_whose_last_thread_leaves_ends(lab, native, mode):
    if any("tsan" in library for library in lab.sanitizers):
        pytest.skip("ThreadSanitizer has a thread of its own")
    outcome = lab.run("launch 9 1000 sync leave-thread", **mode)
    assert outcome.status == 0
    if "CUDELTA_ON_DEMAND" not in mode:
        assert (outcome.trace.kernels, outcome.trace.is_whole) == (9, True)


def test_profiler_that_finalizes_cupti_at_once_frees_no_name_in_use(lab):
    names = lab.run("launch 900 1000 sync profile finalize sleep 300").trace.events(
        "kernel", "name"
    )
    assert len(names) == 900
    assert "freed" not in names
