"""`cudelta history`. tests/unit/analyzer/test_series.c has its rates of error."""

import json
import random
import re

import pytest
from made_runs import NEW_WHERE, OLD_WHERE, STEP_NS, Run, digest_of, make_traces
from pytest import approx


@pytest.fixture(scope="module")
def nights(cudelta, tmp_path_factory):
    """An upgrade at 17 slows a kernel, run 9 is disturbed, and the host gets faster at 31."""
    dice = random.Random(1)
    runs = [
        Run(
            f"night-{i:02}",
            scale=dice.gauss(1, 0.01) * (1.4 if i == 9 else 1),
            where=NEW_WHERE if i >= 17 else OLD_WHERE,
            where_ns=350_000 if i >= 17 else 300_000,
            host_ns=30_000 if i >= 31 else 96_000,
            facts={"package.torch": "2.1.0" if i >= 17 else "1.8.0"},
        )
        for i in range(40)
    ]
    return make_traces(cudelta, tmp_path_factory.mktemp("nights"), runs)


def test_each_change_is_found_and_explained(cudelta, nights):
    result = cudelta.json("history", *nights)
    upgrade, mend = result["changes"]
    assert (upgrade["index"], upgrade["verdict"], upgrade["name"]) == (
        17,
        "slower",
        str(nights[17]),
    )
    assert upgrade["before_ns"] == approx(STEP_NS, rel=0.01)
    assert upgrade["after_ns"] == approx(STEP_NS + 50_000, rel=0.01)
    assert upgrade["causes"][0]["label"] == "where<float>"
    assert [row["key"] for row in upgrade["environment"]] == ["package.torch"]
    assert (mend["index"], mend["verdict"], mend["causes"][0]["kind"]) == (31, "faster", "host")
    for change in result["changes"]:
        total = sum(cause["delta_ns"] for cause in change["causes"])
        assert total == change["after_ns"] - change["before_ns"]
    assert (upgrade["runs_before"], upgrade["runs_after"], mend["runs_after"]) == (16, 14, 9)
    assert [i for i, run in enumerate(result["runs"]) if run["outlier"]] == [9]
    assert result["noise"] == approx(0.01, rel=0.3)


def test_digests_give_what_their_traces_give(cudelta, nights, tmp_path):
    mixed = [digest_of(cudelta, run, tmp_path) if i % 3 else run for i, run in enumerate(nights)]
    texts = [cudelta.text("history", *runs, "--json") for runs in (nights, mixed)]
    assert len({re.sub(r"/\S*(night-\d+)\.\w+", r"\1", text) for text in texts}) == 1


def test_the_order_is_the_one_given_and_a_metric_can_be_chosen(cudelta, nights):
    [change] = cudelta.json("history", *reversed(nights), "--metric", "gpu")["changes"]
    assert (change["index"], change["verdict"]) == (23, "faster")


@pytest.mark.parametrize("form", [[], ["--markdown"]])
def test_it_reads_as_a_diff_does(cudelta, nights, form):
    text = " ".join(cudelta.text("history", *nights, *form).split())
    for part in ("2 changes in 40 runs", "17.cudelta: B is", "renamed:", "09.cudelta (+4", "2.1.0"):
        assert part in text
    assert "No change in 9 runs" in cudelta.text("history", *nights[:9], *form)


def test_a_change_in_the_latest_run_is_told_as_that(cudelta, nights):
    result = cudelta.json("history", *nights[:18])
    assert [change["index"] for change in result["changes"]] == [17]
    assert "rests on that one run" in " ".join(result["notes"])


def test_another_kind_of_step_is_no_slowdown(cudelta, tmp_path):
    runs = [Run(f"run-{i}", layers=1 + (i > 3), steps=20 if i > 3 else 40) for i in range(8)]
    [change] = cudelta.json("history", *make_traces(cudelta, tmp_path, runs))["changes"]
    assert (change["index"], change["doubt"]) == (4, "unlike-steps")


def test_a_run_without_timings_keeps_its_index(cudelta, root, nights):
    log = root / "tests/fixtures/tegrastats/releases.log"
    result = cudelta.json("history", *nights[10:17], log, *nights[17:24])
    assert (result["runs"][7]["ns"], result["changes"][0]["index"]) == (None, 8)
    assert "releases.log" in " ".join(result["notes"])


def test_too_few_runs_or_a_missing_one(cudelta, nights):
    for runs, message in ((nights[:2], "3 runs or more"), ([*nights[:3], "gone"], "gone: ")):
        done = cudelta.run("history", *runs)
        assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_its_keys_are_documented(cudelta, root, nights):
    result = json.loads(cudelta.text("history", *nights, "--json"))
    documented = set(re.findall(r"`(\w+)`", (root / "docs/json.md").read_text()))
    assert {*result, *result["changes"][0], *result["runs"][0]} - documented == set()
