"""The host sampler, in real interpreters and a C program, against their own timers."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from sampled import Sampled
from sites import pythons

SCENES = Path(__file__).resolve().parent / "host_scenes.py"
FOUND = pythons.find()
ENDURANCE = float(os.environ.get("CUDELTA_TEST_ENDURANCE", "1"))
ON_A_CORE = ("running", "core")


@pytest.fixture(params=pythons.KNOWN)
def python(request, lab, native):
    if request.param not in FOUND:
        pytest.skip(f"no Python {request.param}: name one in CUDELTA_TEST_PYTHONS")
    found = [version for version in pythons.KNOWN if version in FOUND]
    if lab.sanitizers and request.param not in (found[0], found[-1]):
        pytest.skip("sanitizers watch only the oldest and the newest Python, to save time")
    return FOUND[request.param]


def play(lab, executable, *arguments, **variables):
    outcome = lab.run([executable, SCENES, lab.runtime, *arguments], **variables)
    assert (outcome.status, outcome.notices) == (0, []), outcome.errors
    return outcome


def commonest(shares):
    return max(shares, key=shares.get, default=None)


def test_states(lab, python):
    sampled = Sampled(play(lab, python["path"], "states").path)
    expected = {
        "nap": "sleeping",
        "locked": "lock",
        "listen": "device",
        "wait_for_child": "child",
        "starved": "gil",
    }
    assert {
        name: commonest(sampled.shares(name, lambda r: r.state)) for name in expected
    } == expected
    assert sampled.shares("compute", lambda r: r.state in ON_A_CORE)[True] > 0.95
    assert sum(reading.seconds for reading in sampled.within("nap")) == pytest.approx(0.4, abs=0.1)


def test_python_shares_equal_the_timers(lab, python):
    outcome = play(lab, python["path"], "shares", 2.5)
    sampled = Sampled(outcome.path)
    share = sum(reading.seconds for reading in sampled.within("first")) / 2.5
    if lab.sanitizers:  # they slow the copying of a stack, which then often changes meanwhile
        assert share > 0
        return
    assert share == pytest.approx(float(outcome.output), abs=0.1)


def test_activities(lab, python):
    sampled = Sampled(play(lab, python["path"], "activities").path)
    seen = [commonest(sampled.shares(name, lambda r: r.activity)) for name in ("collect", "load")]
    assert seen == [None if python["version"] == "3.6" else "gc", "import"]
    assert sampled.shares("plain", lambda r: r.activity)[None] > 0.95


def test_a_long_native_call_gets_its_functions(lab, python):
    sampled = Sampled(play(lab, python["path"], "native_call", 1).path)
    shares = sampled.shares("native_call", lambda r: "ffi_call" in r.functions)
    assert shares[True] > 0.5


def test_workers_are_read_while_they_are_waited_for(lab, python):
    sampled = Sampled(play(lab, python["path"], "workers").path)
    assert commonest(sampled.shares("map", lambda r: r.state)) == "child"
    assert all(reading.is_worker for reading in sampled.within("decode"))
    assert sum(reading.seconds for reading in sampled.within("decode")) > 0.3


def test_endurance(lab, python):
    """CUDELTA_TEST_ENDURANCE gives the seconds. Each run ends with threads still at work."""
    options = lab.variables()["TSAN_OPTIONS"] + ":report_thread_leaks=0"  # those are Python's
    end = time.monotonic() + ENDURANCE
    while time.monotonic() < end:
        outcome = play(lab, python["path"], "endurance", min(ENDURANCE, 3), TSAN_OPTIONS=options)
        assert outcome.output == "done\n" and outcome.trace.is_whole
        assert Sampled(outcome.path).within("dive")


def test_a_program_that_uses_the_signal_gets_none(lab, native):
    outcome = play(lab, sys.executable, "own_signal")
    assert outcome.output == "0\n"
    assert Sampled(outcome.path).within("native_call")


def test_no_python_turns_it_off(lab, native):
    assert not Sampled(play(lab, sys.executable, "shares", CUDELTA_NO_PYTHON=1).path).readings


def test_anonymous_frames_say_whose_they_are(lab, native):
    sampled = Sampled(play(lab, sys.executable, "workers", CUDELTA_ANONYMOUS=1).path)
    frames = {(f["file"], f["owner"], f["package"]) for r in sampled.readings for f in r.stack}
    assert {("host_scenes.py", 1, ""), ("pool.py", 2, "python")} <= frames
    assert not any("/" in file for file, _, _ in frames)


def busy_host(lab, *arguments):
    outcome = lab.run([*lab.cudelta.emulator, lab.cudelta.build / "tests/busy_host", *arguments])
    assert outcome.status == 0, outcome.errors
    return outcome


def test_native_shares_equal_the_timers(lab):
    outcome = busy_host(lab, "functions", 3)
    sampled = Sampled(outcome.path)
    if lab.sanitizers:  # they hold signals back until the program next calls the C library
        assert sampled.readings
        return
    shares = sampled.shares("time_functions", lambda r: "sort_pixels" in r.functions)
    assert shares[True] == pytest.approx(float(outcome.output), abs=0.1)
    assert sum(reading.seconds for reading in sampled.within("resize")) > 0.2
    assert sampled.shares("resize", lambda r: "time_functions" in r.functions)[True] > 0.95
    waits = sampled.shares("wait_for_frame", lambda r: (r.state, "main" in r.functions))
    assert waits["sleeping", True] > 0.9 or lab.cudelta.emulator, "whose registers are its own"


def test_no_wait_is_interrupted(lab):
    outcome = busy_host(lab, "waits", 2)
    assert outcome.output == "0\n"
    assert lab.sanitizers or Sampled(outcome.path).within("count_interruptions")


IMPORTS = """\
import ctypes, os, sys, time
cores = os.sched_getaffinity(0)
os.sched_setaffinity(0, [min(cores)])
ctypes.CDLL(sys.argv[1]).cudaDeviceSynchronize()
time.sleep(0.15)
os.sched_setaffinity(0, cores)
import json, timm, stale, silent, mine
timm.run(ctypes.CDLL(sys.argv[1]).cudaMemcpy)
time.sleep(1)
"""
TREE = {
    "first/timm/__init__.py": "__version__ = '0.9.2'\ndef run(call): call()",
    "first/timm-0.9.2.dist-info/METADATA": "",
    "site-packages/timm/__init__.py": "__version__ = '1.0.0'",
    "site-packages/timm-1.0.0.dist-info/METADATA": "",
    "site-packages/stale/__init__.py": "__version__ = '2.1+cu121'",
    "site-packages/stale-2.0.dist-info/METADATA": "",
    "site-packages/stale-2.1.dist-info/METADATA": "",
    "site-packages/silent.py": "",
    "site-packages/Silent-3.0.dist-info/METADATA": "",
    "site-packages/unused/__init__.py": "",
    "site-packages/unused-4.0.dist-info/METADATA": "",
    "first/mine.py": "__version__ = '5'",
}


@pytest.mark.parametrize("anonymous", [None, 1])
def test_packages_are_the_imported_copies(lab, python, tmp_path, anonymous):
    for name, text in TREE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    folders = f"{tmp_path}/first:{tmp_path}/site-packages"
    command = [python["path"], "-S", "-c", IMPORTS, lab.runtime]
    facts = lab.run(command, PYTHONPATH=folders, CUDELTA_ANONYMOUS=anonymous).trace.facts
    packages = {key[8:]: value for key, value in facts.items() if key.startswith("package.")}
    own = {} if anonymous else {"mine": "5"}
    assert packages == {"timm": "0.9.2", "stale": "2.1", "silent": "3.0", **own}
    allowed = subprocess.check_output(["grep", "Cpus_allowed_list", "/proc/self/status"], text=True)
    assert facts["cpu_affinity"] == allowed.split()[1]
