"""`cudelta export`: each format read back as its users would, and compared with `report`."""

import csv
import json
import os
import re
import resource
import signal
import sqlite3
import subprocess
import time
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

FORMATS = ["sqlite", "csv", "perfetto"]
WHERE = "void where_kernel<float, 4>(float const*, int)"
STEPS = 20
SUMMARY = """==7== Profiling application: ./infer
==7== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:   75.00%  30.000ms        10  3.0000ms  2.0000ms  4.0000ms  blur(float*)
                   25.00%  10.000ms        20  500.00us  400.00us  600.00us  [CUDA memcpy HtoD]
      API calls:  100.00%  41.000ms        10  4.1000ms  4.0000ms  4.2000ms  cudaDeviceSynchronize
"""


def event(category, name, start, duration, **args):
    """One of the PyTorch profiler's, in microseconds."""
    place = {"pid": 0, "tid": 7} if "stream" in args else {"pid": 4242, "tid": 4242}
    span = {"ts": 5_000_000 + start, "dur": duration}
    return {"ph": "X", "cat": category, "name": name, **place, **span, "args": args}


def step(number, kernel=WHERE):
    """A millisecond: a copy, a kernel, a graph of two that overlap, and a wait."""
    at = 1000 * number
    copy, launch, graph, wait = ({"correlation": 10 * number + i} for i in range(1, 5))
    gpu = {"device": 0, "stream": 7}
    shape = {"grid": [8, 2, 1], "block": [128, 1, 1], "registers per thread": 32, **gpu}
    copy_name = "Memcpy HtoD (Pageable -> Device)"
    return [
        event("user_annotation", "frame", at, 900),
        event("python_function", "infer.py(42): nms", at + 1, 890),
        event("cuda_runtime", "cudaMemcpyAsync", at + 10, 50, **copy),
        event("gpu_memcpy", copy_name, at + 20, 30, bytes=4096, **copy, **gpu),
        event("cpu_op", "aten::where", at + 100, 30),
        event("cuda_runtime", "cudaLaunchKernel", at + 110, 10, **launch),
        event("kernel", kernel, at + 150, 200.125, **launch, **shape),
        event("cuda_runtime", "cudaGraphLaunch", at + 200, 10, **graph),
        event("kernel", "left", at + 400, 100, **graph, **shape),
        event("kernel", "right", at + 450, 100, **graph, **shape),
        event("cuda_runtime", "cudaStreamSynchronize", at + 300, 260, **wait),
        event("user_annotation", "prefetch", at + 850, 100),
    ]


def write_trace(path, kernels):
    events = [e for number, kernel in enumerate(kernels) for e in step(number, kernel)]
    text = json.dumps({"schemaVersion": 1, "traceEvents": events}, ensure_ascii=False)
    path.write_bytes(text.encode("utf-8", "surrogateescape"))
    return path


@pytest.fixture
def trace(tmp_path):
    return write_trace(tmp_path / "trace.json", [WHERE] * STEPS)


@pytest.fixture
def summary(tmp_path):
    (tmp_path / "nvprof.log").write_text(SUMMARY)
    return tmp_path / "nvprof.log"


@pytest.fixture
def export(cudelta, tmp_path):
    def export(source, form, *options):
        path = tmp_path / f"out.{form}"
        assert cudelta.text("export", source, "--to", form, "-o", path, "--force", *options) == ""
        return path

    return export


def query(path, sql):
    database = sqlite3.connect(str(path))
    database.row_factory = sqlite3.Row
    rows = [dict(row) for row in database.execute(sql)]
    database.close()
    return rows


def read_csv(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, strict=True))


def read_perfetto(path):
    return json.loads(path.read_bytes().decode(), parse_float=Decimal)["traceEvents"]


def gpu_work(path):
    """Each kernel's name and time, and each copy's bytes."""
    if path.suffix == ".perfetto":
        events = read_perfetto(path)
        kernels = [e for e in events if e.get("cat") == "kernel"]
        copies = [e["args"]["bytes"] for e in events if e.get("cat") == "gpu_memcpy"]
        return [(e["args"]["name"], e["dur"] * 1000) for e in kernels], copies
    rows = read_csv(path) if path.suffix == ".csv" else query(path, "SELECT * FROM events")
    kernels = [(row["name"], int(row["duration_ns"])) for row in rows if row["kind"] == "kernel"]
    return kernels, [int(row["bytes"]) for row in rows if row["kind"] == "copy"]


