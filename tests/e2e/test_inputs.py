"""Databases, JSON and folders as a user hands them over. The unit tests check what is read."""

import gzip
import itertools
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
TRACE = FIXTURES / "kineto/pytorch-2.json"
REPORT_HEAD = b"NVIDIA Tegra Profiler Report 2025@3@2@0\n\0\0\0"


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "data" / "run.sqlite"
    path.parent.mkdir()
    with closing(sqlite3.connect(str(path))) as database:
        database.executescript((FIXTURES / "nsys-sqlite/2025.sql").read_text())
    return path


@pytest.fixture
def scratch(tmp_path):
    """A TMPDIR, which must be empty again when the test ends."""
    folder = tmp_path / "tmp"
    folder.mkdir()
    yield str(folder)
    assert list(folder.iterdir()) == []


def refusal(done):
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1
    return done.stderr


def path_with_nsys(tmp_path, script):
    nsys = tmp_path / "bin" / "nsys"
    nsys.parent.mkdir()
    nsys.write_text(f"#!/bin/sh\n{script}\n")
    nsys.chmod(0o755)
    return f"{nsys.parent}:{os.environ['PATH']}"


def test_a_compressed_database_comes_through_standard_input(cudelta, export, scratch):
    packed = export.with_suffix(".gz")
    packed.write_bytes(gzip.compress(export.read_bytes()))
    with packed.open("rb") as stdin:
        totals = cudelta.json("report", "-", stdin=stdin, env={"TMPDIR": scratch})["totals"]
    assert (totals["kernel_ns"], totals["memcpy_count"], totals["memcpy_bytes"]) == (700, 1, 4096)


