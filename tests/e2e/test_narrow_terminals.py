"""Lines that a terminal cut or wrapped give the clean file's figures, or a message that says so."""

import re

import pytest

FILES = [
    "nsys-stats/summary.txt",
    "nsys-stats/kernels.csv",
    "nvprof-text/summary.txt",
    "torch-table/key-averages.txt",
    "trtexec-log/trt10.log",
    "tegrastats/releases.log",
    "counters/details.txt",
    "counters/summary.txt",
    "nvidia-smi/two-gpus.csv",
]


def cut(line, width):
    return line[:width]


def wrap(line, width):
    return "\n".join(line[start : start + width] for start in range(0, len(line), width))


@pytest.mark.parametrize("narrow", [cut, wrap])
@pytest.mark.parametrize("name", FILES)
def test_the_figures_are_right_or_the_cause_is_named(cudelta, root, name, narrow):
    def figures(text):
        report = cudelta.json("report", "-", input=text)
        return report["totals"], (report["system"] or {}).get("gpu_load_mean")

    text = (root / "tests/fixtures" / name).read_text(encoding="utf-8")
    for width in (80, 100, 120, 132):
        saved = "\n".join(narrow(line, width) for line in text.split("\n"))
        if not re.search("cut.* or wrapped", cudelta.run("report", "-", input=saved).stderr):
            assert figures(saved) == figures(text), width


@pytest.mark.parametrize("narrow", [cut, wrap])
def test_names_that_lost_their_ends_get_a_warning(cudelta, narrow):
    lines = ["Time(%)      Time  Calls       Avg       Min       Max  Name"] + [
        f" 50.00%  1.0000ms     10  100.00us  99.000us  101.00us  void each<image::{functor}>(int)"
        for functor in ("GaussianBlur", "UnsharpMask")
    ]
    assert cudelta.run("report", "-", input="\n".join(lines) + "\n").stderr == ""
    done = cudelta.run("report", "-", input="".join(narrow(line, 80) + "\n" for line in lines))
    assert done.returncode == 0
    assert "are not whole" in done.stderr


def test_a_clock_that_may_have_lost_digits_is_left_out(cudelta):
    log = "RAM 900/3964MB (lfb 9x4MB) CPU [5%@1479] GR3D_FREQ 99%@13\n" * 3
    report = cudelta.json("report", "-", input=log)
    assert (report["system"]["gpu_load_mean"], report["environment"].get("gpu_hz")) == (99, None)
