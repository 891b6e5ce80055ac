/*
 * make_runs < RUNS
 *
 * Writes a trace for each line, whose words are separated by tabs:
 *
 *     FILE  HOST  STEPS  HOST_NS  GROWTH_NS  l4t=35.4.1  gemm:4:20000  add:1:5000
 *
 * A step spends HOST_NS on the host, launches each NAME:CALLS:NS, and waits. Its first kernel takes
 * GROWTH_NS longer with each step. KEY=VALUE is a fact.
 */
#include <stdio.h>
#include <string.h>

#include "common/array.h"
#include "common/trace/encoder.h"

enum { CALL_NS = 2000 };

struct kernel {
    const char *name;
    int64_t calls, ns;
};

static struct error err;
static struct trace_encoder *encoder;
static FILE *out;
static int64_t now;
static uint32_t correlation;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "make_runs: %s\n", err.message);
        exit(1);
    }
}

static char *word(char **line)
{
    char *next = strsep(line, "\t");
    check(next || FAIL(&err, "a line has too few words"));
    return next;
}

/* Takes the number after the last colon off the text. */
static int64_t last_number(char *text)
{
    char *colon = strrchr(text, ':');
    check(colon || FAIL(&err, "'%s' is not NAME:CALLS:NS", text));
    *colon = '\0';
    return strtoll(colon + 1, NULL, 10);
}

static void seal(bool is_last)
{
    struct trace_bytes chunk;
    check(trace_encoder_seal(encoder, (struct trace_clocks){now, now}, is_last, &chunk, &err));
    check(fwrite(chunk.data, 1, chunk.size, out) == chunk.size || FAIL_ERRNO(&err, "writing"));
}

static void add_step(const struct kernel *kernels, size_t count, int64_t extra_ns)
{
    int64_t done = now;
    for (const struct kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        for (int64_t call = 0; call < kernel->calls; call++) {
            trace_add_call(encoder, &(struct trace_call){now, now + CALL_NS, "cudaLaunchKernel", 1,
                                                         ++correlation});
            now += CALL_NS;
            struct trace_op op = {.start = done > now ? done : now,
                                  .correlation = correlation,
                                  .stream = 7,
                                  .name = kernel->name,
                                  .grid = {64, 1, 1},
                                  .block = {128, 1, 1}};
            op.end = done = op.start + kernel->ns + (kernel == kernels ? extra_ns : 0);
            trace_add_op(encoder, &op);
        }
    }
    trace_add_call(encoder, &(struct trace_call){now, done + CALL_NS, "cudaDeviceSynchronize", 1,
                                                 ++correlation});
    now = done + CALL_NS;
    if (trace_encoder_is_full(encoder))
        seal(false);
}

static void make_run(char *line, uint64_t number)
{
    const char *path = word(&line), *host = word(&line);
    int64_t steps = strtoll(word(&line), NULL, 10);
    int64_t host_ns = strtoll(word(&line), NULL, 10);
    int64_t growth_ns = strtoll(word(&line), NULL, 10);
    check((out = fopen(path, "wb")) || FAIL_ERRNO(&err, "%s", path));
    check((encoder = trace_encoder_new((struct trace_origin){number, 1, 1}, &err)));
    trace_set_process(encoder, &(struct trace_process){
                                   1, UNKNOWN, 1, "app", host, TRACE_CLOCK_STEADY,
                                   TRACE_HOLDS_KERNELS | TRACE_HOLDS_COPIES | TRACE_HOLDS_CALLS});
    ARRAY(struct kernel) kernels = {0};
    while (line) {
        char *text = word(&line), *equals = strchr(text, '=');
        if (equals) {
            *equals = '\0';
            trace_add_fact(encoder, text, equals + 1);
        } else {
            int64_t ns = last_number(text), calls = last_number(text);
            check(ARRAY_PUSH(&kernels, &err, (struct kernel){text, calls, ns}));
        }
    }
    now = 1000000000;
    seal(false);
    for (int64_t step = 0; step < steps; step++) {
        now += host_ns;
        add_step(kernels.items, kernels.count, step * growth_ns);
    }
    seal(true);
    check(fclose(out) == 0 || FAIL_ERRNO(&err, "%s", path));
    trace_encoder_free(encoder);
    ARRAY_FREE(&kernels);
}

int main(void)
{
    char *line = NULL;
    size_t room = 0;
    for (uint64_t number = 1; getline(&line, &room, stdin) > 0; number++) {
        line[strcspn(line, "\n")] = '\0';
        make_run(line, number);
    }
    free(line);
    return 0;
}
