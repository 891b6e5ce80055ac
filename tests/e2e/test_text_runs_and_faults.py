"""Which run a text file gives, and what is said about files that are partial, unclear or bad."""

import csv
import json

import pytest

HEADER = "Time (%),Total Time (ns),Instances,Avg (ns),Name\n"


@pytest.fixture
def read(root):
    return lambda name: (root / "tests/fixtures" / name).read_text(encoding="utf-8")


@pytest.fixture
def run(cudelta, tmp_path):
    def run_on(text, *args):
        path = tmp_path / "saved.txt"
        path.write_text(text, encoding="utf-8")
        return cudelta.run("report", path, "--json", *args)

    return run_on


@pytest.fixture
def load(run):
    """Gives the report, and everything that was printed."""

    def load_text(text, *args):
        done = run(text, *args)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), done.stdout + done.stderr

    return load_text


@pytest.fixture
def refusal(run):
    def refuse(text, *args):
        done = run(text, *args)
        assert (done.returncode, done.stdout) == (2, "")
        assert "saved.txt" in done.stderr
        return done.stderr

    return refuse


def test_several_tools_in_one_post_are_one_run(read, load):
    names = ["jetson-state/release.txt", "jetson-state/nvpmodel.txt", "trtexec-log/trt7.log"]
    names += ["jetson-state/clocks.txt", "tegrastats/releases.log"]
    report, printed = load("and then:\n".join(map(read, names)))
    assert report["steps"]["gpu_ns"] == 20000000
    assert report["system"]["samples"] == 5
    assert report["environment"]["jetpack"] == "5.1.2"
    assert str(report["environment"]["emc_hz"]) == "204000000"
    assert "--run" not in printed


@pytest.mark.parametrize(
    "first, second",
    [
        ("nsys-stats/summary.txt", "nsys-stats/summary.txt"),
        ("nsys-stats/kernels.csv", "nsys-stats/boxed.txt"),
        ("nvprof-text/summary.txt", "nvprof-text/summary-cuda8.txt"),
        ("nvprof-text/summary-cuda8.txt", "nsys-stats/window.txt"),
        ("nvprof-text/trace.txt", "torch-table/key-averages.txt"),
        ("trtexec-log/trt7.log", "trtexec-log/trt10.log"),
    ],
)
def test_runs_are_never_added_up(read, load, refusal, first, second):
    both = read(first) + read(second)
    for name, args in (first, []), (second, ["--run", "2"]):
        (got, printed), (alone, _) = load(both, *args), load(read(name))
        assert all(got[key] == alone[key] for key in ["totals", "steps", "environment"])
        assert ("holds 2 runs" in printed) == (not args)
    assert "no run 3" in refusal(both, "--run", "3")


def test_each_run_keeps_its_own_clocks(read, load):
    slow, log = read("jetson-state/clocks.txt"), read("trtexec-log/trt7.log")
    fast = slow.replace("CurrentFreq=204000000", "CurrentFreq=1600000000")
    for text in slow + log + fast + log, log + slow + log + fast, fast + slow + log + fast + log:
        clocks = [load(text, "--run", n)[0]["environment"]["emc_hz"] for n in "12"]
        assert list(map(int, clocks)) == [204000000, 1600000000]


def test_a_fault_in_one_run_spares_the_other(read, load, refusal):
    good = read("nsys-stats/kernels.csv")
    bad = good.replace("2400000", "24OOOOO")
    assert load(good + bad)[0]["totals"]["kernel_ns"] == 10000000
    assert load(bad + good, "--run", "2")[0]["totals"]["kernel_ns"] == 10000000
    assert "line 7:" in refusal(good + bad, "--run", "2")


def test_processes_and_devices_profiled_together_are_one_run(read, load):
    report, printed = load(read("nvprof-text/two-processes.txt"))
    assert report["totals"]["kernel_launches"] == 120
    assert "2 processes" in printed


def test_tables_of_the_same_work_are_counted_once(read, load):
    names = ["summary.txt", "combined.txt", "by-grid.txt", "trace.csv"]
    report, printed = load("\n".join(read("nsys-stats/" + name) for name in names))
    assert (report["totals"]["kernel_launches"], report["totals"]["memcpy_count"]) == (1248, 80)
    assert "--run" not in printed


def test_sizes_join_their_times_across_a_folder(cudelta, read, refusal, tmp_path):
    folder = tmp_path / "run"
    folder.mkdir()
    tables = read("nsys-stats/summary.txt").split("Processing ")[1:]
    for number, table in enumerate(tables):
        (folder / f"{number}.txt").write_text(table, encoding="utf-8")
    totals = cudelta.json("report", folder)["totals"]
    assert (totals["kernel_ns"], totals["memcpy_bytes"]) == (10000000, 42103000)
    assert "no times" in refusal(tables[-1])


def test_cut_names_stay_separate(load):
    report, _ = load(HEADER + "75.0,300,3,100.0,void k<a…\n25.0,100,1,100.0,void k<a…\n")
    assert [kernel["total_ns"] for kernel in report["kernels"]] == [300, 100]


