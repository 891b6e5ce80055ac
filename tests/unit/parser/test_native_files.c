/* Stored traces: the golden one, broken ones, and any of them cut or flipped at every byte. */
#include <stdio.h>
#include <string.h>

#include "parser/load.h"
#include "tests/support/check.h"
#include "tests/support/trace_builder.h"

#define FIXTURES SOURCE_DIR "/tests/fixtures/native/"
#define GOLDEN FIXTURES "version-1.cudelta"

enum { LAUNCH_COUNT = 120, OTHER_OP_COUNT = 4 };

static int64_t launch_time(int64_t i)
{
    return 1100 * MS + i * 40000 + i * i * 37 % 9001;
}

static void write_start(struct trace_encoder *encoder)
{
    trace_add_device(encoder, &(struct trace_device){"Xavier", 1, 7, 2, 6, 64, 32, 65536, 98304,
                                                     INT64_C(8) << 30});
    trace_add_fact(encoder, "l4t", "35.4.1");
    trace_add_warning(encoder, "a warning");
    trace_add_pause(encoder, 10 * MS, 30 * MS, TRACE_PAUSE_LOADING);
    trace_add_allocation(encoder, &(struct trace_allocation){40 * MS, 4096, TRACE_MAPPED, false});
    trace_add_allocation(encoder, &(struct trace_allocation){50 * MS, UNKNOWN, TRACE_DEVICE, true});
    trace_add_range(encoder, &(struct trace_range){60 * MS, 0, "main", 9, true});
    struct reading reading = reading_unknown();
    reading.values[GAUGE_GPU_LOAD] = 0;
    reading.values[GAUGE_EMC_HZ] = 204000000;
    trace_add_sample(encoder, 250 * MS, &reading);
}

static void write_launches(struct trace_encoder *encoder)
{
    for (uint32_t i = 0; i < LAUNCH_COUNT; i++) {
        int64_t time = launch_time(i);
        uint32_t correlation = 100 + 5 * i + i % 3;
        trace_add_call(encoder, &(struct trace_call){time, time + 4000 + i * 53 % 700,
                                                     "cudaLaunchKernel_v7000", 9, correlation});
        trace_add_op(encoder, &(struct trace_op){time + 9000,
                                                 time + 20000 + i * 29 % 500,
                                                 correlation,
                                                 1,
                                                 7 + i % 2,
                                                 TRACE_KERNEL,
                                                 i % 3 ? "_Z3addPf" : "gemm",
                                                 {8, 4, 2},
                                                 {128, 2, 1},
                                                 40,
                                                 1024,
                                                 .bytes = 0});
    }
    trace_add_range(encoder, &(struct trace_range){1099 * MS, 1200 * MS, "step", 9, false});
    const struct trace_frame stack[] = {
        {.file = "/env/site-packages/torch/nn.py", .function = "linear", .line = 114},
        {.file = "infer.py", .function = "detect", .line = 12}};
    trace_test_site(encoder, 100, stack, COUNT_OF(stack));
}

static void write_end(struct trace_encoder *encoder)
{
    for (int kind = TRACE_COPY; kind <= TRACE_GRAPH; kind++) {
        int64_t start = 2100 * MS + kind * MS;
        struct trace_op op = {start, start + kind, .device = 1, .kind = kind, .bytes = 100L * kind};
        if (kind == TRACE_COPY) {
            op.direction = TRACE_HOST_TO_DEVICE;
            op.source = TRACE_PAGEABLE;
            op.destination = TRACE_DEVICE;
        }
        trace_add_op(encoder, &op);
    }
    trace_add_gap(encoder, 2500 * MS, 2600 * MS, "another profiler ran");
    trace_add_losses(encoder, 3, 2);
}

