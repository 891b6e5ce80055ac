"""Scores the built program on other people's profiles, whose answers were worked out apart."""

import shlex
import subprocess
import sys

import pytest


@pytest.fixture
def score(cudelta, shared, tmp_path):
    """Runs one of the shared scripts on the built program."""
    if sys.version_info < (3, 9):  # noqa: UP036
        pytest.skip("the scripts need Python 3.9")
    # A script takes one program, and a cross build needs its emulator in front.
    program = tmp_path / "cudelta"
    program.write_text(f'#!/bin/sh\nexec {" ".join(map(shlex.quote, cudelta.command))} "$@"\n')
    program.chmod(0o755)

    def run(script, *arguments):
        command = [sys.executable, shared / script, program, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


@pytest.mark.parametrize("suite", ["corpus", "diffs", "names", "recorded", "pasted", "explained"])
def test_the_suite_meets_its_bar(score, suite):
    done = score("check", suite)
    assert done.returncode == 0, done.stdout + done.stderr


def test_generated_programs_get_their_verdicts(score):
    done = score("programs.py", "--seeds", "1")
    assert done.returncode == 0, done.stdout + done.stderr


def findings_of(cudelta, shared, file):
    return cudelta.json("report", shared / "cases/corpus" / file)["findings"]


def test_the_xavier_nx_spends_its_time_in_where(cudelta, shared):
    findings = findings_of(cudelta, shared, "nvprof-text/xaviernx-jp4-where.txt")
    kernel, start = findings
    assert (kernel["rule"], kernel["subject"]) == ("dominant-kernel", "where<float>")
    assert (start["rule"], start["phase"]) == ("slow-start", "startup")
    assert "8.6" in start["evidence"]
    assert "cudaMalloc" in start["evidence"]


def test_the_tx2_is_likely_host_bound(cudelta, shared):
    (finding,) = findings_of(cudelta, shared, "tegrastats/tx2-jp42.log")
    assert (finding["rule"], finding["cost_ns"]) == ("host-bound", None)
    assert finding["evidence"].startswith("Likely")


def test_the_nanos_memory_clock_is_stuck(cudelta, shared):
    (finding,) = findings_of(cudelta, shared, "jetson-state/clocks-nano-emc-stuck.txt")
    assert (finding["rule"], finding["subject"]) == ("clock-limit", "emc_hz")


@pytest.mark.parametrize(
    ("pattern", "verdict", "rule"),
    [
        ("nvprof-text/titanxp-stream-*", "same", None),
        ("nvprof-db/titanv-mxnet-*", "same", None),
        ("nvprof-db/t4-vecadd-v2*", "inconclusive", None),
        ("nsys-sqlite/rtx3080-kmeans-old-*", "same", None),
        ("nsys-sqlite/rtx3090-solver-[as][.l]*", "slower", "memory-mode-change"),
        ("nsys-stats/orin-deeponet-fp*-kern.csv", "slower", "precision-change"),
        ("trtexec/trt7-resnet50-*", "slower", "precision-change"),
    ],
)
def test_other_pairs_of_the_corpus(cudelta, shared, pattern, verdict, rule):
    result = cudelta.json("diff", *sorted((shared / "cases/corpus").glob(pattern)))
    assert result["verdict"] == verdict
    rules = [finding["rule"] for finding in result["findings"]]
    assert rule in rules if rule else rules == []


def test_runs_that_launch_the_same_lack_none_of_each_others_steps(cudelta, shared):
    result = cudelta.json("diff", *(shared / "cases/corpus/nsys-sqlite").glob("*-solver-a*"))
    assert result["notes"] == []
    assert result["a_ns"] == result["a_runs"][0]["steps"]["mean_ns"]
    assert result["b_ns"] == result["b_runs"][0]["steps"]["mean_ns"]
