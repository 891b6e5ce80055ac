#include "analyzer/kernels/usage.h"

#include <math.h>

static const double LEAST_COVERED = 0.8;
static const double BOUNDING_SHARE = 0.6; /* where Nsight Compute draws the line too */

static void blend(double *mean, double value, double weight)
{
    *mean += (value - *mean) * weight;
}

void usage_add(struct usage *usage, const struct kernel_evidence *evidence)
{
    if (!evidence->has_counters || !(evidence->step_calls > 0 && evidence->step_ns > 0))
        return;
    const struct kernel_counters *counters = &evidence->counters;
    const struct kernel_metrics *metrics = &counters->metrics;
    bool is_sampled = !isnan(counters->instruction_share);
    double amounts[] = {metrics->dram_bytes, metrics->l2_bytes, metrics->instructions};
    double shares[] = {counters->dram_share,
                       counters->l2_share,
                       counters->instruction_share,
                       metrics->tensor_use,
                       is_sampled ? NAN : metrics->memory_throughput,
                       is_sampled ? NAN : metrics->compute_throughput};
    usage->calls += evidence->step_calls;
    usage->ns += evidence->step_ns;
    for (int i = 0; i < AMOUNT_COUNT; i++)
        blend(&usage->amounts[i], amounts[i], evidence->step_calls / usage->calls);
    blend(&usage->measured_ns, counters->ns, evidence->step_calls / usage->calls);
    for (int i = 0; i < UNIT_COUNT; i++)
        blend(&usage->shares[i], shares[i], evidence->step_ns / usage->ns);
    blend(&usage->occupancy, metrics->occupancy, evidence->step_ns / usage->ns);
}

bool usage_covers(const struct usage *usage, double ns)
{
    return usage->calls > 0 && usage->ns >= LEAST_COVERED * ns;
}

struct usage usage_of_item(const struct item *item)
{
    struct usage usage = {0};
    for (size_t i = 0; i < item->evidence_count; i++)
        usage_add(&usage, &item->evidence[i]);
    return usage_covers(&usage, item->step_ns) ? usage : (struct usage){0};
}

enum unit usage_busiest(const struct usage *usage)
{
    enum unit busiest = UNIT_COUNT;
    for (enum unit unit = 0; usage->calls > 0 && unit < UNIT_COUNT; unit++)
        if (usage->shares[unit] > (busiest == UNIT_COUNT ? 0 : usage->shares[busiest]))
            busiest = unit;
    return busiest;
}

bool usage_is_bound(const struct usage *usage)
{
    enum unit busiest = usage_busiest(usage);
    return busiest != UNIT_COUNT && usage->shares[busiest] >= BOUNDING_SHARE;
}

const char *unit_name(enum unit unit)
{
    static const char *const names[] = {
        "memory", "l2", "instructions", "tensor_cores", "memory_system", "compute", NULL};
    return names[unit];
}
