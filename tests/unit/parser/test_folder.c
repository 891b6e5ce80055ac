#include <sys/stat.h>
#include <utime.h>

#include "common/facts.h"
#include "tests/support/trace_builder.h"
#include "tests/support/workspace.h"

#define TRACE "kineto/pytorch-2.json"
#define TIME_HEADER "Time (%),Total Time (ns),"

static const char kernels_csv[] =
    TIME_HEADER "Instances,Avg (ns),Min (ns),Max (ns),Name\n"
                "100.0,700,1,700.0,700,700,\"void scale<float>(float *, int)\"\n";
static const char copies_csv[] =
    TIME_HEADER "Count,Avg (ns),Min (ns),Max (ns),Operation\n"
                "100.0,300,1,300.0,300,300,[CUDA memcpy Host-to-Device]\n";
static const char sizes_csv[] = "Total (MB),Count,Avg (MB),Min (MB),Max (MB),Operation\n"
                                "4.000,1,4.000,4.000,4.000,[CUDA memcpy Host-to-Device]\n";
static const char apis_csv[] = TIME_HEADER "Num Calls,Avg (ns),Min (ns),Max (ns),Name\n"
                                           "100.0,500,1,500.0,500,500,cudaLaunchKernel\n";
static const char trtexec_log[] =
    "[I] === Performance summary ===\n"
    "[I] GPU Compute Time: min = 1.5 ms, max = 2.5 ms, mean = 2.01 ms, median = 2 ms\n"
    "[I] Total GPU Compute Time: 0.00402 s\n";
static const char tegrastats_log[] =
    "RAM 900/3964MB (lfb 9x4MB) CPU [9%@1428,off] EMC_FREQ 40%@204 GR3D_FREQ 99%@921\n";
static const char clocks_text[] = "GPU MinFreq=76800000 MaxFreq=921600000 CurrentFreq=460800000\n";

static const char api_trace_csv[] = "Start (ns),Duration (ns),Name,Result,CorrID,Pid,Tid\n"
                                    "100,200,cudaLaunchKernel,0,1,7,7\n"
                                    "400,300,cudaLaunchKernel,0,2,7,7\n";
static const char gpu_trace_csv[] = "Start (ns),Duration (ns),CorrId,GrdX,Ctx,Strm,Name\n"
                                    "350,700,1,1,1,7,scale\n"
                                    "1100,700,2,1,1,7,scale\n";

static void write_native(const char *name, uint64_t run, uint64_t host, int64_t pid,
                         uint32_t launches)
{
    struct built_trace trace = {0};
    struct trace_encoder *encoder = trace_test_encoder(run, host, pid);
    for (uint32_t i = 1; i <= launches; i++)
        trace_test_launch(encoder, name, i, 10 * MS * i, MS);
    built_trace_seal(&trace, encoder, SECOND, true);
    workspace_write_bytes(name, trace.bytes.items, trace.bytes.count);
    trace_encoder_free(encoder);
    built_trace_free(&trace);
}

static void ranks_become_processes_on_one_clock(void **state)
{
    (void)state;
    const char *second = text_with(fixture_text(TRACE), "\"rank\": 0", "\"rank\": 1");
    second = text_with(second, "1700000000000000000", "1700000000000000010");
    workspace_write("a.json", fixture_text(TRACE));
    workspace_write("b.json", text_with(second, "infer.py", "other.py"));
    const struct run *run = workspace_load("");
    assert_int_equal(space.runs.count, 1);
    assert_string_equal(warnings_of(run), "");
    assert_int_equal(run->ops.count, 6);
    assert_int_equal(run->ops.start[1] - run->ops.start[0], 10);
    assert_int_equal(run->ops.work[0], run->ops.work[1]);
    for (uint32_t rank = 0; rank < 2; rank++) {
        const struct stream *stream = run_stream(run, run->ops.stream[rank]);
        uint32_t call = run->ops.call[rank];
        assert_int_equal(run->processes.items[stream->process].rank, rank);
        assert_int_equal(stream->device, rank);
        assert_int_equal(run_thread(run, run->calls.thread[call])->process, rank);
        assert_int_equal(run->ranges.items[run->calls.range[call]].thread, run->calls.thread[call]);
        assert_string_equal(run_string(run, run_site(run, run->calls.site[call])->file),
                            rank ? "other.py" : "infer.py");
        assert_int_equal(run->pauses.items[rank].process, rank);
        assert_int_equal(run->allocations.items[rank].process, rank);
    }
}

