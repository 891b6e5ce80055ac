"""ONNX Runtime's profiles, JSON documents in a row, and formats that are refused by name."""

import json

import pytest


@pytest.fixture
def save(tmp_path):
    def write(text, name="profile.json"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def loop(root):
    """Three runs of a model whose Loop node, `refine`, holds two others."""
    return root / "tests/fixtures/onnxruntime/loop.json"


def totals(report):
    return {row["name"]: row["total_ns"] // 1000 for row in report["layers"]}


def test_onnx_runtime_runs_after_the_first_are_the_steps(cudelta, loop):
    assert cudelta.json("report", loop)["steps"]["gpu_ns"] == (1354 + 543) * 1000 / 2


def test_a_loop_node_does_not_count_its_body_again(cudelta, loop):
    times = totals(cudelta.json("report", loop))
    assert (times["/loop/Tanh"], times["keep"]) == (59 + 72 + 59 + 68, 6 + 5 + 5 + 5)
    assert times["refine"] == 818 + 261 - times["/loop/Tanh"] - times["keep"]


def test_a_node_that_fell_back_to_the_cpu(cudelta, loop, save):
    def profile(name, on_cpu):
        events = json.loads(loop.read_text())
        for event in events:
            if "provider" in event.get("args", {}) and not event["name"].startswith(on_cpu):
                event["args"]["provider"] = "CUDAExecutionProvider"
            if event["name"].startswith("b_nchwc") and on_cpu != "b_nchwc":
                event["dur"] = 1
        return save(json.dumps(events), name)

    sides = profile("a.json", "none"), profile("b.json", "b_nchwc")
    diff = cudelta.json("diff", *sides)
    assert (diff["findings"][0]["rule"], diff["kernels"][0]["reason"]) == (
        "backend-change",
        "provider CUDA -> CPU",
    )
    text = cudelta.text("diff", *sides) + cudelta.text("report", sides[1])
    assert "b_nchwc (CPU)" in text
    assert "trtexec" not in text
    assert "GPU time" not in text


def test_a_run_that_was_cut_off_is_left_out(cudelta, loop, save):
    text = loop.read_text()
    report = cudelta.json("report", save(text[: text.rindex("SequentialExecutor")]))
    assert (totals(report)["a_nchwc"], report["complete"]) == (93, False)


@pytest.mark.parametrize(
    ("events", "code", "message"), [(2, 2, "no whole run"), (14, 0, "only the session's first run")]
)
def test_too_few_runs_are_named(cudelta, loop, save, events, code, message):
    done = cudelta.run("report", save(json.dumps(json.loads(loop.read_text())[:events])))
    assert done.returncode == code
    assert message in done.stderr


def test_appended_documents_are_runs(cudelta, save):
    layers = (
        [{"count": 10}, {"name": "conv", "timeMs": ms, "averageMs": ms / 10}] for ms in (2, 3)
    )
    path = save("\n".join(map(json.dumps, layers)))
    assert "holds 2 runs" in cudelta.run("report", path).stderr
    assert totals(cudelta.json("report", path)) == {"conv": 2000}
    assert totals(cudelta.json("report", path, "--run", 2)) == {"conv": 3000}
    assert "no run 3" in cudelta.run("report", path, "--run", 3).stderr


def test_text_after_the_document_is_left_out(cudelta, loop, save):
    path = save(loop.read_text() + "\nuser@orin:~$ \n")
    assert "text after the JSON" in cudelta.run("report", path).stderr
    assert cudelta.json("report", path)["layers"] == cudelta.json("report", loop)["layers"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (
            '{"traceEvents": [{"name": "process_name", "ph": "M", "pid": 1, "args": '
            '{"name": "/job:localhost/replica:0/task:0/device:GPU:0 Compute"}}]}',
            "TensorFlow timeline",
        ),
        ('{"Layers": [{"Name": "conv", "LayerType": "CaskConvolution"}]}', "--exportProfile"),
        ("   ncalls  tottime  percall  cumtime  percall filename:lineno(function)\n", "cProfile"),
        ("| NVIDIA-SMI 550.54   Driver Version: 550.54 |\n", "--query-gpu"),
        ("NVR\0\1\2\3\4\5\6", "ncu --import"),
    ],
)
def test_a_known_format_is_refused_by_name(cudelta, save, text, name):
    done = cudelta.run("report", save(text))
    assert done.returncode == 2
    assert name in done.stderr