def assert_equals_report(path, report):
    kernels, copies = gpu_work(path)
    found = {
        "kernel_launches": len(kernels),
        "kernel_ns": sum(ns for _, ns in kernels),
        "memcpy_count": len(copies),
        "memcpy_bytes": sum(copies),
    }
    assert kernels
    assert found == {key: report["totals"][key] for key in found}
    assert Counter(name for name, _ in kernels) == {
        k["name"]: k["calls"] for k in report["kernels"]
    }


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "options, steps",
    [([], STEPS), (["--from", "5ms", "--to", "8ms"], 3), (["--to", "300us"], 1)],
)
def test_totals_equal_the_report(cudelta, export, trace, form, options, steps):
    report = cudelta.json("report", trace, *options)
    assert report["totals"]["kernel_ns"] == steps * 400_125
    assert_equals_report(export(trace, form, *options), report)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["pageable-b.sqlite.gz", "where-b.json.gz"])
def test_totals_of_real_runs(cudelta, export, shared, form, name):
    source = shared / "cases" / "scenarios" / name
    assert_equals_report(export(source, form), cudelta.json("report", source))


@pytest.mark.parametrize("form", FORMATS)
def test_totals_of_a_native_trace(cudelta, export, root, form):
    source = root / "tests/fixtures/native/version-1.cudelta"
    assert_equals_report(export(source, form), cudelta.json("report", source))


def test_a_kernel_leads_back_to_its_origin(export, trace):
    events = {row["id"]: row for row in query(export(trace, "sqlite"), "SELECT * FROM events")}
    kernel = next(row for row in events.values() if row["name"] == WHERE)
    expected = {
        **{"start_ns": 150_000, "end_ns": 350_125, "stream": 7, "thread": 4242, "bytes": None},
        **{"grid_x": 8, "grid_y": 2, "block_x": 128, "registers": 32, "range_name": "aten::where"},
        **{"site_file": "infer.py", "site_line": 42, "site_function": "nms"},
    }
    assert {key: kernel[key] for key in expected} == expected
    chain = [kernel]
    while chain[-1]["parent"] is not None:
        chain.append(events[chain[-1]["parent"]])
    assert [row["name"] for row in chain[1:]] == ["cudaLaunchKernel", "aten::where", "frame"]


def test_csv_and_sqlite_hold_the_documented_tables(export, trace, root):
    page = (root / "docs" / "exports.md").read_text(encoding="utf-8")
    sections = re.findall(r"^### `(\w+)`(.*?)(?=^##)", page, re.M | re.S)
    database = export(trace, "sqlite")
    stored = {row["name"] for row in query(database, "SELECT name FROM sqlite_master")}
    assert stored == {"event_rows", "strings", *(table for table, _ in sections)}
    for table, text in sections:
        columns = re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", text, re.M)))
        assert [row["name"] for row in query(database, f"PRAGMA table_info({table})")] == columns
        path = export(trace, "csv", "--table", table)
        assert path.read_text().splitlines()[0] == ",".join(columns)
        assert read_csv(path) == [
            {key: "" if value is None else str(value) for key, value in row.items()}
            for row in query(database, f"SELECT * FROM {table}")
        ]


def test_documented_queries(export, trace, root):
    page = (root / "docs" / "exports.md").read_text(encoding="utf-8")
    database = export(trace, "sqlite")
    answers = [query(database, sql) for sql in re.findall(r"```sql\n(.*?)```", page, re.S)]
    assert [list(rows[0].values())[-2:] for rows in answers] == [
        [STEPS, STEPS * 200_125],
        [STEPS, STEPS * 4096],
        ["right", 250_000],
        ["frame", STEPS * 230_000],
        [42, STEPS * 260_000],
    ]


