/*
 * make_trace FILE STEPS LAUNCHES STREAMS NS < NAMES
 *
 * Writes a trace of any size for the tests of the page. A step has LAUNCHES launches of about NS
 * each, and a wait. They take the lines of NAMES in turn, and likewise the streams and threads.
 * The first name is also used wherever else a trace can hold text.
 */
#include <stdio.h>
#include <string.h>

#include "common/array.h"
#include "common/facts.h"
#include "common/trace/encoder.h"

enum { CALL_NS = 2000, PAUSE_NS = 3000, SAMPLE_EVERY_NS = 1000000, LAUNCHES_A_CHECK = 1024 };

static struct error err;
static ARRAY(char *) names;
static struct trace_encoder *encoder;
static FILE *out;
static int64_t now = 1000000000, next_sample;
static uint32_t correlation;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "make_trace: %s\n", err.message);
        exit(1);
    }
}

static void read_names(void)
{
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0; line = NULL, room = 0) {
        line[strcspn(line, "\n")] = '\0';
        check(ARRAY_PUSH(&names, &err, line));
    }
    free(line);
    check(names.count > 0 || FAIL(&err, "no names on standard input"));
}

static void seal(bool is_last)
{
    struct trace_bytes chunk;
    check(trace_encoder_seal(encoder, (struct trace_clocks){now, now}, is_last, &chunk, &err));
    check(fwrite(chunk.data, 1, chunk.size, out) == chunk.size || FAIL_ERRNO(&err, "writing"));
}

static void launch(size_t index, uint32_t streams, int64_t ns)
{
    uint32_t lane = (uint32_t)(index % streams);
    correlation++;
    ns += (int64_t)(correlation * 2654435761U >> 26);
    trace_add_call(encoder, &(struct trace_call){now, now + CALL_NS, "cudaLaunchKernel", 1 + lane,
                                                 correlation});
    trace_add_op(encoder, &(struct trace_op){.start = now + PAUSE_NS,
                                             .end = now + PAUSE_NS + ns,
                                             .correlation = correlation,
                                             .stream = 7 + lane,
                                             .name = names.items[index % names.count],
                                             .grid = {64, 2, 1},
                                             .block = {128, 1, 1},
                                             .registers = 32});
    now += PAUSE_NS + ns;
    if (correlation % LAUNCHES_A_CHECK == 0 && trace_encoder_is_full(encoder))
        seal(false);
}

static void add_step(size_t launches, uint32_t streams, int64_t ns)
{
    struct trace_range range = {.start = now, .name = names.items[0], .thread = 1};
    struct trace_frame site = {.file = names.items[0], .function = range.name, .line = 7};
    trace_add_call_stack(encoder, correlation + 1, trace_add_frame(encoder, &site, 0));
    for (size_t i = 0; i < launches; i++)
        launch(i, streams, ns);
    trace_add_call(encoder, &(struct trace_call){now - ns / 2, now + CALL_NS,
                                                 "cudaDeviceSynchronize", 1, ++correlation});
    range.end = now += CALL_NS;
    trace_add_range(encoder, &range);
    if (now >= next_sample) {
        struct reading reading = reading_unknown();
        reading.values[GAUGE_GPU_HZ] = correlation % 3 ? 900000000 : 600000000;
        reading.values[GAUGE_GPU_MAX_HZ] = 1200000000;
        trace_add_sample(encoder, now, &reading);
        next_sample = now + SAMPLE_EVERY_NS;
    }
}

int main(int argc, char **argv)
{
    check(argc == 6 || FAIL(&err, "give FILE STEPS LAUNCHES STREAMS NS"));
    read_names();
    size_t steps = strtoul(argv[2], NULL, 10);
    size_t launches = strtoul(argv[3], NULL, 10);
    uint32_t streams = (uint32_t)strtoul(argv[4], NULL, 10);
    int64_t ns = strtoll(argv[5], NULL, 10);
    check((out = fopen(argv[1], "wb")) || FAIL_ERRNO(&err, "%s", argv[1]));
    check((encoder = trace_encoder_new((struct trace_origin){(uint64_t)ns, 1, 1}, &err)));
    trace_set_process(
        encoder,
        &(struct trace_process){1, UNKNOWN, 1, names.items[0], names.items[0], TRACE_CLOCK_STEADY,
                                TRACE_HOLDS_KERNELS | TRACE_HOLDS_COPIES | TRACE_HOLDS_CALLS});
    char value[256];
    snprintf(value, sizeof value, "%.200s %s", names.items[0], argv[5]);
    trace_add_fact(encoder, FACT_POWER_MODE, value);
    trace_add_warning(encoder, value);
    seal(false);
    for (size_t step = 0; step < steps; step++)
        add_step(launches, streams, ns);
    seal(true);
    check(fclose(out) == 0 || FAIL_ERRNO(&err, "%s", argv[1]));
    return 0;
}