static void ranks_of_another_day_are_not_summed(void **state)
{
    (void)state;
    const char *second = text_with(fixture_text(TRACE), "\"rank\": 0", "\"rank\": 1");
    second = text_with(second, "1700000000000000000", "1700100000000000000");
    workspace_write("a.json", fixture_text(TRACE));
    workspace_write("b.json", text_with(second, "1.759", "1.8"));
    assert_int_equal(workspace_load("")->ops.count, 3);
    assert_int_equal(space.runs.count, 2);
    assert_contains(warnings_of(space.runs.items[0]), "taken as repeats");
}

static void processes_without_ranks_join_by_time_or_by_name(void **state)
{
    (void)state;
    const char *sql = fixture_text("nvprof-db/nano.sql");
    workspace_sql("77.nvvp", sql);
    workspace_sql("78.nvvp", text_with(sql, ", 77,", ", 78,"));
    assert_int_equal(workspace_load("")->processes.count, 2);
    assert_contains(warnings_of(space.runs.items[0]), "give no rank");
    workspace_close(NULL);
    assert_int_equal(workspace_open(NULL), 0);
    workspace_sql("job_rank0.sqlite", fixture_text("nsys-sqlite/2020.sql"));
    workspace_sql("job_rank1.sqlite", fixture_text("nsys-sqlite/2020.sql"));
    assert_int_equal(workspace_load("")->processes.count, 2);
}

static void the_same_work_is_not_added_up(void **state)
{
    (void)state;
    workspace_write("a_kern_sum.csv", kernels_csv);
    workspace_write("a_mem_time_sum.csv", copies_csv);
    workspace_sql("b.sqlite", fixture_text("nsys-sqlite/2025.sql"));
    workspace_write("b.nsys-rep", "NVIDIA Tegra Profiler Report 2025@");
    workspace_sql("c.sqlite", fixture_text("nsys-sqlite/2025.sql"));
    const struct run *run = workspace_load("");
    assert_int_equal(space.runs.count, 1);
    assert_int_equal(run->ops.count, 5);
    assert_int_equal(run->summary.work.count, 0);
    assert_int_equal(run->warnings.count, 3);
    assert_contains(warnings_of(run), "a_kern_sum.csv describes the same work as b.sqlite");
}

static void split_tables_join_the_run_of_their_name(void **state)
{
    (void)state;
    workspace_write("x_api.csv", apis_csv);
    workspace_write("x_kern.csv", kernels_csv);
    workspace_write("x_size.csv", sizes_csv);
    workspace_write("x_time.csv", copies_csv);
    workspace_write("y_api.csv", text_with(apis_csv, "500", "600"));
    workspace_write("y_kern.csv", text_with(kernels_csv, "700", "800"));
    const struct run *run = workspace_load("");
    assert_int_equal(space.runs.count, 2);
    assert_int_equal(run->holds, HOLDS_KERNELS | HOLDS_COPIES | HOLDS_CALLS);
    assert_int_equal(run->summary.work.count, 2);
    assert_int_equal(run->summary.work.items[1].bytes, 4000000);
    assert_int_equal(run->summary.apis.items[0].timing.total, 500);
    space.options.run_number = 2;
    run = workspace_load("");
    assert_int_equal(space.runs.count, 1);
    assert_int_equal(run->summary.work.items[0].timing.total, 800);
    assert_int_equal(run->summary.apis.items[0].timing.total, 600);
}

