"""PyTorch's printed table: which rows are the GPU's work, in each layout."""

import pytest

NEW = "Name|Self CPU %|Self CPU|CPU total %|CPU total|CPU time avg|Self CUDA|Self CUDA %|CUDA total"
NEW += "|CUDA time avg|# of Calls"
OLD = "Name|Self CPU total %|Self CPU total|CPU total %|CPU total|CPU time avg|CUDA total %"
OLD += "|CUDA total|CUDA time avg|Number of Calls|Input Shapes"


def ms(value):
    return f"{value:.3f}ms"


def table(total, *rows):
    """A row is a name, its time on the host, its own on the GPU, and its calls."""
    lines = [NEW.split("|")]
    for name, host, gpu, calls in rows:
        on_host = ["1.00%", ms(host), "1.00%", ms(host), ms(host / calls)]
        on_gpu = [ms(gpu), f"{gpu / total:.2%}", ms(gpu), ms(gpu / calls)]
        lines.append([name, *on_host, *on_gpu, str(calls)])
    body = "".join(f"{name:>55}" + "".join(f"{c:>15}" for c in row) + "\n" for name, *row in lines)
    return body + f"Self CPU time total: 9.000ms\nSelf CUDA time total: {ms(total)}\n"


@pytest.fixture
def save(tmp_path):
    def write(text, name="table.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def work(cudelta, save):
    """Gives the milliseconds of each kernel or operator."""

    def read(text):
        report = cudelta.json("report", save(text))
        rows = (report["kernels"] or []) + (report["layers"] or [])
        return {row["name"]: row["total_ns"] / 1e6 for row in rows}

    return read


MM, SGEMM, FILL = ("aten::mm", 1, 7, 12), ("volta_sgemm_nt", 0, 7, 12), ("fill", 0, 1, 6)
KERNELS = {"volta_sgemm_nt": 7, "fill": 1}


@pytest.mark.parametrize(
    "ranges",
    [
        [],
        [("forward", 0, 9, 3)],
        [("forward", 0, 5, 3)],
        [("encoder", 0, 7.5, 3), ("decoder", 0, 0.5, 3)],
        [("Optimizer.step#Adam.step", 0, 1, 3), ("nccl:all_reduce", 0, 1, 6)],
        [("## Call CompiledFxGraph 12 ##", 0, 7, 3)],
        [("layer1", 0, 0.5, 3), ("layer1", 2, 0, 3)],
    ],
)
def test_ranges_and_operators_are_no_kernels(work, ranges):
    assert work(table(8, *ranges, MM, SGEMM, FILL)) == KERNELS


def test_rows_need_no_header(work):
    assert work(table(8, MM, SGEMM, FILL).split("\n", 1)[1]) == KERNELS


def test_percentages_stand_in_for_a_missing_footer(work):
    text = table(8, ("forward", 0, 9, 3), MM, SGEMM, FILL)
    assert work(text[: text.index("Self CPU time total")]) == KERNELS


@pytest.mark.parametrize(
    ("total", "code", "message"), [(10, 0, "rows that hold 30%"), (3.5, 2, "add up to 200%")]
)
def test_the_rows_are_checked_against_the_total(cudelta, save, total, code, message):
    done = cudelta.run("report", save(table(total, ("void f<int>()", 0, 7, 12))))
    assert done.returncode == code
    assert message in done.stderr


def test_operators_are_the_work_where_kernels_are_not_listed(work):
    operators = [MM, ("aten::linear", 2, 0, 12), ("cudaLaunchKernel", 1, 0.5, 18)]
    assert work(table(8, *operators, FILL)) == {"aten::mm": 7}


def test_a_table_of_kernels_is_compared_with_one_of_operators_by_operator(cudelta, save):
    a, b = save(table(7, MM, SGEMM), "a"), save(table(14, ("aten::mm", 1, 14, 12)), "b")
    result = cudelta.json("diff", a, b)
    assert result["b_ns"] == pytest.approx(2 * result["a_ns"])
    assert [cause["label"] for cause in result["causes"]] == ["aten::mm"]


@pytest.mark.parametrize(
    ("rows", "steps"),
    [
        ([("ProfilerStep*", 0, 9, 6), ("ProfilerStep*", 9, 0, 3)], [3]),
        ([("ProfilerStep#4", 4, 0, 1), ("ProfilerStep#5", 4, 0, 1)], [2]),
        ([("ProfilerStep*", 0, 9, 3)], [3]),
        ([("ProfilerStep*", 0, 9, 4)], []),
    ],
)
def test_steps_are_counted_on_the_host(cudelta, save, rows, steps):
    ranges = cudelta.json("report", save(table(8, *rows, SGEMM, FILL)))["ranges"]
    assert [row["calls"] for row in ranges or []] == steps


def test_the_old_layout_counts_nested_operators_once(work):
    rows = [
        OLD,
        "conv2d|1.00%|0.100ms|9.00%|2.100ms|21.000us|48.3%|141.000ms|1.410ms|100|[[1, 3], []]",
        "cudnn_convolution|9.00%|2.000ms|9.00%|2.000ms|20.000us|48.3%|141.000ms|1.410ms|100|[]",
        "relu_|9.00%|2.000ms|9.00%|2.000ms|20.000us|NaN|10.000ms|100.000us|100|",
        "CUDA time total: 292.000ms\n",
    ]
    got = work("\n".join(rows).replace("|", "    "))
    assert got == {"aten::cudnn_convolution": 141, "aten::relu_": 10}


@pytest.mark.parametrize("mark", ["**{}**", "*{}*", "`{}`", "<b>{}</b>", "__{}__"])
@pytest.mark.parametrize("cell", ["7.000ms", "87.50%"])
def test_emphasis_changes_nothing(work, mark, cell):
    text = table(8, MM, SGEMM, FILL).replace("volta_sgemm_nt", "**volta\\_sgemm\\_nt**")
    assert work(text.replace(cell, mark.format(cell))) == KERNELS
