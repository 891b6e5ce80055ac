"""`cudelta compare`, whose commands run on the stand-in for CUDA."""

import json
import os
import pty
import shlex
import signal
import subprocess
import time

import pytest

# The stand-in's kernels take just the time that they are given, whatever else this machine does.
GPU_TIME = ["--metric", "gpu"]


def program(lab, ns, steps=10):
    return shlex.join(lab.host(f"kernel blur 32 {f'launch 1 {ns} sync ' * steps}"))


@pytest.fixture
def start(lab, cudelta, tmp_path):
    (tmp_path / "tmp").mkdir()

    def begin(*arguments, wrapper=(), **options):
        command = [*wrapper, *cudelta.command, "compare", *arguments]
        variables = {"LD_PRELOAD": lab.preload(), "TMPDIR": tmp_path / "tmp", **options}
        return lab.start(command, tmp_path, **variables)

    yield begin
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.fixture
def compare(lab, start):
    return lambda *arguments, **options: lab.finish(start(*arguments, **options))


def test_runs_take_turns_until_the_verdict_is_clear(lab, compare, tmp_path):
    sides = [
        f"echo noise; echo more >&2; printf {letter} >> order; {program(lab, ns)}"
        for letter, ns in (("A", 100_000), ("B", 150_000))
    ]
    prepare = ["--prepare", "printf a >> order", "--prepare", "printf b >> order"]
    outcome = compare(*sides, *GPU_TIME, "--json", "--warmup", "1", *prepare, "--no-deep")
    result = json.loads(outcome.output)
    assert (outcome.status, outcome.errors) == (0, "")
    assert (result["verdict"], result["stopped"], result["rounds"]) == ("slower", "settled", 3)
    assert result["confidence"] > 0.999
    assert (result["causes"][0]["label"], result["causes"][0]["delta_ns"]) == ("blur", 50_000)
    assert result["a_runs"][0]["name"] == sides[0]
    assert (tmp_path / "order").read_text() == "aAbB" + "aAbB" + "bBaA" + "bBaA"


def test_a_kernel_to_blame_gets_a_deep_round_that_is_no_sample(lab, compare, cudelta, tmp_path):
    sides = [f"echo $CUDELTA_DEEP >> deep; {program(lab, ns, 400)}" for ns in (400_000, 600_000)]
    result = json.loads(compare(*sides, *GPU_TIME, "--json", "-o", "100%").output)
    assert (tmp_path / "deep").read_text() == "\n" * 6 + "1\n" * 2
    assert result["deep_round"] and len(result["a_runs"]) == len(result["b_runs"]) == 3
    kept = [sorted((tmp_path / "100%").glob(f"{side}.*.cudelta")) for side in "ab"]
    again = cudelta.json("diff", *kept[0], "--vs", *kept[1], *GPU_TIME)
    assert (again["a_ns"], again["b_ns"]) == (result["a_ns"], result["b_ns"])
    assert json.dumps(again).count("instructions") < json.dumps(result).count("instructions")


def test_kept_traces_are_replaced_only_with_force_and_then_all(lab, compare, tmp_path):
    arguments = [program(lab, 100_000)] * 2 + [*GPU_TIME, "-o", "kept"]
    assert "The same" in compare(*arguments).output
    refused = compare(*arguments)
    assert refused.status == 2 and "--force" in refused.errors
    assert "Reached --max-runs after 1 round." in compare(*arguments, "-f", "--max-runs=1").output
    refused = compare("kept/b.1.cudelta", *arguments[1:], "-f")
    assert refused.status == 2 and "one of the saved runs" in refused.errors
    assert sorted(os.listdir(tmp_path / "kept")) == ["a.1.cudelta", "b.1.cudelta"]


@pytest.mark.parametrize("kind", ["cudelta", "digest"])
def test_a_side_can_be_saved(lab, compare, cudelta, tmp_path, kind):
    """Its steps are long, so that no hitch of the host makes two digests' warm-ups unlike."""
    compare(*[program(lab, 5_000_000)] * 2, *GPU_TIME, "-o", ".")
    for name in ("a.1", "a.2"):
        cudelta.text(
            "export", f"{name}.cudelta", "--to", "digest", "-o", f"{name}.digest", cwd=tmp_path
        )
    saved = [f"a.1.{kind}", f"a.2.{kind}"]
    gate = [*GPU_TIME, "--no-deep", "--fail-over", "20%"]
    slower = compare(*saved, "--vs", program(lab, 15_000_000), *gate)
    assert slower.status == 1, slower.output
    assert compare(program(lab, 15_000_000), "--vs", *saved, *gate).status == 0
    assert json.loads(compare(*saved, "--json").output)["rounds"] == 0


