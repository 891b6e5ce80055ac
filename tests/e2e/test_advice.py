"""What a diff says beside its headline and under `Next`, and how its tables show adjustments."""

import json
import re

import pytest


def write_loop(path, us=200, size=1, grid=1, rounds=1, period_us=0, stall_us=0):
    """A PyTorch profiler trace whose steps upload, run three kernels `rounds` times, and read."""
    events = []
    now = 1000.0

    def add(category, name, start, duration, **args):
        event = {"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1}
        events.append({**event, "ts": start, "dur": duration, "args": args})

    def launch(call, category, name, duration, **args):
        nonlocal now
        link = {"correlation": len(events) + 1}
        add("cuda_runtime", call, now, 5, **link)
        add(category, name, now + 6, duration, device=0, stream=7, **link, **args)
        now += 7 + duration

    shape = {"grid": [64 * grid, 1, 1], "block": [128, 1, 1]}
    for step in range(60):
        begin = now
        launch(
            "cudaMemcpyAsync", "gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 30, bytes=size << 20
        )
        for _ in range(rounds):
            for name in ("blur", "sharpen", "scale"):
                launch("cudaLaunchKernel", "kernel", name, us + step % 3, **shape)
            launch("cudaMemcpyAsync", "gpu_memcpy", "Memcpy DtoH (Device -> Pinned)", 40, bytes=4)
        now = max(now + 20 + stall_us * (step == 30), begin + period_us)
        add("user_annotation", f"ProfilerStep#{step}", begin, now - begin)
    path.write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
    return path


@pytest.fixture
def loops(tmp_path):
    """A plain loop, and one with those changes."""
    return lambda **b: (write_loop(tmp_path / "a.json"), write_loop(tmp_path / "b.json", **b))


def words_of(cudelta, *arguments):
    return " ".join(cudelta.text(*arguments).split())


def next_of(cudelta, *arguments):
    return words_of(cudelta, "diff", *arguments).partition("Next: ")[2].partition(" Then: ")[0]


def rules_of(cudelta, files):
    return [(it["rule"], it["case"]) for it in cudelta.json("diff", *files)["findings"]]


def test_a_larger_input_is_said_beside_the_headline(cudelta, loops):
    files = loops(us=500, size=4, grid=4)
    assert rules_of(cudelta, files) == [("more-work", "input")]
    assert "B takes in 4.0x the input" in words_of(cudelta, "diff", *files).partition(" A: ")[0]
    assert "same batch" in next_of(cudelta, *files)


def test_more_bytes_with_the_same_grids_are_no_more_work(cudelta, loops):
    assert rules_of(cudelta, loops(us=500, size=4)) == [("uniform-slowdown", "kernels")]


def test_more_iterations_replace_their_symptoms(cudelta, tmp_path):
    files = [write_loop(tmp_path / f"{rounds}.json", rounds=rounds) for rounds in (10, 28)]
    assert rules_of(cudelta, files) == [("more-work", "launches")]
    assert "inner loop" in next_of(cudelta, *files)
    assert "84 launches and 28 copies to the host" in words_of(cudelta, "diff", *files)


def test_slower_kernels_are_not_hidden_by_more_iterations(cudelta, tmp_path):
    a = write_loop(tmp_path / "a.json", rounds=10)
    b = write_loop(tmp_path / "b.json", rounds=20, us=600)
    [finding] = [it for it in cudelta.json("diff", a, b)["findings"] if it["rule"] == "more-work"]
    assert finding["b_cost_ns"] == pytest.approx(2 * finding["a_cost_ns"])


def test_a_stall_comes_before_more_runs(cudelta, loops):
    files = loops(stall_us=30_000)
    assert cudelta.json("diff", *files)["verdict"] == "inconclusive"
    assert next_of(cudelta, *files).startswith("The GPU idles in those steps")


def test_more_waiting_gets_a_metric_though_the_gpu_is_faster(cudelta, tmp_path):
    a = write_loop(tmp_path / "a.json", period_us=33_333)
    b = write_loop(tmp_path / "b.json", period_us=66_667, us=150)
    assert "--metric wall" in next_of(cudelta, a, b)


def test_a_history_reports_a_change_in_waiting(cudelta, tmp_path):
    runs = [
        write_loop(
            tmp_path / f"{i}.json", us=200 + i % 3 / 10, period_us=(33_333 + i % 2) * (1 + i // 5)
        )
        for i in range(10)
    ]
    [change] = cudelta.json("history", *runs)["changes"]
    assert (change["index"], change["metric"]) == (5, "wall")
    assert change["after_ns"] == pytest.approx(2 * change["before_ns"], rel=0.02)
    text = words_of(cudelta, "history", *runs)
    assert text.startswith("1 change in waiting")
    assert "--metric wall" in text
    assert cudelta.json("history", *runs, "--metric", "active")["changes"] == []


@pytest.mark.parametrize(
    ("numbers", "warns"),
    [((1, 10, 2), True), ((10, 1, 2), True), ((1, 2, 10), False), ((10, 9, 8), False)],
)
def test_a_history_warns_of_names_sorted_as_text(cudelta, tmp_path, numbers, warns):
    runs = [write_loop(tmp_path / f"run{number}.json") for number in numbers]
    assert ("out of numeric order" in words_of(cudelta, "history", *runs)) == warns
    assert any("numeric order" in it for it in cudelta.json("history", *runs)["notes"]) == warns


def test_a_history_of_a_folder_asks_for_its_files(cudelta, tmp_path):
    done = cudelta.run("history", tmp_path)
    assert done.returncode == 2
    assert f"{tmp_path}/*" in done.stderr


def test_the_median_of_a_folder_has_its_number(cudelta, tmp_path):
    for number, us in enumerate((300, 200, 250)):
        write_loop(tmp_path / f"{number}.json", us=us)
    assert "the median run 3 of" in words_of(cudelta, "diff", tmp_path, tmp_path)


def recorded(shared, *names):
    return [shared / f"cases/recorded/{name}.cudelta" for name in names]


@pytest.mark.parametrize(
    ("a", "b", "advice"),
    [
        ("mask-rcnn", "mask-rcnn-other-images", "--mix ignore"),
        ("compiled", "compiled-break", "new graph break at comp.py:11"),
    ],
)
def test_a_recording_gets_its_own_advice(cudelta, shared, a, b, advice):
    assert advice in next_of(cudelta, *recorded(shared, a, b))


@pytest.mark.parametrize(
    ("name", "advice"),
    [("graph-hidden-in-stats", "--cuda-graph-trace=node"), ("footer-ignored", "row_limit=-1")],
)
def test_a_partial_table_gets_its_tools_option(cudelta, shared, name, advice):
    files = [shared / f"cases/pasted/{name}-{side}.txt" for side in "ab"]
    assert advice in next_of(cudelta, *files)
    assert "moved to the CPU" not in words_of(cudelta, "diff", *files)


def test_a_trace_cut_before_its_kernels_is_to_be_recorded_again(cudelta, shared, tmp_path):
    [whole] = recorded(shared, "service")
    cut = tmp_path / "cut.cudelta"
    cut.write_bytes(whole.read_bytes()[:5000])
    assert "Record that run again" in next_of(cudelta, whole, cut)
    assert "library." not in cudelta.text("report", cut)


@pytest.mark.parametrize(
    ("a", "b", "level", "label"),
    [
        ("service", "service-fp32", "function", "overlap of"),
        ("service", "service-fp32", "package", "overlap of"),
        ("service", "service-fp32", "kernel", "overlap of"),
        ("mask-rcnn", "mask-rcnn-other-images", "kernel", "another mix of steps"),
    ],
)
def test_an_adjustment_has_a_row_without_times(cudelta, shared, a, b, level, label):
    text = cudelta.text("diff", *recorded(shared, a, b), "--by", level)
    assert re.search(f"{label}[a-z ]*$", text, re.M)
    assert not re.search(r"[a-z>)]  +([\d.]+ .s +)?-[\d.]+ .s", text)


def test_another_spelling_of_a_version_is_no_suspect(cudelta, shared):
    rows = cudelta.json("diff", *recorded(shared, "whisper-4.36", "whisper-5.17"))["environment"]
    assert [row["key"] for row in rows if row["suspect"]] == ["package.transformers"]


def test_advice_names_the_function_of_the_first_row(cudelta, root):
    files = [root / f"samples/traces/loader-{twin}.cudelta" for twin in ("good", "bad")]
    assert "make remove_noise() cheaper" in next_of(cudelta, *files)


def test_a_long_name_wraps_at_its_dot(cudelta, loops):
    files = loops(us=500)
    for path in files:
        path.write_text(path.read_text().replace("blur", "FeaturePyramidNetwork.postprocessing"))
    text = cudelta.text("diff", *files, env={"COLUMNS": "80"})
    assert re.search(r"FeaturePyramidNetwork\. .*\n +postprocessing", text)
