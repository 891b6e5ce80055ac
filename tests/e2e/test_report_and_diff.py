"""`report` and `diff` as a user meets them: flags, exit codes, and what reaches the screen."""

import json
import os
import pty
import re
import subprocess

import pytest

HOSTILE = "evil\x1b[2J\x07<img src=x onerror=alert(1)>|`a`[b](http://c)"


def write_trace(path, kernels, steps=30, host_us=100, between_us=0, marker="infer"):
    """A PyTorch profiler trace of a loop that launches `kernels`, a dict of microseconds."""
    events = []
    now = 1000.0

    def add(category, name, start, duration, **args):
        event = {"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1}
        events.append({**event, "ts": start, "dur": duration, "args": args})

    for step in range(steps):
        begin = now
        jitter = (step + steps // 15) % 3  # out of phase between runs of 30 and 45 steps
        now += host_us
        for name, duration in kernels.items():
            shape = {"grid": [64, 2, 1], "block": [128, 1, 1], "registers per thread": 40}
            link = {"correlation": len(events) + 1}
            add("cuda_runtime", "cudaLaunchKernel", now, 5, **link)
            add("kernel", name, now + 6, duration + jitter, device=0, stream=7, **link, **shape)
            now += 7 + duration + jitter
        add("user_annotation", marker, begin, now - begin)
        now += between_us
    path.write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
    return path


@pytest.fixture
def old(tmp_path):
    return write_trace(tmp_path / "old.json", {"blur": 600, "sharpen": 300})


@pytest.fixture
def new(tmp_path):
    return write_trace(tmp_path / "new.json", {"blur": 800, "sharpen": 300}, steps=45)


def test_the_verdict_comes_first_and_the_advice_last(cudelta, old, new):
    paragraphs = cudelta.text("diff", old, new).split("\n\n")
    assert paragraphs[0].splitlines()[0] == "B is 19.7% slower: 1.02 ms -> 1.22 ms per step"
    assert re.search(r"\+200\.0 us +100% +blur +601\.0 us +801\.0 us", paragraphs[1])
    assert paragraphs[-1].startswith("Next: For the counters of blur")


@pytest.mark.parametrize(("limit", "status"), [("5%", 1), ("19", 1), ("19.65%", 3), ("20%", 0)])
def test_the_gate_sets_the_exit_status(cudelta, old, new, limit, status):
    done = cudelta.run("diff", old, new, "--fail-over", limit, "--json")
    assert done.returncode == status
    assert json.loads(done.stdout)["verdict"] == "slower"
    assert cudelta.run("diff", new, old, "--fail-over", limit).returncode == 0


def test_the_metric_chooses_what_is_gated(cudelta, old, tmp_path):
    lazy = write_trace(tmp_path / "lazy.json", {"blur": 600, "sharpen": 300}, host_us=900)
    assert cudelta.run("diff", old, lazy, "--fail-over=5%").returncode == 1
    assert cudelta.run("diff", old, lazy, "--fail-over=5%", "--metric=gpu").returncode == 0


def write_table(path, rows):
    """A summary of 100 steps. Each row is a name, its microseconds, and its percentage."""
    lines = [f"{share},{us * 100_000},100,{us * 1000},{name}\n" for name, us, share in rows]
    path.write_text("Time (%),Total Time (ns),Instances,Avg (ns),Name\n" + "".join(lines))
    return path


ROWS = [("blur", 500, 50), ("sharpen", 300, 30), ("clip", 200, 20)]


def test_rows_that_a_paste_lost_are_unknown(cudelta, tmp_path):
    top, whole = write_table(tmp_path / "top", ROWS[:2]), write_table(tmp_path / "whole", ROWS)
    done = cudelta.run("diff", top, whole, "--fail-over=5%", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["doubt"]) == (3, "partial")
    assert [result[side][0]["complete"] for side in ("a_runs", "b_runs")] == [False, True]
    grown = [("pad", 1000, 50), *((name, us, share / 2) for name, us, share in ROWS)]
    done = cudelta.run("diff", top, write_table(tmp_path / "grown", grown), "--fail-over=5%")
    assert done.returncode == 1


def test_one_file_can_hold_both_sides(cudelta, tmp_path):
    before = write_table(tmp_path / "post", ROWS).read_text()
    post = write_table(tmp_path / "post", [(name, 2 * us, share) for name, us, share in ROWS])
    post.write_text(before + post.read_text())
    result = cudelta.json("diff", post, post, "--run", "1", "--run", "2")
    assert (result["a_ns"], result["b_ns"]) == (1_000_000, 2_000_000)


@pytest.mark.parametrize(("enqueue_ms", "latency_ms"), [(1, 5), (4, 2.5)])
def test_trtexecs_copies_and_enqueueing_are_not_overlooked(
    cudelta, tmp_path, enqueue_ms, latency_ms
):
    for name, times in ("a", (1, 2.5, 2)), ("b", (enqueue_ms, latency_ms, 2)):
        phases = zip(("Enqueue Time", "Latency", "GPU Compute Time"), times)
        lines = [f"[I] {it}: min = {ms} ms, max = {ms} ms, mean = {ms} ms\n" for it, ms in phases]
        (tmp_path / name).write_text("[I] === Performance summary ===\n" + "".join(lines))
    gate = ["diff", tmp_path / "a", tmp_path / "b", "--fail-over=5%"]
    done = cudelta.run(*gate, "--json")
    assert (done.returncode, json.loads(done.stdout)["doubt"]) == (3, "aside")
    assert cudelta.run(*gate, "--metric=gpu").returncode == 0


def test_several_runs_a_side(cudelta, old, new):
    result = cudelta.json("diff", old, old, "--vs", new, new, new)
    assert [len(result["a_runs"]), len(result["b_runs"]), result["confidence"]] == [2, 3, 0.95]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("diff A", "give A and B"),
        ("diff A A A", "--vs"),
        ("diff A --vs", "after --vs"),
        ("diff --vs A A", "between"),
        ("diff - -", "only one run"),
        ("diff A A --metric fps", "wall, gpu, active, p99 or startup"),
        ("diff A A --metric startup", "from the program's first CUDA call"),
        ("diff A A --fail-over lots", "a percentage"),
        ("diff A A --fail-over 0.2", "a percentage"),
        ("diff A A --run 1 --run 1 --run 1", "twice: for A and for B"),
        ("diff A A --json --markdown", "choose one"),
        ("diff A missing", "missing"),
        ("report", "give one RUN"),
        ("report A --top 0", "--top"),
        ("report A --step nothing", "no range named 'nothing'"),
        ("report A --from 2s --to 1s", "before --to"),
        ("report A --from 9m", "no GPU work"),
    ],
)
def test_bad_usage_exits_2_and_says_why(cudelta, old, arguments, message):
    done = cudelta.run(*(old if word == "A" else word for word in arguments.split()))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_range_leaves_out_the_time_between(cudelta, tmp_path):
    trace = write_trace(tmp_path / "run.json", {"blur": 600}, between_us=5000)
    assert cudelta.json("report", trace)["steps"]["mean_ns"] == pytest.approx(5708e3, abs=2e3)
    inside = cudelta.json("report", trace, "--range", "infer")
    assert inside["steps"]["mean_ns"] == pytest.approx(707e3, abs=2e3)
    part = cudelta.json("report", trace, "--from", "50ms", "--to", "100ms")
    assert part["totals"]["kernel_launches"] == 9


