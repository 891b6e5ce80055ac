"""Samples whose fault is on the host: the first row names it, in every output."""

import re

import pytest
from sampled import Sampled

FIRST_ROWS = {
    "loader": ("remove_noise()", "median(3)", "in a worker", "num_workers"),
    "garbage": ("release_memory()", "gc.collect()", "collecting garbage", "gc.freeze()"),
}


@pytest.fixture
def traces(root):
    def get(sample):
        stem = sample.replace(".py", "")
        return [root / f"samples/traces/{stem}-{variant}.cudelta" for variant in ("good", "bad")]

    return get


class TestFirstRow:
    @pytest.mark.parametrize("sample", FIRST_ROWS)
    def test_it_names_the_function_its_line_and_the_fix(self, cudelta, root, traces, sample):
        label, code, detail, fix = FIRST_ROWS[sample]
        diff = cudelta.json("diff", *traces(f"{sample}.py"))
        first = diff["breakdown"]["rows"][0]
        lines = (root / f"samples/{sample}.py").read_text().splitlines()
        assert (diff["verdict"], diff["breakdown"]["by"]) == ("slower", "function")
        assert first["label"] == label and code in lines[first["site"]["line"] - 1]
        assert detail in first["detail"] and fix in diff["next"][0]
        assert first["delta_ns"] > 0.6 * (diff["b_ns"] - diff["a_ns"])


def test_the_text_leads_with_the_function_unless_told_otherwise(cudelta, traces):
    def first_row(*options):
        text = cudelta.text("diff", *traces("garbage.py"), *options)
        return re.search(r"change  .*\n(.*)", text)[1]

    assert "release_memory()" in first_row()
    assert "idle in host code" in first_row("--by", "kernel")
    assert "your own code" in first_row("--by", "package")


@pytest.mark.parametrize(
    ("level", "label"),
    [("operator", "ConvolutionBackward0"), ("module", "Conv2d"), ("package", "your own code")],
)
def test_a_reports_rows_add_up_to_its_step(cudelta, traces, level, label):
    report = cudelta.json("report", traces("loader.py")[0], "--by", level)
    rows = report["breakdown"]["rows"]
    assert rows[0]["label"] == label
    whole = report["accounting"]["wall_ns"] - report["accounting"]["overlap_ns"]
    assert sum(row["ns"] for row in rows) == pytest.approx(whole, rel=1e-3)


def test_a_source_without_stacks_says_so(cudelta, root):
    log = root / "tests/fixtures/trtexec-log/trt10.log"
    assert "Nothing can be shown by module" in cudelta.text("report", log, "--by", "module")
    assert cudelta.run("report", log, "--by", "file").returncode == 2
    assert cudelta.run("export", log, "--to", "folded", "-o", "-").returncode == 2


def test_folded_stacks_agree_with_the_second_reader(cudelta, traces):
    trace = traces("garbage.py")[1]
    lines = cudelta.text("export", trace, "--to", "folded", "-o", "-").splitlines()
    stacks = [line.rsplit(" ", 1) for line in lines]
    work = sum(
        int(us) for stack, us in stacks if "Linear.forward" in stack and ";aten::linear;" in stack
    )
    collecting = sum(int(us) for stack, us in stacks if stack.endswith(";collecting garbage"))
    assert work * 1e3 == pytest.approx(
        cudelta.json("report", trace)["totals"]["kernel_ns"], rel=0.01
    )
    read = sum(reading.seconds for reading in Sampled(trace).within("release_memory"))
    assert collecting / 1e6 == pytest.approx(read, rel=0.1)


def test_the_manuals_example_is_real(cudelta, root):
    manual = (root / "docs/breakdown.md").read_text()
    command, *shown = re.search(r"```\n\$ cudelta (.*?)```", manual, re.DOTALL)[1].splitlines()
    printed = cudelta.text(*command.split(), cwd=root, env={"COLUMNS": "80"}).splitlines()
    assert len(shown) > 5 and [line for line in shown if line not in printed] == []
