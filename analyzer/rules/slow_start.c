#include <math.h>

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

static const char *fix_for(const struct startup *startup, double cost, double gpu_ns)
{
    if (startup->jit_ns > cost / 2)
        return "The driver is compiling PTX: use a build made for this GPU's architecture, or "
               "raise CUDA_CACHE_MAXSIZE so that it compiles only once.";
    if (gpu_ns > cost / 2)
        return "This looks like autotuning: turn it off (cudnn.benchmark = False), or keep its "
               "cache.";
    return "It is paid once, and no step is slower for it. To shorten it, keep the process alive, "
           "or use CUDA_MODULE_LOADING=LAZY (CUDA 11.7 and later).";
}

/* Host code is left out: what a program does before its loop is its own business. */
static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    const struct startup *startup = &digest->startup;
    if (!startup->is_known)
        return;
    struct prose *prose = rule_context->prose;
    const double *means = startup->profile.means;
    double in_calls = means[MEASURE_IDLE + OWNER_LOAD] + means[MEASURE_IDLE + OWNER_ALLOC] +
                      means[MEASURE_IDLE + OWNER_LAUNCH];
    in_calls = fmax(in_calls, startup->jit_ns);
    double gpu_ns = means[MEASURE_BUSY];
    if (digest->warmup_count > 0)
        gpu_ns =
            fmax(gpu_ns - (double)digest->warmup_count * digest->profile.means[MEASURE_BUSY], 0);
    double cost = in_calls + gpu_ns;
    const char *evidence =
        say(prose, "Start-up spends %s creating the context, loading and allocating",
            figure_time(in_calls).text);
    const struct named_timing *slowest = slowest_call_of(digest);
    if (slowest && (double)slowest->timing.max > in_calls / 4 &&
        (double)slowest->timing.max <= in_calls)
        evidence = say(prose, "%s (%s in one %s)", evidence,
                       figure_time((double)slowest->timing.max).text, slowest->name);
    if (gpu_ns > cost / 10)
        evidence = say(prose, "%s, and %s on GPU work that the steps do not repeat", evidence,
                       figure_time(gpu_ns).text);
    inquiry_add(rule_context, (struct finding){
                                  .fires = cost >= LEAST_COST_NS,
                                  .phase = PHASE_STARTUP,
                                  .cost_ns = cost,
                                  .evidence = say(prose, "%s.", evidence),
                                  .fix = fix_for(startup, cost, gpu_ns),
                              });
}

const struct rule rule_slow_start = {"slow-start", RECOVERABLE_NONE, assess};
