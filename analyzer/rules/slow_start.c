/* Start-up is long: creating the context, loading, JIT and autotuning. */
#include "analyzer/rules/rules.h"

static const double LEAST_COST_NS = 1e9;

static const struct named_timing *slowest_call_of(const struct digest *digest)
{
    const struct named_timing *slowest = NULL;
    for (size_t i = 0; i < digest->tables.apis.count; i++) {
        const struct named_timing *row = &digest->tables.apis.rows[i];
        bool waits = row->api_kind == API_SYNC || row->api_kind == API_COPY;
        if (!waits && row->timing.max != UNKNOWN &&
            (!slowest || row->timing.max > slowest->timing.max))
            slowest = row;
    }
    return slowest;
}

static double copies_ns(const struct digest *digest)
{
    double ns = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++)
        if (digest->tables.items[i].kind == WORK_COPY)
            ns += digest->startup.profile.means[measure_of_time(i)];
    return ns;
}

/* Host code is left out, since a program's own set-up is no cost of CUDA's. */
static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    const struct startup *startup = &digest->startup;
    if (!startup->is_known)
        return;
    const double *means = startup->profile.means;
    double in_calls = means[MEASURE_IDLE + OWNER_LOAD] + means[MEASURE_IDLE + OWNER_ALLOC] +
                      means[MEASURE_IDLE + OWNER_LAUNCH];
    in_calls = fmax(in_calls, startup->jit_ns);
    double gpu_ns = means[MEASURE_BUSY];
    if (digest->warmup_count > 0)
        gpu_ns =
            fmax(gpu_ns - (double)digest->warmup_count * digest->profile.means[MEASURE_BUSY], 0);
    double cost = in_calls + gpu_ns;
    /* One call is named where it holds much of that time. */
    const struct named_timing *slowest = slowest_call_of(digest);
    double slowest_ns = slowest ? (double)slowest->timing.max : 0;
    bool is_named = slowest && slowest_ns > in_calls / 4 && slowest_ns <= in_calls;
    rule_add(context,
             (struct finding){
                 .fires = cost >= LEAST_COST_NS,
                 .phase = PHASE_STARTUP,
                 .cost_ns = cost,
                 .values = {NUMBER_VALUE("calls_ns", in_calls),
                            NUMBER_VALUE("jit_ns", startup->jit_ns), NUMBER_VALUE("gpu_ns", gpu_ns),
                            NUMBER_VALUE("copies_ns", fmin(copies_ns(digest), gpu_ns)),
                            TEXT_VALUE("slowest_call", is_named ? slowest->name : NULL),
                            NUMBER_VALUE("slowest_call_ns", is_named ? slowest_ns : NAN)}});
}

const struct rule rule_slow_start = {
    .name = "slow-start", .cost = RECOVERABLE_NONE, .assess = assess};
