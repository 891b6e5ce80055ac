"""`record --deep`: when it measures, and what.

CUDELTA_TEST_TORCH names more interpreters that have PyTorch, with colons between them.
"""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

STEP = "kernel long 32 launch 1 300000 kernel short 32 launch 2 3000 sync "
PYTHONS = [path for path in os.environ.get("CUDELTA_TEST_TORCH", "").split(":") if path]
PYTHONS += [sys.executable] if importlib.util.find_spec("torch") else []

# The operator runs on the CPU, and launches on the stand-in.
SCRIPT = """\
import ctypes, sys, torch
cuda = ctypes.CDLL(sys.argv[1])
def blend(image, weight, mask, bias, cube, absent):
    result = image + 1
    cuda.cudaLaunchKernel(1000)
    return result
library = torch.library.Library("test", "DEF")
library.define("blend(Tensor image, float w, Tensor m, Tensor b, Tensor c, Tensor? a) -> Tensor")
library.impl("blend", blend, "CPU")
image, mask = torch.rand(6, 4).t(), torch.ones(1, 6, dtype=torch.bool).expand(4, 6)
cube = torch.ones(1, 2, 1, 3, 1, 2, dtype=torch.bfloat16)
mode = torch.inference_mode(MODE)
mode.__enter__()
for _ in range(100):
    result = torch.ops.test.blend(image, 0.5, mask, torch.tensor(3), cube, None)
    torch.eye(3).to_sparse().mul(2)
    cuda.cudaDeviceSynchronize()
assert result.equal(image + 1)
"""


def deep(lab, steps, **variables):
    return lab.record("--deep", "--", *lab.host(steps), **variables)


def test_counters_of_a_short_loop(lab):
    outcome = deep(lab, STEP * 300)
    counters = outcome.kernels["long"]["counters"]
    expected = dict(instructions=3e5, dram_bytes=15e5, l2_bytes=12e5, dram_share=0.5, l2_share=0.4)
    assert {key: counters[key] for key in expected} == pytest.approx(expected, rel=0.01)
    assert "counters" not in outcome.kernels["short"]
    assert len(outcome.stretches) == 1
    assert 0 < outcome.stretches[0]["share"] < 0.5


def test_without_the_option_nothing_is_measured(lab):
    outcome = lab.run(STEP * 50)
    assert ("counters" in outcome.kernels["long"], outcome.stretches) == (False, [])


def test_a_loop_in_start_up_does_not_use_it_up(lab):
    outcome = deep(lab, "kernel fill 16 launch 100 1000 sync sleep 200 " + STEP * 100)
    assert "counters" in outcome.kernels["long"]


def test_the_blocks_of_a_first_step_do_not_use_it_up(lab):
    step = "".join(f"kernel block{i} 16 launch 30 1000 " for i in range(12)) + STEP
    outcome = deep(lab, step * 20)
    assert "counters" in outcome.kernels["long"]
    assert len(outcome.stretches) <= 4


def test_a_phase_that_begins_after_the_watching_has_ended(lab):
    outcome = deep(
        lab, "kernel fill 16 launch 5000 100 sync sleep 200 kernel long 32 busy 2500 2000000"
    )
    assert "counters" in outcome.kernels["long"]
    assert len(outcome.stretches) == 2


@pytest.mark.parametrize("ending", ["", "reset", "fork 2 exit 0", "exit-in-thread"])
def test_a_program_that_ends_inside_the_stretch(lab, ending):
    outcome = deep(lab, "kernel long 32 " + "launch 1 300000 sync " * 25 + ending)
    assert (outcome.status, "counters" in outcome.kernels["long"]) == (0, True)


def test_too_short_a_program_is_told(lab):
    assert any("measured nothing" in line for line in deep(lab, STEP * 2).notices)


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"STAND_IN_FAULT": "counters forbidden"}, "sudo"),
        ({"STAND_IN_FAULT": "counters busy"}, "DCGM"),
        ({"cupti": "11.4"}, "CUDA 12.6"),
    ],
)
def test_without_counters_there_is_one_line_and_the_trace(lab, variables, advice):
    outcome = deep(lab, STEP * 50 + "kernel later 16 launch 50 100 sync", **variables)
    (line,) = (line for line in outcome.notices if "--deep has" in line)
    assert advice in line
    assert len(outcome.trace.events("kernel", "name")) == 200
    assert len(outcome.stretches) == 1


@pytest.mark.parametrize("python", PYTHONS or [None])
@pytest.mark.parametrize("grad", [True, False])
def test_operands(lab, native, tmp_path, python, grad):
    if not python:
        pytest.skip("PyTorch is not installed")
    (tmp_path / "blend.py").write_text(SCRIPT.replace("MODE", str(not grad)))
    outcome = lab.record("--deep", "--", python, tmp_path / "blend.py", lab.runtime, cupti="11.8")
    assert outcome.status == 0, outcome.errors
    (kernel,) = outcome.kernels.values()
    assert kernel["operands"] == [
        [
            "test::blend",
            [0, "float32", [4, 6], [1, 4]],
            [2, "bool", [4, 6], [0, 1]],
            [3, "int64", [], []],
            [4, "bfloat16", [1, 2, 1, 3, 1, 2], [12, 6, 6, 2, 2, 1]],
        ]
    ]


@pytest.mark.parametrize(
    ("chip", "count", "has_dram"), [("GH100", 7, True), ("GA10B", 5, False), ("GB10B", 5, False)]
)
def test_the_real_cupti_accepts_the_names_for_h100_orin_and_thor(
    cudelta, lab, native, chip, count, has_dram
):
    if lab.sanitizers:
        pytest.skip("CUPTI loads a library with RTLD_DEEPBIND, which sanitizers refuse")
    hosts = sorted(Path("/usr/local").glob("cuda*/**/libnvperf_host.so"))
    found = [path for host in hosts for path in host.parent.glob("libcupti.so.13")]
    if not found:
        pytest.skip("no CUPTI 13 is installed")
    names = subprocess.run(
        [cudelta.build / "tests" / "choose_metrics", found[0], chip],
        env={**os.environ, "LD_LIBRARY_PATH": str(found[0].parent)},
        capture_output=True,
        text=True,
        check=True,
    ).stdout.split()
    assert (len(names), "dram__bytes_read.sum" in names) == (count, has_dram)