def test_output_between_rows_loses_none(read, load):
    text = read("nvprof-text/summary-cuda8.txt").replace(" 24.00%", "frame 7 done\n 24.00%")
    assert load(text)[0]["totals"]["kernel_ns"] == 10000000


def test_a_table_of_another_kind_is_not_read_as_more_rows(read, load):
    other = "\nPID TID Dev Count Queued A B C Kernel\n--- --- ---\n1 2 3 4 5 6 7 8 fill\n"
    text = read("nsys-stats/window.txt").replace("\t", "  ") + other
    assert load(text)[0]["totals"]["kernel_ns"] == 10000000


def test_an_unknown_csv_report_is_not_read_as_more_rows(read, load):
    other = "\nPID,TID,DevId,Count,QCount,A,B,C,API Name,Kernel\n1,2,3,4,5,6,7,8,cuLaunch,fill\n"
    assert load(read("nsys-stats/kernels.csv") + other)[0]["totals"]["kernel_ns"] == 10000000


def test_layers_with_no_count_of_iterations(read, load):
    text = read("trtexec-log/trt10.log")
    report, printed = load(text[text.index("Time(ms)") :])
    assert report["steps"]["gpu_ns"] == 2000000
    assert "rounded averages" in printed


def test_rows_with_no_header_or_after_a_prompt(read, load):
    text = read("nvprof-text/summary.txt")
    for start in text[text.index(" GPU act") :], "nano$ cat log " + text[text.index("Type") :]:
        assert load(start)[0]["totals"]["kernel_ns"] == 10000000


@pytest.mark.parametrize(
    "text",
    [
        "SKIPPED: a.sqlite does not contain CUDA kernel data.\n",
        "==7== Profiling result:\nNo kernels were profiled.\n",
    ],
)
def test_a_profile_that_saw_no_kernels_has_zero(load, text):
    assert load(text)[0]["totals"]["kernel_launches"] == 0


def test_missing_rows_are_noticed(load):
    assert "not whole" in load(HEADER + "60.0,6000,3,2000.0,a\n10.0,1000,1,1000.0,b\n")[1]
    assert load(HEADER + ",6000,3,2000.0,a\n40.0,4000,1,4000.0,b\n")[0]["complete"]


def test_figures_that_disagree_are_noticed(load):
    assert "average times its count" in load(HEADER + "100.0,6000,3,2.0,a\n")[1]


def test_a_file_cut_in_a_row_gives_the_rest(read, load):
    text = read("nsys-stats/kernels.csv")
    report, printed = load(text[: text.index("12500.0")])
    assert (report["totals"]["kernel_ns"], report["complete"]) == (9900000, False)
    assert "line 4" in printed


def test_a_cut_tegrastats_line_gives_no_wrong_clock(load):
    line = "RAM 1/2MB (lfb 1x4MB) CPU [9%@1479] EMC_FREQ 9%@1600 GR3D_FREQ 99%@92"
    environment = load(line)[0]["environment"]
    assert environment["gpu_hz"] is None
    assert int(environment["emc_hz"]) == 1600000000


def test_a_trace_with_useless_starts_gives_totals(load):
    rows = "0.000000,90000,1,7,fill\n" * 5
    report, printed = load("Start(sec),Duration(nsec),GrdX,Strm,Name\n" + rows)
    assert report["totals"]["kernel_ns"] == 450000
    assert "start times are unusable" in printed


@pytest.mark.parametrize(
    "starts",
    [
        ("9999000000", "100008044…", "120000000…"),
        ("9,999,000,000", "10,000,804,4…", "12,000,000,0…"),
    ],
)
def test_starts_that_outgrew_their_column(cudelta, load, tmp_path, starts):
    rows = "".join(f"{start}  5001  1…  7  fill\n" for start in starts)
    assert "from their order" in load("Start (ns)  Duration (ns)  GrdX  Strm  Name\n" + rows)[1]
    exported = cudelta.text("export", tmp_path / "saved.txt", "--to", "csv", "-o", "-")
    events = list(csv.DictReader(exported.splitlines()))
    assert [int(event["start_ns"]) for event in events] == [0, 1804400, 2001000000]


def test_each_style_of_range_has_a_table_in_one_run(read, load):
    ranges = HEADER.replace("Name", "Range") + "100.0,6000,3,2000.0,:frame\n\n"
    both = ranges + ranges + ranges.replace("frame", "epoch") + read("nsys-stats/kernels.csv")
    report, printed = load(both)
    assert report["totals"]["kernel_ns"] == 10000000
    assert sorted((r["name"], r["calls"]) for r in report["ranges"]) == [("epoch", 3), ("frame", 3)]
    assert "--run" not in printed