static void trtexec_takes_its_exports_and_the_machines_state(void **state)
{
    (void)state;
    workspace_write("clocks.txt", clocks_text);
    workspace_write("profile.json", fixture_text("trtexec-json/profile.json"));
    workspace_write("tegrastats.log", tegrastats_log);
    workspace_write("times.json", fixture_text("trtexec-json/times.json"));
    workspace_write("trtexec.log", trtexec_log);
    const struct run *run = workspace_load("");
    assert_int_equal(space.runs.count, 1);
    assert_string_equal(warnings_of(run), "");
    assert_int_equal(run->benchmark.phases[QUERY_COMPUTE].mean, 2010000);
    assert_int_equal(run->benchmark.queries.count, 2); /* the first was warm-up */
    assert_int_equal(run->benchmark.queries.items[0].duration[QUERY_COMPUTE], 1500000);
    assert_int_equal(run->summary.work.count, 3);
    assert_int_equal(run->samples.count, 1);
    assert_fact(run, FACT_GPU_HZ, "460800000");
    assert_fact(run, FACT_EMC_HZ, "204000000");
    workspace_write("clocks2.txt", text_with(clocks_text, "460800000", "921600000"));
    assert_contains(warnings_of(workspace_load("")), "clocks2.txt gives gpu_hz as 921600000");
}

static void the_machines_state_alone_is_a_run(void **state)
{
    (void)state;
    workspace_write("clocks.txt", clocks_text);
    workspace_write("tegrastats.log", tegrastats_log);
    const struct run *run = workspace_load("");
    assert_int_equal(run->samples.count, 1);
    assert_fact(run, FACT_GPU_MAX_HZ, "921600000");
    workspace_write("tegrastats2.log", tegrastats_log);
    assert_contains(warnings_of(workspace_load("")), "samples of tegrastats2.log are pooled");
}

static void native_traces_go_by_run_id(void **state)
{
    (void)state;
    write_native("host1", 7, 1, 100, 1);
    write_native("host1 copy", 7, 1, 100, 1);
    write_native("host2", 7, 2, 200, 1);
    write_native("later", 8, 1, 300, 1);
    workspace_write("clocks.txt", clocks_text);
    const struct run *run = workspace_load("");
    assert_int_equal(space.runs.count, 2);
    assert_int_equal(run->ops.count, 2);
    assert_contains(warnings_of(run), "host1 copy describes the same work");
    assert_int_equal(space.runs.items[1]->ops.count, 1);
    assert_fact(space.runs.items[1], FACT_GPU_HZ, "460800000");
    space.options.run_number = 3;
    assert_fails(workspace_try(""), "there is no run 3");
}

static void a_run_number_reaches_into_a_text_file(void **state)
{
    (void)state;
    const char *later = text_with(trtexec_log, "2.01", "1.99");
    workspace_write("both.log", text_with(text_with("1\n2\n", "2\n", later), "1\n", trtexec_log));
    workspace_write("clocks.txt", clocks_text);
    space.options.run_number = 2;
    const struct run *run = workspace_load("");
    assert_int_equal(run->benchmark.phases[QUERY_COMPUTE].mean, 1990000);
    assert_fact(run, FACT_GPU_HZ, "460800000");
}

static void strangers_are_skipped_with_a_warning(void **state)
{
    (void)state;
    assert_fails(workspace_try(""), "the folder is empty");
    workspace_write("notes.txt", "buy milk\n");
    assert_fails(workspace_try(""), "nothing in the folder can be read (notes.txt: not a");
    char path[PATH_MAX];
    scratch_path(&space.scratch, "pipe", path);
    assert_int_equal(mkfifo(path, 0600), 0);
    workspace_write(".hidden", "x");
    workspace_write("a.json", fixture_text(TRACE));
    workspace_write("b.json", fixture_text("kineto/pytorch-1.json"));
    const struct run *run = workspace_load("");
    assert_int_equal(space.runs.count, 1);
    assert_int_equal(run->ops.count, 3);
    assert_int_equal(run->warnings.count, 3);
    assert_contains(warnings_of(run), "skipped notes.txt: ");
    assert_contains(warnings_of(run), "skipped pipe: it is no plain file");
    assert_contains(warnings_of(run), "skipped b.json: it is of another run than a.json");
}

static void a_damaged_profile_fails_the_folder_and_a_lookalike_does_not(void **state)
{
    (void)state;
    workspace_write("a.json", fixture_text(TRACE));
    workspace_write("chrome.json", "{\"traceEvents\": []}");
    workspace_sql("study.db", "CREATE TABLE trials (loss)");
    assert_contains(warnings_of(workspace_load("")), "skipped chrome.json: a Chrome trace with no");
    assert_contains(warnings_of(space.runs.items[0]), "skipped study.db: an SQLite database, but");
    workspace_write("b.json", text_with(fixture_text(TRACE), "\"rank\": 0", "\"rank\" ]"));
    assert_fails(workspace_try(""), "b.json: ");
}