/* The golden file is what the first release made of this. */
static struct built_trace write_every_record(void)
{
    void (*const chunks[])(struct trace_encoder *) = {write_start, write_launches, write_end};
    struct built_trace trace = {0};
    struct trace_encoder *encoder = trace_test_encoder(0xc0ffee, 2, 4321);
    for (int i = 0; i < 3; i++) {
        chunks[i](encoder);
        built_trace_seal(&trace, encoder, (i + 1) * SECOND, i == 2);
    }
    trace_encoder_free(encoder);
    return trace;
}

static void check_launches(const struct run *run)
{
    for (uint32_t i = 0; i < LAUNCH_COUNT; i++) {
        int64_t time = launch_time(i) + WALL_OFFSET;
        const struct work *work = run_work(run, run->ops.work[i]);
        assert_int_equal(run->calls.start[i], time);
        assert_int_equal(run->calls.end[i], time + 4000 + i * 53 % 700);
        assert_string_equal(run_api_name(run, run->calls.api[i]), "cudaLaunchKernel");
        assert_int_equal(run->ops.start[i], time + 9000);
        assert_int_equal(run->ops.end[i], time + 20000 + i * 29 % 500);
        assert_int_equal(run->ops.call[i], i);
        assert_int_equal(run_stream(run, run->ops.stream[i])->number, 7 + i % 2);
        assert_string_equal(run_string(run, work->name), i % 3 ? "_Z3addPf" : "gemm");
        const struct launch_shape shape = {{8, 4, 2}, {128, 2, 1}, 40, 1024};
        assert_memory_equal(&work->shape, &shape, sizeof shape);
    }
    assert_string_equal(run_string(run, run_site(run, run->calls.site[0])->function), "detect");
    assert_string_equal(run_string(run, run->ranges.items[run->calls.range[0]].name), "step");
    assert_int_equal(run->ranges.items[0].end - WALL_OFFSET, 3 * SECOND);
}

static void check_other_work(const struct run *run)
{
    const struct work expected[OTHER_OP_COUNT] = {
        {100, .kind = WORK_COPY, COPY_HOST_TO_DEVICE, MEMORY_PAGEABLE, MEMORY_DEVICE},
        {200, .kind = WORK_MEMSET},
        {300, .kind = WORK_MIGRATION},
        {400, .kind = WORK_GRAPH},
    };
    assert_int_equal(run->ops.count, LAUNCH_COUNT + OTHER_OP_COUNT);
    for (int i = 0; i < OTHER_OP_COUNT; i++)
        assert_memory_equal(run_work(run, run->ops.work[LAUNCH_COUNT + i]), &expected[i],
                            sizeof(struct work));
    assert_int_equal(run->allocations.items[0].memory, MEMORY_MAPPED);
    assert_int_equal(run->allocations.items[0].bytes, 4096);
    assert_true(run->allocations.items[1].is_release && run->allocations.items[1].bytes == UNKNOWN);
    assert_int_equal(run->pauses.items[0].kind, PAUSE_LOADING);
    assert_int_equal(run->pauses.items[0].end - run->pauses.items[0].start, 20 * MS);
}

static void check_description(const struct run *run)
{
    const struct process *process = run->processes.items;
    const struct device *device = run->devices.items;
    assert_string_equal(run->id, "0000000000c0ffee");
    assert_false(run->cut_short);
    assert_true(process->pid == 4321 && process->rank == UNKNOWN);
    assert_int_equal(process->start - WALL_OFFSET, MS);
    assert_string_equal(run_string(run, process->name), "python");
    assert_string_equal(run_string(run, process->host), "board");
    assert_int_equal(run->devices.count, 1);
    assert_string_equal(run_string(run, device->name), "Xavier");
    assert_true(device->number == 1 && device->capability_major == 7 &&
                device->capability_minor == 2 && device->multiprocessors == 6 &&
                device->max_warps == 64 && device->max_blocks == 32 &&
                device->max_registers == 65536 && device->max_shared_bytes == 98304 &&
                device->memory_bytes == INT64_C(8) << 30);
    assert_string_equal(run_fact(run, "l4t"), "35.4.1");
    assert_string_equal(run->warnings.items[0], "a warning");
    assert_true(run->dropped_records == 3 && run->untimed_records == 2);
    assert_string_equal(run_string(run, run->gaps.items[0].reason), "another profiler ran");
    assert_int_equal(run->samples.count, 1);
    const int64_t *values = run->samples.items[0].reading.values;
    assert_true(values[GAUGE_GPU_LOAD] == 0 && values[GAUGE_EMC_HZ] == 204000000 &&
                values[GAUGE_GPU_HZ] == UNKNOWN);
}