def test_rows_fold_unless_asked_for(cudelta, tmp_path):
    kernels = {f"stage_{letter}": 100 for letter in "abcdefghijklmnop"}
    a = write_trace(tmp_path / "a.json", kernels)
    b = write_trace(tmp_path / "b.json", {**kernels, "stage_c": 400})

    def names(*options):
        return set(re.findall(r"stage_\w", cudelta.text("diff", a, b, *options)))

    assert names() == {"stage_c"}
    assert "15 other kernels" in cudelta.text("diff", a, b)
    assert names("--all") == set(kernels)
    assert len(set(re.findall(r"stage_\w", cudelta.text("report", b, "--top", "3")))) == 3
    assert "stage_c" in names("--top", "1")


def test_large_folds_have_their_commas(cudelta, tmp_path):
    run = write_trace(tmp_path / "a.json", {f"stage{n}": 100 for n in range(1200)}, steps=4)
    assert "1,200 kernels" in cudelta.text("diff", run, run)
    report = cudelta.text("report", run)
    assert re.search(r"1,\d{3} others", report)
    assert "1,195 more (--all)" in report


def test_a_long_range_name_is_cut_between_characters(cudelta, tmp_path):
    run = write_trace(tmp_path / "a.json", {"blur": 600}, marker="x" + "é" * 500)
    text = cudelta.text("report", run, "--markdown")
    assert f"marked by x{'é' * 59}..." in text
    assert f"under x{'é' * 59}..." in text


