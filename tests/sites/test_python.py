"""The Python stack reader, against the tracebacks and the headers of real interpreters."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import pythons

HERE = Path(__file__).resolve().parent
FOUND = pythons.find()
READABLE = pythons.KNOWN + [n for n in FOUND if "-" in n and FOUND[n]["version"] in pythons.KNOWN]
SCENES = [
    "calls",
    "modules",
    "gil_held",
    "line_tables",
    "generators",
    "coroutines",
    "threads",
    "reused_addresses",
    "names",
    "deep_library",
    "many_files",
    "under_a_debugger",
    "sampling",
    "anonymous",
]
START = """
import ctypes, sys
probe = ctypes.CDLL(sys.argv[1])
probe.probe_start.restype = probe.probe_drain.restype = ctypes.c_char_p
notice = probe.probe_start(int(sys.argv[2]), 0) or b""
probe.probe_note(3, 1)
print("%d|%s|%s" % (probe.probe_wanted(), probe.probe_drain().decode(), notice.decode()))
"""


def need(name):
    return FOUND.get(name) or pytest.skip(f"no Python {name}: name one in CUDELTA_TEST_PYTHONS")


@pytest.fixture(params=READABLE)
def python(request):
    return need(request.param)


@pytest.fixture(scope="session")
def probe(cudelta):
    if cudelta.emulator:
        pytest.skip("this machine's interpreters cannot load a cross-built library")
    return cudelta.build / "tests" / "libsites_probe.so"


@pytest.fixture(scope="session")
def run(probe):
    """A sanitized probe needs its runtime to be loaded before the interpreter."""
    libraries = subprocess.check_output(["ldd", str(probe)], encoding="utf-8")
    preload = " ".join(re.findall(r"/\S+/libasan\S+", libraries))
    base = {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0", "LC_ALL": "C.UTF-8"}

    def run(*command, **variables):
        env = {**os.environ, **base, **variables}
        return subprocess.check_output(list(map(str, command)), env=env, timeout=120).decode()

    return run


@pytest.mark.parametrize("scene", SCENES)
def test_frames_equal_the_traceback(run, probe, python, scene):
    run(python["path"], HERE / "scenes.py", probe, scene)


def test_shutdown_under_reading_threads(run, probe, python):
    for allocator in ["pymalloc", "debug"]:
        command = [python["path"], HERE / "scenes.py", probe, "shutdown"]
        assert run(*command, PYTHONMALLOC=allocator) == "finalised "


def test_embedded_before_during_and_after(run, probe, python):
    if not python["library"]:
        pytest.skip("this interpreter has no libpython")
    text = run(probe.parent / "sites_embedder", python["library"], PYTHONHOME=python["home"])
    assert text == "before: \nidle: \nrunning: <string>\t<module>\t4\nafter: \n"


def test_layout_equals_the_headers(python, root, tmp_path):
    if not shutil.which("cc") or not Path(python["include"], "Python.h").exists():
        pytest.skip("needs cc and this interpreter's headers")
    program = str(tmp_path / "check")
    includes = [f"-I{root}", f"-I{python['include']}"]
    subprocess.check_call(["cc", *includes, "-xc", str(HERE / "layout_check.c.in"), "-o", program])
    subprocess.check_call([program])


def test_switched_off(run, probe, python):
    assert run(python["path"], "-c", START, probe, 0) == "0||\n"


@pytest.mark.parametrize("name", ["2.7", "3.13t", "3.14t"])
def test_other_interpreters_get_a_notice(run, probe, name):
    reason = "is a free-threaded" if name.endswith("t") else "is not a release"
    text = run(need(name)["path"], "-c", START, probe, 1)
    assert re.match(rf"0\|\|Python lines are off: Python {name.rstrip('t')}\S+ {reason}", text)