def test_the_time_limit_ends_it(lab, compare):
    outcome = compare(*[program(lab, 100_000)] * 2, "--max-time", "1ms", "--json")
    assert [json.loads(outcome.output)[key] for key in ("stopped", "rounds")] == ["max-time", 1]


def test_commands_without_gpu_work_are_not_run_again(compare):
    outcome = compare("true", "true", "--json", "--fail-over", "5%")
    result = json.loads(outcome.output)
    assert (outcome.status, result["doubt"], result["rounds"]) == (3, "no-gpu-work", 1)


def test_records_options_reach_the_tracer(lab, compare, tmp_path):
    command = f"echo $CUDELTA_GRAPHS >> seen; {program(lab, 1000)}"
    compare(command, command, "--graphs", "whole", "--max-runs", "1")
    assert (tmp_path / "seen").read_text() == "whole\n" * 2


@pytest.mark.parametrize("where", ["command", "prepare"])
def test_a_failure_shows_that_commands_output(lab, compare, where):
    good, bad = f"echo fine; {program(lab, 1000)}", "echo out; printf 'no such model' >&2; exit 7"
    outcome = compare(good, *([bad] if where == "command" else [good, "--prepare", bad]), "--json")
    assert (outcome.status, outcome.output) == (2, "")
    assert "out\nno such model" in outcome.errors and "fine\n" not in outcome.errors
    assert outcome.errors.endswith("failed with status 7\n")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["touch ran"], "give A and B"),
        (["touch", "ran", "--vs", "true"], "put it in quotes"),
        (["gone.cudelta", "touch ran"], "gone.cudelta"),
        (["touch ran", "true", "--max-runs", "0"], "--max-runs"),
        (["touch ran", "true", "--duration", "soon"], "--duration"),
        (["touch ran", "true", "--html", "no/such/page.html"], "page.html"),
        (["touch ran", "true", "--repeat", "3"], "unknown option"),
    ],
)
def test_bad_usage_is_told_before_anything_runs(compare, tmp_path, arguments, message):
    outcome = compare(*arguments)
    assert outcome.status == 2 and message in outcome.errors
    assert compare(*arguments, "--bisect").status == 128
    assert not (tmp_path / "ran").exists()


def test_ctrl_c_prints_what_is_known(lab, start, tmp_path):
    hangs_in_third = "printf x >> runs; [ $(wc -c < runs) = 3 ] && : > hangs && exec sleep 60; "
    sides = [program(lab, 100_000), hangs_in_third + program(lab, 150_000)]
    process = start(*sides, *GPU_TIME, "--json", "-o", "kept")
    deadline = time.monotonic() + 50
    while not (tmp_path / "hangs").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    outcome = lab.finish(process)
    result = json.loads(outcome.output)
    assert (outcome.status, result["stopped"], result["rounds"]) == (130, "interrupted", 2)
    assert result["b_ns"] == 150_000
    assert len(os.listdir(tmp_path / "kept")) == 4


def test_a_terminal_gets_progress(lab, start):
    ours, theirs = pty.openpty()
    lab.finish(start(*[program(lab, 100_000)] * 2, *GPU_TIME, stderr=theirs))
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "round 3 of at most 30: B; so far +0.0%" in shown and shown.endswith("\r\033[K")


def test_git_bisect_finds_the_commit_past_one_that_does_not_build(lab, compare, tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True)

    build = "sh -n source && cp source app && chmod +x app"
    git("init", "-q")
    for number in range(9):
        text = "if (" if number == 4 else program(lab, 100_000 if number < 6 else 130_000)
        (tmp_path / "source").write_text(f"#!/bin/sh\n# {number}\n{text}\n")
        git("add", "source")
        git("commit", "-qm", f"commit {number}")
    compare(*[program(lab, 100_000)] * 2, *GPU_TIME, "-o", "good")
    git("bisect", "start", "HEAD", "HEAD~8")
    baseline = sorted((tmp_path / "good").iterdir())
    options = ["--prepare", build, "--bisect", *GPU_TIME]
    outcome = compare(*baseline, "--vs", "./app", *options, wrapper=["git", "bisect", "run"])
    assert outcome.status == 0, outcome.errors
    assert git("log", "-1", "--format=%s", "refs/bisect/bad") == "commit 6\n"
    assert "] commit 4" in next(line for line in git("bisect", "log").split("#") if "skip:" in line)
