"""Programs are traced as they are, however they launch kernels, and behave as they did before."""

import json
import os
import re
import sqlite3
import sys

import pytest

WHERE = "samples/where.py"


def where_launches(report):
    return sum(kernel["calls"] for kernel in report["kernels"] if "where" in kernel["label"])


@pytest.fixture
def outcome(recording, workloads, cudelta):
    """Runs the where sample in one way. Gives its status and output, and the path of its trace."""

    def get(way):
        def make(folder):
            command, trace, variables = workloads.command(WHERE), folder / "run.cudelta", {}
            if way == "record":
                command = [*cudelta.command, "record", "-o", trace, "--", *command]
            elif way == "preload":
                library = cudelta.text("--print-preload").strip()
                variables = {"LD_PRELOAD": library, "CUDELTA_OUTPUT": str(trace)}
            done = workloads.run(command, **variables)
            (folder / "outcome.json").write_text(json.dumps([done.returncode, done.stdout]))
            (folder / "stderr.txt").write_text(done.stderr)

        folder = recording(f"unmodified-{way}", make)
        return json.loads((folder / "outcome.json").read_text()), folder / "run.cudelta"

    return get


@pytest.mark.parametrize("way", ["preload", "record"])
def test_script_is_traced_and_unchanged(cudelta, outcome, way):
    (traced, trace), (untraced, _) = outcome(way), outcome("untraced")
    assert untraced[0] == 0
    assert untraced[1].startswith("mean pixel")
    assert traced == untraced
    report = cudelta.json("report", trace)
    assert report["complete"]
    assert where_launches(report) == 100


def test_wheel_records_pytorch(cudelta, recording, workloads, tmp_path):
    def make(folder):
        wheel = os.environ.get("CUDELTA_TEST_WHEEL") or pytest.skip("CUDELTA_TEST_WHEEL is unset")
        install = ["install", "--no-index", "--ignore-installed", "--prefix", tmp_path / "prefix"]
        workloads.check([sys.executable, "-m", "pip", *install, wheel])
        [program] = tmp_path.glob("prefix/**/bin/cudelta")
        record = [program, "record", "-o", folder / "run.cudelta", "--"]
        workloads.check([*record, *workloads.command(WHERE)])

    report = cudelta.json("report", recording("wheel", make) / "run.cudelta")
    assert report["complete"]
    assert where_launches(report) == 100


@pytest.mark.parametrize(
    "name, workload, call",
    [
        ("triton", "with_triton.py", "cuLaunchKernel(Ex)?"),
        ("cupy", "with_cupy.py", "cuLaunchKernel(Ex)?"),
        ("jax", "with_jax.py", "cuLaunchKernel(Ex)?|cuGraphLaunch"),
        ("graph", "models.py graph 50", "cudaGraphLaunch"),
    ],
)
def test_kernels_have_their_launch_calls(
    cudelta, recording, workloads, tmp_path, name, workload, call
):
    def make(folder):
        shares_the_gpu = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
        trace = folder / "run.cudelta"
        workloads.record(f"tests/gpu/workloads/{workload}", trace, **shares_the_gpu)

    trace, export = recording(f"launcher-{name}", make) / "run.cudelta", tmp_path / "run.sqlite"
    cudelta.text("export", trace, "--to", "sqlite", "-o", export)
    launches = sqlite3.connect(str(export)).execute(
        "SELECT launch.name, count(DISTINCT launch.id) FROM events AS kernel"
        " LEFT JOIN events AS launch ON launch.id = kernel.parent"
        " WHERE kernel.kind = 'kernel' GROUP BY launch.name"
    )
    launches = dict(launches)
    assert None not in launches
    assert sum(count for name, count in launches.items() if re.fullmatch(call, name)) >= 50


def test_graphs_kernels_have_the_module_that_captured_them(cudelta, recorded):
    [trace] = recorded("launcher-graph", run="tests/gpu/workloads/models.py graph 50")
    report = cudelta.json("report", trace, "--by", "module")
    rows = {row["label"]: row["ns"] for row in report["breakdown"]["rows"]}
    assert rows["TransformerEncoderLayer"] > 0.9 * report["steps"]["gpu_ns"]