def test_pandas_reads_the_csv(export, trace):
    events = pytest.importorskip("pandas").read_csv(export(trace, "csv"))
    assert events[events.name == WHERE].duration_ns.sum() == STEPS * 200_125
    assert events.bytes.sum() == STEPS * 4096


def test_duckdb_reads_the_csv(export, trace):
    path = export(trace, "csv")
    sql = f"SELECT sum(duration_ns) FILTER (name = '{WHERE}'), sum(bytes) FROM '{path}'"
    assert pytest.importorskip("duckdb").sql(sql).fetchall() == [(STEPS * 200_125, STEPS * 4096)]


def test_slices_nest_and_flows_join_launches_to_work(export, trace):
    events = read_perfetto(export(trace, "perfetto", "--from", "2ms"))
    tracks, flows = defaultdict(list), defaultdict(dict)
    for e in events:
        if e["ph"] == "X":
            tracks[e["pid"], e["tid"]].append(e)
    for slices in tracks.values():
        for a, b in ((a, b) for a in slices for b in slices):
            assert not a["ts"] < b["ts"] < a["ts"] + a["dur"] < b["ts"] + b["dur"]
    for e in events:
        if e["ph"] in "sf":
            (flows[e["id"]][e["ph"]],) = (
                s for s in tracks[e["pid"], e["tid"]] if s["ts"] == e["ts"]
            )
    assert len(flows) == 4 * (STEPS - 2)
    for flow in flows.values():
        assert flow["s"]["cat"] == "cuda_runtime" and flow["f"]["cat"] in ("kernel", "gpu_memcpy")
        assert flow["s"]["args"]["correlation"] == flow["f"]["args"]["correlation"]
    names = {e["args"]["name"] for e in events if e["name"] == "thread_name"}
    assert names == {
        "thread 4242",
        "thread 4242, lane 2",
        "GPU 0 stream 7",
        "GPU 0 stream 7, lane 2",
    }


def test_names_stay_text(export, tmp_path):
    in_csv = {
        "=1+2": "'=1+2",
        " +SUM(A1)": "' +SUM(A1)",
        "-2": "'-2",
        "@x": "'@x",
        "\t=3": "?=3",
        'say "a", b\\': "say 'a', b/",
        "two\r\nlines": "two??lines",
        "'); DROP TABLE run; --": "'); DROP TABLE run; --",
        "\u6838\U0001f680": "\u6838\U0001f680",
    }
    trace = write_trace(tmp_path / "names.json", in_csv)
    for form in FORMATS:
        names = {name for name, _ in gpu_work(export(trace, form))[0]} - {"left", "right"}
        assert names == set(in_csv.values() if form == "csv" else in_csv)
    cells = [cell for row in read_csv(export(trace, "csv")) for cell in row.values()]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_invalid_bytes_become_valid_text(export, tmp_path):
    trace = write_trace(tmp_path / "caf\udce9.json", ["bad\udcffbyte"])
    for form in FORMATS:
        names = [name for name, _ in gpu_work(export(trace, form))[0]]
        assert re.fullmatch("bad.byte", names[0])
    (run,) = query(export(trace, "sqlite"), "SELECT source FROM run")
    assert run["source"].endswith("caf\ufffd.json")


def test_a_summary_gives_its_totals(cudelta, export, summary, tmp_path):
    done = cudelta.run("export", summary, "--to", "csv", "-o", "-")
    assert "writing the table 'totals'" in done.stderr
    rows = csv.DictReader(done.stdout.splitlines())
    assert [(row["kind"], row["calls"], row["total_ns"], row["bytes"]) for row in rows] == [
        ("kernel", "10", "30000000", ""),
        ("copy", "20", "10000000", ""),
        ("call", "10", "41000000", ""),
    ]
    database = export(summary, "sqlite")
    assert query(database, "SELECT * FROM events") == []
    (kernels,) = query(database, "SELECT sum(total_ns) AS ns FROM totals WHERE kind = 'kernel'")
    assert kernels["ns"] == cudelta.json("report", summary)["totals"]["kernel_ns"]

    done = cudelta.run("export", summary, "--to", "perfetto", "-o", tmp_path / "never")
    assert done.returncode == 2 and "no timeline" in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["nvprof.log", "out.sqlite"]


