#include "analyzer/system.h"

#include <math.h>

#include "common/facts.h"

struct gauge_summary gauge_summary_under_load(const struct run *run, enum gauge gauge,
                                              enum gauge load, int64_t least_load)
{
    struct gauge_summary summary = {0, NAN, NAN, NAN};
    double sum = 0;
    for (size_t i = 0; i < run->samples.count; i++) {
        const int64_t *values = run->samples.items[i].reading.values;
        if (values[gauge] == UNKNOWN || values[load] < least_load)
            continue;
        sum += (double)values[gauge];
        summary.mean = sum / (double)++summary.count;
        summary.min = fmin(summary.min, (double)values[gauge]);
        summary.max = fmax(summary.max, (double)values[gauge]);
    }
    return summary;
}

struct gauge_summary gauge_summary_of(const struct run *run, enum gauge gauge)
{
    return gauge_summary_under_load(run, gauge, gauge, UNKNOWN);
}

double cores_used_between(const struct run *run, uint32_t process, int64_t start, int64_t end)
{
    const struct sample *first = NULL;
    const struct sample *last = NULL;
    for (size_t i = 0; i < run->samples.count; i++) {
        const struct sample *sample = &run->samples.items[i];
        if (sample->process != process || sample->time < start || sample->time > end ||
            sample->reading.values[GAUGE_PROCESS_CPU_NS] == UNKNOWN)
            continue;
        first = !first || sample->time < first->time ? sample : first;
        last = !last || sample->time > last->time ? sample : last;
    }
    if (!first || last->time == first->time)
        return NAN;
    double used = (double)last->reading.values[GAUGE_PROCESS_CPU_NS] -
                  (double)first->reading.values[GAUGE_PROCESS_CPU_NS];
    return used / (double)(last->time - first->time);
}

bool run_is_complete(const struct run *run)
{
    return !run->cut_short && run->gaps.count == 0 && run->dropped_records == 0 &&
           run->summary.unlisted_ns == 0;
}

bool run_lacks_python(const struct run *run)
{
    return run->id && !run_fact(run, FACT_PYTHON);
}

bool run_is_on_jetson(const struct run *run)
{
    return run_fact(run, FACT_SOC) || run_fact(run, FACT_L4T);
}

bool run_used_dla(const struct run *run)
{
    return gauge_summary_of(run, GAUGE_DLA_ACTIVE).max > 0;
}