def test_kernel_gives_the_full_name_distribution_and_shapes(cudelta, tmp_path):
    trace = write_trace(tmp_path / "run.json", {"_ZN6vision4BlurIfEEvPT_": 600, "sharpen": 300})
    for command in (["report", trace], ["diff", trace, trace]):
        text = cudelta.text(*command, "--kernel", "VISION*blur")
        assert "void vision::Blur<float>(float*)" in text
        assert re.search(r"30 +601\.0 us +600\.0 us +600\.0 us +601\.0 us +602\.0 us", text)
        assert re.search(r"64x2 +128 +40 +30", text)
        assert "sharpen" not in text
    assert "No kernel" in cudelta.text("report", trace, "--kernel", "zebra")


@pytest.fixture
def awkward(tmp_path):
    long_name = "_".join(["a_very_long_name"] * 20)
    return [
        write_trace(tmp_path / f"{'long' * 30}{side}.json", {HOSTILE: time, long_name: time})
        for side, time in enumerate([500, 900])
    ]


@pytest.mark.parametrize("options", [[], ["--all"], ["--kernel", "*"]])
def test_text_fits_its_width_and_holds_no_control_character(cudelta, awkward, options):
    for command in (["report", awkward[0]], ["diff", *awkward]):
        text = cudelta.text(*command, *options, env={"COLUMNS": ""})
        assert "evil" in text
        assert max(map(len, text.splitlines())) <= 80
        assert not re.search(r"[\x00-\x09\x0b-\x1f]| $", text, re.MULTILINE)
        wide = cudelta.text(*command, *options, env={"COLUMNS": "130"})
        assert 80 < max(map(len, wide.splitlines())) <= 130


def test_markdown_has_tables_and_no_markup_from_names(cudelta, awkward):
    text = cudelta.text("diff", *awkward, "--markdown", "--kernel", "evil")
    assert text.startswith("**B is 71.7% slower")
    assert "&lt;img" in text
    assert not re.search(r"<|(?<!\\)[`\[]|(?<!\\)://", text)
    rows = cudelta.text("diff", *awkward, "--markdown").split("\n\n")[2].split("\n")
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {7}


def on_a_terminal(cudelta, *arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run([*cudelta.command, *arguments], stdout=theirs, env=environment, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as screen:
        return screen.read(4096)


def test_only_a_terminal_gets_colour(cudelta, old, new):
    assert b"\x1b[31mB is" in on_a_terminal(cudelta, "diff", old, new)
    assert b"\x1b" not in on_a_terminal(cudelta, "diff", old, new, NO_COLOR="1")
    assert b"\x1b" not in on_a_terminal(cudelta, "diff", old, new, "--markdown")


def test_every_fixture_compares_with_every_other(cudelta, root, old):
    """Whatever two sources hold, the causes add up and unknown is never a figure."""
    patterns = [
        "kineto/*-2.json",
        "nsys-stats/summary.txt",
        "nsys-stats/trace.csv",
        "trtexec-*/*",
        "nvprof-text/summary.txt",
        "tegrastats/*",
        "jetson-state/clocks.txt",
        "native/*.cudelta",
    ]
    files = [old, *(f for pattern in patterns for f in (root / "tests/fixtures").glob(pattern))]
    for a in files:
        for b in files:
            result = cudelta.json("diff", a, b)
            if None in (result["a_ns"], result["b_ns"]):
                assert (result["verdict"], result["causes"]) == ("inconclusive", [])
            else:
                total = sum(cause["delta_ns"] for cause in result["causes"])
                assert total == result["b_ns"] - result["a_ns"]
            assert not re.search(r"\b(nan|inf|null)\b| \? ", cudelta.text("diff", a, b, "--all"))