def test_a_cut_compressed_database_is_refused(cudelta, export, scratch):
    packed = gzip.compress(export.read_bytes())
    export.write_bytes(packed[: len(packed) // 2])
    assert "cut off" in refusal(cudelta.run("report", export, env={"TMPDIR": scratch}))


def test_a_database_is_left_as_it_was(cudelta, export):
    with closing(sqlite3.connect(str(export))) as database:
        database.execute("PRAGMA journal_mode = WAL")
    before = export.read_bytes()
    assert cudelta.json("report", export)["totals"]["kernel_launches"] == 1
    assert list(export.parent.iterdir()) == [export]
    assert export.read_bytes() == before


def test_no_output_holds_a_secret(cudelta, export, tmp_path):
    for profile in (export, TRACE):
        assert b"hunter2" in profile.read_bytes()
        assert "hunter2" not in cudelta.text("report", profile, "--json")
        for form in ("sqlite", "perfetto", "csv"):
            output = tmp_path / f"{profile.stem}.{form}"
            cudelta.text("export", profile, "--to", form, "-o", output)
            assert b"hunter2" not in output.read_bytes()
    for form in ([], ["--all"], ["--json"], ["--markdown"]):
        assert "hunter2" not in cudelta.text("diff", export, TRACE, *form)


def test_any_two_formats_can_be_compared(cudelta, export):
    names = ["native/version-1.cudelta", "kineto/pytorch-1.json", "nsys-stats/summary.txt"]
    names += ["nsys-stats/trace.csv", "nvprof-text/summary.txt", "nvprof-text/trace.txt"]
    names += ["torch-table/key-averages.txt", "trtexec-log/trt10.log", "trtexec-json/times.json"]
    names += ["trtexec-json/profile.json"]
    for a, b in itertools.product([export, *(FIXTURES / name for name in names)], repeat=2):
        diff = cudelta.json("diff", a, b)
        change = sum(cause["delta_ns"] for cause in diff["causes"])
        assert change == diff["b_ns"] - diff["a_ns"], (a, b)
        assert a != b or change == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_json_is_read_as_windows_saves_it(cudelta, tmp_path, encoding):
    saved = tmp_path / "trace.json"
    saved.write_bytes(TRACE.read_text().replace("\n", "\r\n").encode(encoding))
    assert cudelta.json("report", saved)["kernels"] == cudelta.json("report", TRACE)["kernels"]


def test_cut_json_gives_what_it_holds(cudelta, tmp_path):
    cut = tmp_path / "trace.json"
    cut.write_text(TRACE.read_text().split("Memset")[0])
    report = cudelta.json("report", cut)
    assert (report["complete"], report["totals"]["kernel_ns"]) == (False, 1759)
    done = cudelta.run("report", cut)
    assert "cut off" in done.stdout + done.stderr


@pytest.mark.parametrize("name", ['{"device": "cpu", "dtype": "half"}(12): run', '"""Doc."""'])
def test_quotes_that_the_profiler_left_unescaped(cudelta, tmp_path, name):
    event = '{"ph": "X", "cat": "kernel", "name": "%s", "pid": 0, "tid": 7,\n"ts": 1, "dur": 2}'
    trace = tmp_path / "trace.json"
    trace.write_text('{"traceEvents": [\n' + event % name + ",\n" + event % "next" + "]}")
    done = cudelta.run("report", trace, "--json")
    assert {kernel["name"] for kernel in json.loads(done.stdout)["kernels"]} == {name, "next"}
    assert "not escaped" in done.stderr
    trace.write_text(trace.read_text().replace('"pid": 0, ', '"args": 0}, ').replace("7,", "7"))
    assert "near offset" in refusal(cudelta.run("report", trace))


def test_a_report_is_converted_by_nsys(cudelta, export, scratch, tmp_path):
    report = tmp_path / "-odd name.nsys-rep"
    report.write_bytes(REPORT_HEAD)
    script = (
        f'echo chatter; [ "$1 $3" = "export sqlite" ] && cmp "$6" "{report}" && cp {export} "$5"'
    )
    env = {"PATH": path_with_nsys(tmp_path, script), "TMPDIR": scratch}
    assert cudelta.json("report", report, env=env)["totals"]["kernel_ns"] == 700


@pytest.mark.parametrize("script", ["exit 1", "exit 0", None])
def test_without_a_working_nsys_the_command_is_given(cudelta, scratch, tmp_path, script):
    if not script and shutil.which("nsys"):
        pytest.skip("nsys is installed")
    report = tmp_path / "run.nsys-rep"
    report.write_bytes(REPORT_HEAD)
    path = path_with_nsys(tmp_path, script) if script else os.environ["PATH"]
    message = refusal(cudelta.run("report", report, env={"PATH": path, "TMPDIR": scratch}))
    assert f"nsys export --type sqlite '{report}'" in message


def test_the_empty_files_of_a_folder_get_one_warning(cudelta, export):
    for report in ("dx11", "dx12", "vulkan"):
        export.with_name(f"run_{report}.csv").touch()
    done = cudelta.run("report", export.parent, "--json")
    (warning,) = done.stderr.splitlines()
    assert done.returncode == 0 and "run_dx11.csv and 2 more: they are empty" in warning


def test_bad_input_gets_one_line_with_its_name(root, cudelta, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "empty").touch()
    (tmp_path / "foreign").write_text('{"name": "left-pad"}')
    (tmp_path / "pasted").write_text("```json\n" + TRACE.read_text() + "```\n")
    for form in ("zip", "gztar", "xztar"):
        os.rename(shutil.make_archive(tmp_path / "x", form, TRACE.parent), tmp_path / form)
    traces = root / "samples" / "traces"
    os.rename(shutil.make_archive(tmp_path / "x", "tar", traces), tmp_path / "traces")
    for name, cause in [
        ("traces", "packed as tar"),
        ("pasted", "remove what is around it"),
        ("zip", "packed as zip"),
        ("gztar", "packed as tar"),
        ("xztar", "packed as xz"),
        ("missing", "No such file"),
        ("empty", "it is empty"),
        ("folder", "folder is empty"),
        ("foreign", "not a cudelta trace"),
    ]:
        message = refusal(cudelta.run("report", tmp_path / name))
        assert f"{tmp_path / name}: " in message
        assert cause in message


@pytest.mark.parametrize("api", ["runtime", "driver"])
def test_nvprofs_callback_ids_are_cuptis(root, api):
    name = f"cupti_{api}_cbid.h"
    headers = [*Path("/usr/local").glob(f"cuda*/include/{name}"), *Path("/usr/include").glob(name)]
    if not headers:
        pytest.skip("CUPTI's headers are absent")
    listed = re.findall(r"_TRACE_CBID_(\w+)\s*=\s*(\d+)", headers[0].read_text())
    names = {int(number): re.sub(r"(_v\d+|_pt[sd][sz])+$", "", call) for call, number in listed}
    source = (root / "parser/formats/sqlite/nvprof_calls.c").read_text()
    table = source.split(f"{api}_calls[] = ")[1].split("};")[0]
    ours = {
        int(number): call
        for call, numbers in re.findall(r'"(\w+)", {([\d, ]+)}', table)
        for number in numbers.split(",")
    }
    known_to_both = ours.keys() & names.keys()
    assert len(known_to_both) > 50
    assert {n: ours[n] for n in known_to_both} == {n: names[n] for n in known_to_both}
