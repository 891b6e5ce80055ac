"""Code, operands and counters on a real GPU, and the reasons that a diff draws from them."""

import csv
import os
import shlex
import shutil

import pytest

pytestmark = pytest.mark.alone

REASONS = "tests/gpu/workloads/reasons.py"
METRICS = {
    "dram_bytes": "dram__bytes.sum",
    "l2_bytes": "lts__t_bytes.sum",
    "instructions": "smsp__inst_executed.sum",
}


@pytest.fixture
def deep_pair(recording, workloads):
    def get(name):
        def make(folder):
            for side in ("good", "bad"):
                trace = folder / f"{side}.cudelta"
                workloads.record(f"{REASONS} {name} {side}", trace, CUDELTA_DEEP="1")

        folder = recording(f"reason-{name}", make)
        return folder / "good.cudelta", folder / "bad.cudelta"

    return get


def record_deep(workloads, command, trace):
    options = ["--deep", "--anonymous", "-o", trace, "--"]
    done = workloads.run([*workloads.cudelta.command, "record", *options, *command])
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def builds(recording, workloads, root):
    flags = {
        "native": ["-arch=native"],
        "capped": ["-arch=native", "-maxrregcount=32"],
        "ptx": ["-arch=compute_75", "-code=compute_75"],
    }

    def make(folder):
        source = root / "tests/gpu/workloads/builds.cu"
        for name, options in flags.items():
            program = workloads.scratch / name
            workloads.check([workloads.tool("nvcc"), "-O2", *options, "-o", program, source])
            record_deep(workloads, [program], folder / f"{name}.cudelta")

    return recording("builds", make)


@pytest.mark.parametrize(
    ("build", "case", "reason"),
    [
        ("capped", "spills", "register cap none -> 32"),
        ("ptx", "jit", "PTX for sm_75, compiled at run time"),
    ],
)
def test_a_worse_build(cudelta, builds, build, case, reason):
    diff = cudelta.json("diff", builds / "native.cudelta", builds / f"{build}.cudelta")
    assert (diff["findings"][0]["rule"], diff["findings"][0]["case"]) == ("code-change", case)
    assert reason in diff["kernels"][0]["why"][0]


@pytest.mark.parametrize(
    "workload",
    [
        f"{REASONS} training good",
        f"{REASONS} channels_last good",
        "tests/gpu/workloads/generate.py chat",
        "tests/gpu/workloads/with_triton.py",
        "samples/where.cu",
    ],
)
def test_libraries_give_the_code_that_cupti_shows(cudelta, recording, workloads, workload):
    """With CUDA_FORCE_PTX_JIT=0 the driver does as usual, and the tracer leaves all to CUPTI."""

    def make(folder):
        workloads.record(workload, folder / "read.cudelta")
        workloads.record(workload, folder / "shown.cudelta", CUDA_FORCE_PTX_JIT="0")

    folder = recording(f"code-{workload.rpartition('/')[2].replace(' ', '-')}", make)
    read, shown = (
        {k["name"]: k["code"] for k in cudelta.json("report", folder / trace)["kernels"]}
        for trace in ("read.cudelta", "shown.cudelta")
    )
    assert read == shown
    assert any(read.values())


def test_an_operand_that_doubled_under_identical_code(cudelta, deep_pair):
    why = cudelta.json("diff", *deep_pair("size"))["kernels"][0]["why"]
    assert why[0].startswith("identical code, but operand 1 has 2x the elements")
    assert "2x the memory traffic" in why[1]


def test_lost_tensor_cores(cudelta, deep_pair):
    diff = cudelta.json("diff", *deep_pair("tensor_cores"))
    assert diff["findings"][0]["rule"] == "precision-change"
    assert diff["kernels"][0]["why"][0].startswith("use of tensor cores")


def test_lost_channels_last(cudelta, deep_pair):
    diff = cudelta.json("diff", *deep_pair("channels_last"))
    assert diff["findings"][0]["rule"] == "layout-change"
    assert "channels_last" in diff["next"][0]


def test_results_are_the_same_under_deep(cudelta, recording, workloads):
    def make(folder):
        command = workloads.command(f"{REASONS} training good")
        (folder / "plain").write_text(workloads.run(command).stdout)
        (folder / "deep").write_text(record_deep(workloads, command, folder / "run.cudelta"))

    folder = recording("bit-for-bit", make)
    assert (folder / "deep").read_text() == (folder / "plain").read_text() != ""
    kernels = cudelta.json("report", folder / "run.cudelta")["kernels"]
    assert "aten::gelu_backward" in {call["operator"] for k in kernels for call in k["operands"]}


@pytest.mark.parametrize(
    ("name", "workload", "count"),
    [
        ("short-threads", "tests/gpu/workloads/short_threads.cu", 4),
        ("where", "samples/where.py --bad", 3),
    ],
)
def test_counters_agree_with_nsight_compute(cudelta, recording, workloads, name, workload, count):
    def make(folder):
        command = workloads.command(workload)
        record_deep(workloads, command, folder / "run.cudelta")
        options = "--clock-control none --cache-control none --print-kernel-base mangled --csv"
        options += f" -s 20 -c {count} --metrics {','.join(METRICS.values())}"
        log = ["--log-file", folder / "ncu.csv"]
        workloads.check([workloads.tool("ncu"), *options.split(), *log, *command])

    folder = recording(f"counters-{name}", make)
    lines = [line for line in (folder / "ncu.csv").read_text().splitlines() if line[0] == '"']
    theirs = {
        (row["Kernel Name"], row["Metric Name"]): float(row["Metric Value"].replace(",", ""))
        for row in csv.DictReader(lines)
    }
    ratios = {
        (kernel["label"], key): kernel["counters"][key] / theirs[kernel["name"], metric]
        for kernel in cudelta.json("report", folder / "run.cudelta")["kernels"]
        if kernel["step_calls"] > 0.9 and kernel["mean_ns"] >= 200_000
        for key, metric in METRICS.items()
    }
    assert ratios
    assert ratios == pytest.approx(dict.fromkeys(ratios, 1), rel=0.1)


def test_the_command_under_next_gives_the_counters(cudelta, recording, workloads):
    """A CUPTI that is too old to sample them is what makes the diff ask for Nsight Compute."""
    sides = {"good": "samples/where.cu", "bad": "samples/where.cu --bad"}

    def make(folder):
        old = os.environ.get("CUDELTA_TEST_OLD_CUPTI") or pytest.skip("no CUPTI before 12.6")
        for side, workload in sides.items():
            (folder / side).mkdir()
            workloads.record(workload, folder / side / "run.cudelta", CUDELTA_CUPTI=old)
        command = cudelta.json("diff", folder / "good", folder / "bad")["next_command"]
        for side, workload in sides.items():
            workloads.check([*shlex.split(command)[:-1], *workloads.command(workload)])
            shutil.move(workloads.scratch / "counters.csv", folder / side)

    folder = recording("next-command", make)
    why = cudelta.json("diff", folder / "good", folder / "bad")["kernels"][0]["why"]
    assert (why[0], "x the L2 traffic" in why[1]) == ("identical code", True)
