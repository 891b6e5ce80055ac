#include "analyzer/digest/run_info.h"

#include <math.h>

#include "common/facts.h"
#include "common/text.h"

void run_info_free(struct run_info *info)
{
    ARRAY_FREE(&info->warnings);
    ARRAY_FREE(&info->facts);
    ARRAY_FREE(&info->processes);
    ARRAY_FREE(&info->devices);
    ARRAY_FREE(&info->samples);
    ARRAY_FREE(&info->benchmark.queries);
}

const char *info_fact(const struct run_info *info, const char *key)
{
    for (size_t i = 0; i < info->facts.count; i++)
        if (text_equals(info->facts.items[i].key, key))
            return info->facts.items[i].value;
    return NULL;
}

double info_fact_number(const struct run_info *info, const char *key)
{
    const char *value = info_fact(info, key);
    return value && *value && !value[strspn(value, "0123456789")] ? strtod(value, NULL) : NAN;
}

struct gauge_summary info_gauge_under_load(const struct run_info *info, enum gauge gauge,
                                           enum gauge load, int64_t least_load)
{
    struct gauge_summary summary = {0, NAN, NAN, NAN};
    double sum = 0;
    for (size_t i = 0; i < info->samples.count; i++) {
        const int64_t *values = info->samples.items[i].reading.values;
        if (values[gauge] == UNKNOWN || values[load] < least_load)
            continue;
        sum += (double)values[gauge];
        summary.mean = sum / (double)++summary.count;
        summary.min = fmin(summary.min, (double)values[gauge]);
        summary.max = fmax(summary.max, (double)values[gauge]);
    }
    return summary;
}

struct gauge_summary info_gauge(const struct run_info *info, enum gauge gauge)
{
    return info_gauge_under_load(info, gauge, gauge, UNKNOWN);
}

bool info_is_complete(const struct run_info *info)
{
    return !info->losses.cut_short && info->losses.gap_count == 0 &&
           info->losses.dropped_records == 0 && info->losses.unlisted_ns == 0;
}

bool info_lacks_python(const struct run_info *info)
{
    return info->is_native && !info_fact(info, FACT_PYTHON);
}

bool info_is_of_onnx(const struct run_info *info)
{
    return info->layer_kind == LAYERS_OF_ONNX;
}

bool info_is_jetson(const struct run_info *info)
{
    return info_fact(info, FACT_SOC) || info_fact(info, FACT_L4T);
}

bool info_used_dla(const struct run_info *info)
{
    return info_gauge(info, GAUGE_DLA_ACTIVE).max > 0;
}
