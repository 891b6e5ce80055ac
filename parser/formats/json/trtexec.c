/* trtexec's --exportProfile, an array of layers, and its --exportTimes, an array of queries. */
#include "common/facts.h"
#include "common/text.h"
#include "parser/formats/events.h"
#include "parser/formats/importer.h"
#include "parser/formats/json/reader.h"
#include "parser/model/benchmark.h"

enum key {
    KEY_COUNT = JSON_NO_KEY + 1,
    KEY_NAME,
    KEY_TOTAL,
    KEY_MEAN,
    KEY_MEDIAN,
    KEY_START_ENQUEUE,
    KEY_END_ENQUEUE,
    KEY_START_COMPUTE,
    KEY_COMPUTE,
    KEY_LATENCY,
    KEY_H2D,
    KEY_D2H,
    KEY_OLD_H2D,
    KEY_OLD_D2H,
    KEY_LIMIT,
};

static const char *const key_texts[KEY_LIMIT] = {
    [KEY_COUNT] = "count",
    [KEY_NAME] = "name",
    [KEY_TOTAL] = "timeMs",
    [KEY_MEAN] = "averageMs",
    [KEY_MEDIAN] = "medianMs",
    [KEY_START_ENQUEUE] = "startEnqMs",
    [KEY_END_ENQUEUE] = "endEnqMs",
    [KEY_START_COMPUTE] = "startComputeMs",
    [KEY_COMPUTE] = "computeMs",
    [KEY_LATENCY] = "latencyMs",
    [KEY_H2D] = "h2dMs",
    [KEY_D2H] = "d2hMs",
    [KEY_OLD_H2D] = "inMs",
    [KEY_OLD_D2H] = "outMs",
};

/* The array item being read. */
struct item {
    struct run *run;
    int64_t numbers[KEY_LIMIT]; /* nanoseconds, but for the count */
    uint32_t name;
    int64_t iterations;
    int64_t total; /* of every time so far, which bounds any sum of them */
};

static bool add_layer(struct item *item, struct error *err)
{
    const int64_t *numbers = item->numbers;
    struct summary_row row = {.bytes = UNKNOWN, .timing = timing_unknown()};
    row.timing.total = numbers[KEY_TOTAL];
    row.timing.mean = numbers[KEY_MEAN];
    row.timing.median = numbers[KEY_MEDIAN];
    row.timing.count = item->iterations;
    if (row.timing.count <= 0)
        return FAIL(err, "the layers do not follow a count of iterations");
    struct work work = {.kind = WORK_LAYER, .bytes = UNKNOWN, .name = item->name};
    return run_intern_work(item->run, &work, &row.subject, err) &&
           ARRAY_PUSH(&item->run->summary.work, err, row);
}

static int64_t either(int64_t first, int64_t second)
{
    return first != UNKNOWN ? first : second;
}

static bool add_query(struct item *item, struct error *err)
{
    const int64_t *numbers = item->numbers;
    int64_t start = numbers[KEY_START_ENQUEUE], end = numbers[KEY_END_ENQUEUE];
    struct query query = {
        .start = either(numbers[KEY_START_COMPUTE], start),
        .duration =
            {
                [QUERY_ENQUEUE] = start != UNKNOWN && end >= start ? end - start : UNKNOWN,
                [QUERY_H2D] = either(numbers[KEY_H2D], numbers[KEY_OLD_H2D]),
                [QUERY_COMPUTE] = numbers[KEY_COMPUTE],
                [QUERY_D2H] = either(numbers[KEY_D2H], numbers[KEY_OLD_D2H]),
                [QUERY_LATENCY] = numbers[KEY_LATENCY],
            },
    };
    return ARRAY_PUSH(&item->run->benchmark.queries, err, query);
}

static bool end_item(struct item *item, struct error *err)
{
    if (item->numbers[KEY_COUNT] != UNKNOWN)
        item->iterations = item->numbers[KEY_COUNT];
    if (item->numbers[KEY_TOTAL] != UNKNOWN)
        return add_layer(item, err);
    if (item->numbers[KEY_COMPUTE] != UNKNOWN)
        return add_query(item, err);
    item->run->untimed_records += item->numbers[KEY_COUNT] == UNKNOWN;
    return true;
}

static bool read_field(struct item *item, const struct json_value *value, struct error *err)
{
    enum { MILLISECONDS = 6 };
    enum key key = value->keys[value->depth];
    if (key == KEY_NAME)
        return events_intern_name(item->run, value->text, value->length, &item->name, err);
    int64_t number = json_scaled(value, key == KEY_COUNT ? 0 : MILLISECONDS);
    if (value->keys[value->depth] == JSON_NO_KEY || number < 0)
        return true;
    if (number >= TIME_SPAN_LIMIT - item->total || (key == KEY_COUNT && number > UINT32_MAX))
        return FAIL(err, "%s is impossibly large", key_texts[key]);
    if (key < KEY_START_ENQUEUE || key > KEY_START_COMPUTE)
        item->total += number;
    item->numbers[key] = number;
    return true;
}

static bool visit(void *context, const struct json_value *value, struct error *err)
{
    struct item *item = context;
    if (value->depth == 1 && value->type == JSON_OPEN) {
        for (size_t key = 0; key < KEY_LIMIT; key++)
            item->numbers[key] = UNKNOWN;
        item->name = 0;
    }
    if (value->depth == 1 && value->type == JSON_CLOSE)
        return end_item(item, err);
    return value->depth != 2 || read_field(item, value, err);
}

static void measure_wall(struct benchmark *benchmark)
{
    size_t count = benchmark->queries.count;
    const struct query *queries = benchmark->queries.items;
    const struct query *last = &queries[count - 1];
    if (queries[0].start != UNKNOWN && last->start > queries[0].start) {
        benchmark->wall_ns = last->start + last->duration[QUERY_COMPUTE] - queries[0].start;
        benchmark->throughput = (double)count * 1e9 / (double)benchmark->wall_ns;
    }
}

static bool recognises(const struct input *input)
{
    const char *head = json_head(input, "[{\"");
    return head && (text_contains(head, "\"timeMs\"") || text_contains(head, "\"computeMs\""));
}

static bool import(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err)
{
    static const struct json_visitor visitor = {visit, key_texts, KEY_LIMIT};
    struct run *run = run_set_add(runs, input_name(input), "trtexec profile", err);
    struct item item = {.run = run};
    if (!run || !json_read(input, options->run_number, &visitor, &item, run, err) ||
        !run_set_fact(run, err, FACT_TOOL, "trtexec"))
        return false;
    if (run->benchmark.queries.count == 0)
        return run->summary.work.count > 0 || FAIL(err, "it holds no whole layer or query");
    run->format = "trtexec times";
    run->holds |= HOLDS_BENCHMARK;
    measure_wall(&run->benchmark);
    return benchmark_summarise(&run->benchmark, err);
}

const struct importer trtexec_json_importer = {recognises, import, .picks_run = true};
