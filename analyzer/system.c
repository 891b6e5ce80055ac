#include "analyzer/system.h"

#include <math.h>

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

bool run_used_dla(const struct run *run)
{
    for (size_t i = 0; i < run->samples.count; i++)
        if (run->samples.items[i].reading.values[GAUGE_DLA_ACTIVE] > 0)
            return true;
    return false;
}
