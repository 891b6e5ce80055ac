"""Nsight Compute's output and nvidia-smi's logs. The unit tests check the counters themselves."""

import pytest


@pytest.fixture
def read(root):
    return lambda name: (root / "tests/fixtures" / name).read_text(encoding="utf-8")


@pytest.fixture
def report(cudelta):
    return lambda text, *args: cudelta.json("report", "-", *args, input=text)


def test_two_outputs_of_nsight_compute_are_compared_alone(cudelta, root, read):
    slower = read("counters/details.txt").replace("1.25", "2.50")
    result = cudelta.json("diff", root / "tests/fixtures/counters/raw.csv", "-", input=slower)
    assert result["verdict"] == "slower"
    assert result["b_ns"] / result["a_ns"] == pytest.approx(2620 / 1370)
    assert result["causes"][0]["label"] == "reduce"


@pytest.mark.parametrize("name", ["details.txt", "details-2021.txt", "details.csv", "raw.csv"])
def test_outputs_in_one_file_are_runs(cudelta, read, report, name):
    twice = read("counters/" + name) * 2
    assert "holds 2 runs" in cudelta.run("report", "-", input=twice).stderr
    assert report(twice, "--run", 2)["totals"]["kernel_ns"] == 1370000


@pytest.mark.parametrize(
    ("unit", "value"),
    [("ns", "1,250,000"), ("nsecond", "1.250.000"), ("us", "1.250,00"), ("msecond", "1,25")],
)
def test_durations_in_any_locale(read, report, unit, value):
    text = read("counters/details.csv").replace('"ms","1.25"', f'"{unit}","{value}"')
    assert report(text)["totals"]["kernel_ns"] == 1370000


def test_counters_without_durations_say_what_to_add(cudelta, read):
    done = cudelta.run("report", "-", input=read("counters/details.txt").replace("Duration", "Age"))
    assert done.returncode == 2
    assert "gpu__time_duration.sum" in done.stderr


@pytest.mark.parametrize("name", ["counters/raw.csv", "nvidia-smi/two-gpus.csv"])
def test_the_case_of_a_header_does_not_matter(read, report, name):
    header, rows = read(name).split("\n", 1)
    assert report(header.upper() + "\n" + rows)["totals"] == report(read(name))["totals"]


def test_only_the_busiest_gpu_is_read(cudelta, read, report):
    log = read("nvidia-smi/two-gpus.csv")
    assert "logged 2 GPUs" in cudelta.run("report", "-", input=log).stderr
    clocks = report(log)["environment"]
    assert (int(clocks["gpu_hz"]), int(clocks["gpu_max_hz"])) == (1400 * 10**6, 1695 * 10**6)


def test_units_are_optional(read, report):
    log = read("nvidia-smi/two-gpus.csv")
    assert report(log.replace(" %,", ",").replace(" MHz,", ",")) == report(log)


def test_a_log_without_its_header_is_refused(cudelta):
    done = cudelta.run("report", "-", input="NVIDIA A10, 80 %, 900 MiB\n")
    assert done.returncode == 2
    assert "noheader" in done.stderr


def test_a_sentence_that_names_a_column_is_no_header(read, report):
    table = read("nvprof-text/summary.txt")
    assert report("I watched utilization.gpu, and it was low\n" + table) == report(table)


def test_another_tools_table_ends_the_counters(read, report):
    both = read("counters/details.csv") + read("nsys-stats/kernels.csv")
    assert report(both, "--run", 2)["totals"]["kernel_ns"] == 10000000
