"""The SQL of docs/fleet.md and the jq of docs/ci.md, run just as they are printed."""

import csv
import json
import random
import re
import shutil
import subprocess

import pytest
from made_runs import NEW_WHERE, OLD_WHERE, Run, make_traces
from pytest import approx

BOARDS, RUNS_A_VERSION = 50, 10
SLOW_KERNEL, SLOW_HOST, OTHER_STEP = ["b03", "b17", "b40"], "b22", "b30"


def run_of(host, is_after, number, dice):
    run = Run(
        f"{host}-{is_after}-{number}",
        scale=dice.gauss(1 + int(host[1:]) / 100, 0.01),
        where=NEW_WHERE if is_after else OLD_WHERE,
        host=host,
        facts={"board": 'Orin "NX", 16GB', "l4t": "36.3.0" if is_after else "35.4.1"},
    )
    run.where_ns *= 1.5 if is_after and host in SLOW_KERNEL else 1
    run.host_ns *= 2 if is_after and host == SLOW_HOST else 1
    if is_after and host == OTHER_STEP:
        run.layers, run.steps = 2, 10
    return run


@pytest.fixture(scope="module")
def table(cudelta, tmp_path_factory):
    folder, dice = tmp_path_factory.mktemp("fleet"), random.Random(2)
    runs = [
        run_of(f"b{board:02}", is_after, number, dice)
        for board in range(BOARDS)
        for is_after in (False, True)
        for number in range(RUNS_A_VERSION)
    ]
    traces = make_traces(cudelta, folder, runs)
    cudelta.text("export", *traces, "--to", "tidy", "-o", folder / "runs.csv")
    return folder / "runs.csv"


def test_each_runs_rows_add_up_to_its_step(table):
    totals = {}
    with table.open() as file:
        for row in csv.DictReader(file):
            key = row["run"], int(row["step_ns"])
            totals[key] = totals.get(key, 0) + int(row["ns"])
    assert len(totals) == 1000
    assert all(abs(total - step_ns) <= 3 for (_, step_ns), total in totals.items())


def blocks_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def answer_of(engine, root, table, monkeypatch):
    page = root / "docs/fleet.md"
    (table.parent / "rollout.sql").write_text(blocks_in(page, "sql")[0])
    monkeypatch.chdir(table.parent)
    [script] = [block for block in blocks_in(page, "python") if engine in block]
    names = {}
    exec(script, names)
    return [tuple(row) for row in names["rows"]]


def test_duckdb_finds_the_slower_boards_and_their_kernels(root, table, monkeypatch):
    pytest.importorskip("duckdb")
    rows = answer_of("duckdb", root, table, monkeypatch)
    wanted = {**dict.fromkeys(SLOW_KERNEL, "where"), SLOW_HOST: "(idle)"}
    assert {row[0]: row[3] for row in rows} == wanted
    assert [row[2] for row in rows] == approx([15, 15, 15, 9.6], abs=1.5)


def test_spark_gives_the_same_answer(root, table, monkeypatch):
    pytest.importorskip("duckdb")
    pytest.importorskip("pyspark")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    of_spark = answer_of("pyspark", root, table, monkeypatch)
    assert of_spark and of_spark == answer_of("duckdb", root, table, monkeypatch)


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_jq_lines(cudelta, root, tmp_path):
    runs = [Run(f"night-{i}", scale=1.2 if i == 5 else 1) for i in range(6)]
    traces = make_traces(cudelta, tmp_path, runs)
    report = cudelta.json("report", traces[0])
    (tmp_path / "report.json").write_text(json.dumps(report))
    lines = re.findall(r"^ *(jq [^']*'[^']*'.*)", (root / "docs/ci.md").read_text(), re.MULTILINE)
    assert len(lines) == 4

    def status_with(nights):
        (tmp_path / "history.json").write_text(cudelta.text("history", *nights, "--json"))
        script = "\n".join(lines)
        return subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=False).returncode

    assert (status_with(traces[:5]), status_with(traces)) == (0, 1)
    step, gpu = report["steps"]["mean_ns"], report["steps"]["gpu_ns"]
    written = {path.name: json.loads(path.read_text()) for path in tmp_path.glob("*.json")}
    assert written["action.json"] == [
        {"name": "step", "unit": "ns", "value": step},
        {"name": "GPU time", "unit": "ns", "value": gpu},
    ]
    assert written["bencher.json"] == {"step": [{"measures": {"latency": {"value": step}}}]}
    assert written["bencher-0.json"] == {"step": {"latency": {"value": step}}}
