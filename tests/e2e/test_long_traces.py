"""A long trace gives one result, wherever its events are kept and however much of it is read."""

import os
import resource
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def trace(root, tmp_path):
    """400,000 launches, over 4 ranks."""
    path = tmp_path / "long.cudelta"
    repeat = Path(os.environ.get("CUDELTA_TEST_BUILD", root / "build")) / "tests" / "repeat_trace"
    emulator = os.environ.get("CUDELTA_TEST_EMULATOR", "").split()
    seed = root / "samples/traces/where-good.cudelta"
    subprocess.run([*emulator, repeat, seed, "400000", path, "4"], check=True)
    return path


def test_events_in_files_give_the_same_result_and_leave_nothing(cudelta, trace, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    os.utime(scratch, (0, 0))
    small = {"CUDELTA_MEMORY": "1M", "TMPDIR": str(scratch)}
    assert cudelta.json("diff", trace, trace, env=small) == cudelta.json("diff", trace, trace)
    assert scratch.stat().st_mtime > 0
    assert not list(scratch.iterdir())


def test_a_limit_on_the_size_of_files_keeps_events_in_memory(cudelta, trace):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    limited = cudelta.json("report", trace, env={"CUDELTA_MEMORY": "1M"}, preexec_fn=limit)
    assert limited == cudelta.json("report", trace)


def test_a_stretch_of_a_file_is_that_of_a_pipe_which_is_read_whole(cudelta, trace):
    stretch = ["--from", "6s", "--to", "9s"]
    with trace.open("rb") as pipe:
        whole = cudelta.json("report", "-", *stretch, stdin=pipe)
    assert cudelta.json("report", trace, *stretch) == whole
    assert 0 < whole["totals"]["kernel_launches"] < 40_000


def test_a_budget_that_is_no_size_is_refused(cudelta, root):
    trace = root / "samples/traces/where-good.cudelta"
    done = cudelta.run("report", trace, env={"CUDELTA_MEMORY": "lots"})
    assert done.returncode == 2
    assert "CUDELTA_MEMORY takes a size" in done.stderr