static void snapshots_of_the_clocks_do_not_use_up_the_run_number(void **state)
{
    (void)state;
    write_native("first", 7, 1, 100, 1);
    write_native("second", 8, 1, 200, 2);
    workspace_write("clocks.txt", text_with("1\n1\n", "1\n", clocks_text));
    space.options.run_number = 2;
    assert_int_equal(workspace_load("")->ops.count, 2);
}

static void a_trace_of_calls_joins_a_timeline_or_a_summary(void **state)
{
    (void)state;
    workspace_write("x_api_trace.csv", api_trace_csv);
    workspace_write("x_work.csv", kernels_csv);
    const struct run *run = workspace_load("");
    assert_int_equal(run->summary.apis.count, 1);
    assert_int_equal(run->summary.apis.items[0].timing.count, 2);
    assert_int_equal(run->summary.apis.items[0].timing.total, 500);
    workspace_write("x_api_sum.csv", apis_csv);
    workspace_write("x_work.csv", gpu_trace_csv);
    run = workspace_load("");
    assert_int_equal(run->calls.count, 2);
    assert_int_equal(run->ops.call[1], 1);
}

static void an_export_older_than_its_report_is_pointed_out(void **state)
{
    (void)state;
    char path[PATH_MAX];
    workspace_write("run.nsys-rep", "NVIDIA Tegra Profiler Report 2025@");
    workspace_sql("run.sqlite", fixture_text("nsys-sqlite/2025.sql"));
    assert_string_equal(warnings_of(workspace_load("")), "");
    scratch_path(&space.scratch, "run.sqlite", path);
    assert_int_equal(utime(path, &(struct utimbuf){1000, 1000}), 0);
    assert_contains(warnings_of(workspace_load("")), "export is read instead, but is older");
}

static void a_rank_in_a_name_counts_only_for_files_of_one_time(void **state)
{
    (void)state;
    const char *unranked = text_with(fixture_text(TRACE), "\"rank\": 0", "\"other\": 0");
    workspace_write("reranker_rank0.json", unranked);
    workspace_write("reranker_rank8.json", unranked);
    assert_int_equal(workspace_load("")->processes.items[1].rank, 8);
    const char *later = text_with(unranked, "1700000000000000000", "1700000120000000000");
    workspace_write("reranker_rank8.json", text_with(later, "1.759", "1.8"));
    assert_int_equal(workspace_load("")->processes.count, 1);
    assert_int_equal(space.runs.count, 2);
}

static void the_longer_copy_of_a_trace_is_read(void **state)
{
    (void)state;
    write_native("a", 7, 1, 100, 1);
    write_native("b", 7, 1, 100, 3);
    assert_int_equal(workspace_load("")->ops.count, 3);
    assert_contains(warnings_of(space.runs.items[0]), "a describes the same work as b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(ranks_become_processes_on_one_clock),
        WORKSPACE_TEST(ranks_of_another_day_are_not_summed),
        WORKSPACE_TEST(processes_without_ranks_join_by_time_or_by_name),
        WORKSPACE_TEST(the_same_work_is_not_added_up),
        WORKSPACE_TEST(split_tables_join_the_run_of_their_name),
        WORKSPACE_TEST(trtexec_takes_its_exports_and_the_machines_state),
        WORKSPACE_TEST(the_machines_state_alone_is_a_run),
        WORKSPACE_TEST(native_traces_go_by_run_id),
        WORKSPACE_TEST(a_run_number_reaches_into_a_text_file),
        WORKSPACE_TEST(strangers_are_skipped_with_a_warning),
        WORKSPACE_TEST(a_damaged_profile_fails_the_folder_and_a_lookalike_does_not),
        WORKSPACE_TEST(snapshots_of_the_clocks_do_not_use_up_the_run_number),
        WORKSPACE_TEST(a_trace_of_calls_joins_a_timeline_or_a_summary),
        WORKSPACE_TEST(an_export_older_than_its_report_is_pointed_out),
        WORKSPACE_TEST(a_rank_in_a_name_counts_only_for_files_of_one_time),
        WORKSPACE_TEST(the_longer_copy_of_a_trace_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