@pytest.mark.parametrize("form", FORMATS)
def test_whole_or_not_at_all(cudelta, trace, tmp_path, form):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    path = tmp_path / "out"
    path.write_text("earlier")
    command = ["export", trace, "--to", form, "-o", path]
    refused = cudelta.run(*command)
    assert refused.returncode == 2 and "--force" in refused.stderr
    failed = cudelta.run(*command, "--force", preexec_fn=small_files_only)
    assert failed.returncode == 2 and f"cannot write {path}" in failed.stderr
    assert path.read_text() == "earlier"
    assert sorted(os.listdir(tmp_path)) == ["out", "trace.json"]


def start_on_standard_input(cudelta, folder):
    folder.mkdir()
    command = [*cudelta.command, "export", "-", "--to", "csv", "-o", "out"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, cwd=str(folder))
    while not os.listdir(folder) and process.poll() is None:
        time.sleep(0.01)
    return process


def test_a_signal_leaves_nothing(cudelta, tmp_path):
    with start_on_standard_input(cudelta, tmp_path / "work") as process:
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert os.listdir(tmp_path / "work") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_copy_of_a_piped_database(cudelta, tmp_path, number):
    with subprocess.Popen(
        [*cudelta.command, "report", "-"],
        stdin=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"SQLite format 3\0" + bytes(2_000_000))
        process.stdin.flush()
        while not list(tmp_path.glob("*/*")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == -number
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("given", ["file", "link", "folder"])
@pytest.mark.parametrize("command", [["export", "--to", "csv", "-o"], ["report", "--html"]])
def test_force_never_replaces_an_input(cudelta, trace, tmp_path, command, given):
    before = trace.read_bytes()
    if given == "link":
        (tmp_path / "link").symlink_to(trace)
    source = {"file": trace, "link": tmp_path / "link", "folder": trace.parent}[given]
    done = cudelta.run(*command, trace, "--force", source)
    assert done.returncode == 2 and "is an input" in done.stderr
    assert trace.read_bytes() == before
    for _ in range(2):
        assert cudelta.run(*command, trace.parent / "out", "--force", trace).returncode == 0


def test_a_file_that_appears_meanwhile_is_kept(cudelta, trace, tmp_path):
    process = start_on_standard_input(cudelta, tmp_path / "work")
    (tmp_path / "work" / "out").write_text("another's")
    process.communicate(trace.read_bytes())
    assert process.returncode == 2
    assert [path.read_text() for path in (tmp_path / "work").iterdir()] == ["another's"]


def test_replacing_keeps_a_link(cudelta, trace, tmp_path):
    (tmp_path / "real").write_text("earlier")
    (tmp_path / "link").symlink_to("real")
    cudelta.text("export", trace, "--to", "csv", "-o", tmp_path / "link", "--force")
    assert (tmp_path / "link").is_symlink() and read_csv(tmp_path / "real")


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--to csv -o out", "one run"),
        ("trace.json -o out", "give a format"),
        ("trace.json --to csv", "with -o"),
        ("trace.json --to parquet -o out", "not 'parquet'"),
        ("trace.json --to csv --to sqlite -o out", "one format"),
        ("trace.json --to csv --from 2s --to 1s -o out", "later than"),
        ("trace.json --to csv --table steps -o out", "not 'steps'"),
        ("trace.json --to sqlite --table run -o out", "only for --to csv"),
        ("trace.json --to sqlite -o -", "standard output"),
        ("trace.json --to csv --force -o ./trace.json", "is an input"),
        ("trace.json --to csv --force -o .", "not a regular file"),
        ("trace.json --to csv -o absent/out", "cannot write absent/out"),
        ("trace.json --to csv --range absent -o out", "no range named"),
        ("absent.json --to csv -o out", "absent.json"),
    ],
)
def test_bad_requests(cudelta, trace, arguments, message):
    done = cudelta.run("export", *arguments.split(), cwd=str(trace.parent))
    assert done.returncode == 2 and message in done.stderr and done.stderr.count("\n") == 1
    assert os.listdir(trace.parent) == ["trace.json"]