def test_launches_by_other_kernels_count(load):
    summary = """======== Warning: 7 records have invalid timestamps due to insufficient space.
======== Profiling result:
Time(%)      Time  Calls (host)  Calls (device)       Avg       Min       Max  Name
 75.00%  1.5000ms             1              14  100.00us  5.0000us  150.00us  split(int*)
 25.00%  500.00us             -               5  100.00us  5.0000us  150.00us  leaf(int*)
"""
    report, _ = load(summary)
    assert [kernel["calls"] for kernel in report["kernels"]] == [15, 5]
    assert report["untimed_records"] == 7
    trace = """\
Start  Duration  Grid Size  Block Size  Device  Stream  ID  Parent ID  Parent Block  Name
1.0000ms  100.00us  (1 1 1)  (1 1 1)  0  2  2  -  -  split(int*, int) [9]
1.2000ms  100.00us  (1 1 1)  (1 1 1)  0  2  -5  2  (0 0 0)  split(int*, int)
"""
    (kernel,) = load(trace)[0]["kernels"]
    assert (kernel["name"], kernel["calls"]) == ("split(int*, int)", 2)


def test_a_trtexec_log_cut_before_its_summary(read, load):
    text = read("trtexec-log/trt10.log")
    report, printed = load(text[: text.index("=== Performance")])
    assert report["steps"]["gpu_ns"] == 2100000
    assert "running averages" in printed


def test_other_spellings_of_versions(load):
    text = """&&&& RUNNING TensorRT.trtexec [TensorRT v11.1.0] [b48] # trtexec
[I] GPU Compute Time: min = 1 ms, max = 1 ms, mean = 1 ms
# R32(release), REVISION: 6.1, GCID: 1
"""
    environment = load(text)[0]["environment"]
    assert (environment["tensorrt"], environment["jetpack"]) == ("11.1.0", "4.6")


@pytest.mark.parametrize(
    "heading, cell", [("Total FLOPs", "--"), ("Source Location", "a.py(1): f")]
)
def test_optional_columns_of_a_torch_table(load, heading, cell):
    text = f"""Name  CPU total  Self CUDA  # of Calls  {heading}
void fill<float>(float*)  0.000us  2.000ms  4  {cell}
Self CUDA time total: 2.000ms
"""
    (kernel,) = load(text)[0]["kernels"]
    assert (kernel["name"], kernel["total_ns"]) == ("void fill<float>(float*)", 2000000)


def test_a_loaded_engine_has_no_known_precision(read, load):
    text = read("trtexec-log/trt10.log")
    assert load(text)[0]["environment"]["option.precision"] == "FP32+FP16"
    loaded = text.replace("Load engine:", "Load engine: net.plan")
    assert "option.precision" not in load(loaded)[0]["environment"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("Total Time (us);Instances;Name\n1,234;2;fill\n", "line 2: nothing in the table shows"),
        ("Total Time (us);Instances;Name\n1,5;2;a\n2.25;1;b\n", "line 3: 2.25 is not a number"),
        (HEADER + "99,0,6000,3,2000,0,fill\n", "line 2: cannot read this row"),
        (HEADER + "50.0,6000,3,2000.0,a\n50.0,-6000,3,2000.0,b\n", "line 3: cannot read this row"),
        (HEADER + "50.0,6000,3,2000.0,a\n50.0,6000,3\n", "line 3: cannot read this row"),
        (HEADER + "100.0,6000,,2000.0,a\n", "line 2: the row has no count"),
        (HEADER + "100.0,6000,2.5,2400.0,a\n", "not a whole number"),
        (HEADER + "100.0,9e+30,1,1.0,a\n", "too large"),
        (HEADER + "50.0,2e+17,1,2e+17,a\n" * 2, "more than any run could hold"),
        (HEADER, "line 1: this table has no row"),
        ("Time(%) Time Calls Name\n100.00% 7.5 12 fill\n", "line 2: the unit"),
        ("==7== Metric result:\n", "without --metrics"),
        ("==7== NVPROF is profiling process 7\n", "--log-file"),
        ("&&&& FAILED TensorRT.trtexec # trtexec\n", "trtexec failed"),
        ("[I] GPU Compute Time: min = 1 ms, mean = nan ms\n", "line 1:"),
        ("Self CPU time total: 5.000ms\n", "export_chrome_trace"),
        ("75.0%\t7.500 ms\t1200\tfill\n", "header that says"),
        ("PID,Total Time (ns),Avg (ns),Kernel Name\n1,2,2.0,fill\n", "cuda_gpu_kern_sum"),
        ("Error: Run this script(/usr/bin/jetson_clocks) as a root user\n", "sudo"),
        ('[{"Time (%)":100.0,"Total Time (ns)":5,"Name":"fill"}]', "--format csv"),
        ("RAM 1/2MB (lfb 1x4MB)\nCPU [9%@1479]\n", "cut short or wrapped"),
        ("Start (ns)  Duration (ns)  Strm  Name\n1  123…  7  fill\n", "line 2: nsys cut"),
        ("Start (ns)  Duration (ns)  Strm  New One  Name\n1  2  7  3  f(int, int)\n", "line 2:"),
        ("Dear diary\n", "not a cudelta trace"),
        pytest.param("ok\n" + "x" * (2 << 20), "line 2 is over the limit", id="long line"),
    ],
)
def test_refusals(refusal, text, message):
    assert message in refusal(text)
