#include "parser/model/benchmark.h"

#include <math.h>

#include "parser/model/timeline.h"

/* Sorts the times, of which there is at least one. */
static struct timing summarise(int64_t *times, size_t count)
{
    array_sort(times, count, sizeof *times, array_compare_int64);
    double total = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        total += (double)times[i];
    double mean = total / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += ((double)times[i] - mean) * ((double)times[i] - mean);
    return (struct timing){
        .count = (int64_t)count,
        .total = total < (double)TIME_SPAN_LIMIT ? llround(total) : UNKNOWN,
        .mean = llround(mean),
        .median = (times[(count - 1) / 2] + times[count / 2]) / 2,
        .min = times[0],
        .max = times[count - 1],
        .stddev = count > 1 ? llround(sqrt(squares / (double)(count - 1))) : UNKNOWN,
        .p95 = times[count * 95 / 100],
        .p99 = times[count * 99 / 100],
    };
}

bool benchmark_summarise(struct benchmark *benchmark, struct error *err)
{
    size_t count = benchmark->queries.count;
    const struct query *queries = benchmark->queries.items;
    int64_t *times = array_new(count, sizeof *times, err);
    if (!times)
        return false;
    for (int phase = 0; phase < QUERY_PHASE_COUNT; phase++) {
        size_t known = 0;
        for (size_t i = 0; i < count; i++)
            if (queries[i].duration[phase] != UNKNOWN)
                times[known++] = queries[i].duration[phase];
        if (known > 0)
            benchmark->phases[phase] = summarise(times, known);
    }
    free(times);
    benchmark->query_count = (int64_t)count;
    return true;
}