static void check_every_record(struct built_trace trace)
{
    struct run_set runs = {0};
    assert_ok(trace_test_load(trace.bytes.items, trace.bytes.count, &runs));
    assert_int_equal(runs.count, 1);
    check_other_work(runs.items[0]);
    check_launches(runs.items[0]);
    check_description(runs.items[0]);
    run_set_free(&runs);
    built_trace_free(&trace);
}

static void test_every_kind_of_record_comes_back(void **state)
{
    (void)state;
    check_every_record(write_every_record());
}

static void test_version_1_reads_as_it_was_released(void **state)
{
    (void)state;
    check_every_record(built_trace_read(GOLDEN));
}

static bool load_fixture(const char *name, struct run_set *runs)
{
    char path[1024];
    snprintf(path, sizeof path, FIXTURES "%s.cudelta", name);
    return load_runs(path, &(struct load_options){0}, runs, &test_error);
}

/* Each has three chunks with one kernel each, and its oddity in the second. */
static const struct {
    const char *name;
    size_t ops, gaps;
    const char *warning; /* NULL where the trace is complete */
} readable[] = {
    {"unusual/chunks-out-of-order", 3, 0, NULL},
    {"unusual/duplicate-chunk", 3, 0, NULL},
    {"unusual/longer-header", 3, 0, NULL},
    {"unusual/unknown-chunk-kind", 2, 0, NULL},
    {"unusual/unknown-column", 3, 0, NULL},
    {"unusual/unknown-table", 3, 0, NULL},
    {"unusual/unknown-work-kind", 2, 1, NULL},
    {"broken/bad-header-checksum", 2, 1, "damaged"},
    {"broken/bad-payload-checksum", 2, 1, "damaged"},
    {"broken/column-too-short", 2, 1, "a column does not match"},
    {"broken/cut-chunk-in-the-middle", 2, 1, "damaged or cut off"},
    {"broken/frame-calls-itself", 2, 1, "a row that it lacks"},
    {"broken/missing-chunk", 2, 1, "lacks 1 of 3 chunks"},
    {"broken/missing-end", 2, 1, "cut short"},
    {"broken/missing-process", 2, 1, "one process"},
    {"broken/negative-duration", 2, 1, "impossible time"},
    {"broken/not-zstd", 2, 1, "does not decompress"},
    {"broken/string-out-of-range", 2, 1, "a row that it lacks"},
    {"broken/strings-miscounted", 2, 1, "strings do not match"},
    {"broken/table-past-the-end", 2, 1, "runs past its end"},
    {"broken/table-twice", 2, 1, "out of order"},
    {"broken/text-between-chunks", 3, 0, "skipped 6 bytes"},
    {"broken/too-many-rows", 2, 1, "too many rows"},
    {"broken/work-out-of-range", 2, 1, "a row that it lacks"},
};

static void test_a_defect_costs_only_its_chunk(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(readable); i++) {
        struct run_set runs = {0};
        assert_ok(load_fixture(readable[i].name, &runs));
        const struct run *run = runs.items[0];
        if (run->ops.count != readable[i].ops || run->gaps.count != readable[i].gaps ||
            run->cut_short != (readable[i].warning != NULL))
            fail_msg("%s: %zu ops, %zu gaps", readable[i].name, run->ops.count, run->gaps.count);
        if (readable[i].warning)
            assert_contains(run->warnings.items[0], readable[i].warning);
        run_set_free(&runs);
    }
}

static void test_what_cannot_be_read_is_refused(void **state)
{
    (void)state;
    struct run_set runs = {0};
    assert_fails(load_fixture("broken/newer-version", &runs), "format version 2, newer than");
    assert_fails(load_fixture("broken/cut-first-chunk", &runs), "cut off in its first chunk");
}

/* Sums over all events. Being sums, they are exact for any subset of the chunks. */
struct digest {
    uint64_t events, times, names;
};

static struct digest digest_of(const void *bytes, size_t size, bool *is_cut_short)
{
    struct digest digest = {0};
    struct run_set runs = {0};
    bool ok = trace_test_load(bytes, size, &runs);
    *is_cut_short = !ok;
    for (size_t r = 0; ok && r < runs.count; r++) {
        const struct run *run = runs.items[r];
        *is_cut_short |= run->cut_short;
        digest.events += run->ops.count + run->calls.count + run->allocations.count;
        for (size_t i = 0; i < run->ops.count; i++) {
            const struct work *work = run_work(run, run->ops.work[i]);
            digest.times += (uint64_t)(run->ops.end[i] - run->ops.start[i]);
            digest.names += run->strings.entries.items[work->name].hash + (uint64_t)work->bytes;
        }
        for (size_t i = 0; i < run->calls.count; i++)
            digest.times += (uint64_t)(run->calls.end[i] - run->calls.start[i]);
    }
    run_set_free(&runs);
    return digest;
}

static void expect(const uint8_t *bytes, size_t size, struct digest expected, size_t at)
{
    bool is_cut_short;
    struct digest got = digest_of(bytes, size, &is_cut_short);
    if (!is_cut_short || memcmp(&got, &expected, sizeof got) != 0)
        fail_msg("wrong figures after damage at byte %zu", at);
}

static void cut_and_flip(const char *path)
{
    struct built_trace trace = built_trace_read(path);
    uint8_t *bytes = trace.bytes.items;
    bool is_cut_short;
    struct digest whole = digest_of(bytes, trace.bytes.count, &is_cut_short);
    struct digest before = {0};
    assert_true(whole.events > 0 && !is_cut_short);
    for (size_t chunk = 0, start = 0; chunk < trace.chunk_ends.count; chunk++) {
        size_t end = trace.chunk_ends.items[chunk];
        struct digest own = digest_of(bytes + start, end - start, &is_cut_short);
        struct digest others = {whole.events - own.events, whole.times - own.times,
                                whole.names - own.names};
        for (size_t at = start; at < end; at++) {
            if (at > start)
                expect(bytes, at, before, at);
            uint8_t mask = at % 3 ? (uint8_t)(1 << at % 8) : 0xff;
            bytes[at] ^= mask;
            expect(bytes, trace.bytes.count, others, at);
            bytes[at] ^= mask;
        }
        before = (struct digest){before.events + own.events, before.times + own.times,
                                 before.names + own.names};
        start = end;
    }
    assert_memory_equal(&before, &whole, sizeof whole);
    built_trace_free(&trace);
}

static void test_the_golden_trace_survives_damage_at_any_byte(void **state)
{
    (void)state;
    cut_and_flip(GOLDEN);
}

static void test_a_recorded_trace_survives_damage_at_any_byte(void **state)
{
    (void)state;
    cut_and_flip(SOURCE_DIR "/samples/traces/preprocess-bad.cudelta");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_kind_of_record_comes_back),
        cmocka_unit_test(test_version_1_reads_as_it_was_released),
        cmocka_unit_test(test_a_defect_costs_only_its_chunk),
        cmocka_unit_test(test_what_cannot_be_read_is_refused),
        cmocka_unit_test(test_the_golden_trace_survives_damage_at_any_byte),
        cmocka_unit_test(test_a_recorded_trace_survives_damage_at_any_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
