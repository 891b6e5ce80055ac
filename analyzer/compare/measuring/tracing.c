/* Tracing costs time, and how much depends on the tool. That must never read as the program's. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"
#include "common/facts.h"

/* Profilers add up to about two thirds to a launch-bound step, and 13% to a graph's nodes. */
static const double MOST_HOST_SHARE = 0.67;
static const double LAUNCHES_ADDED = 3; /* a profiler's cost for each call, in launch calls */
static const double GRAPH_NODES_SHARE = 0.15;
static const double CALL_NS = 500; /* some tools round to microseconds, and all time ends apart */

bool tracing_differs(const struct comparison *comparison)
{
    return fact_differs(comparison, FACT_TOOL) || fact_differs(comparison, FACT_CUPTI) ||
           fact_differs(comparison, FACT_CAPTURE_MODE);
}

static double calls_of(const struct side *side, bool graphs_only)
{
    double calls = 0;
    for (size_t i = 0; i < side->members.count; i++)
        if (!graphs_only || side->members.items[i].item->kind == WORK_GRAPH)
            calls += side->profile.means[measure_of_calls(i)];
    return calls;
}

bool graphs_traced_differently(const struct comparison *comparison)
{
    return (calls_of(&comparison->sides[SIDE_A], true) > 0) !=
           (calls_of(&comparison->sides[SIDE_B], true) > 0);
}

double tracing_host_allowance(const struct comparison *comparison)
{
    if (!tracing_differs(comparison))
        return 0;
    double allowance = 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct side *own = &comparison->sides[side];
        allowance =
            fmax(allowance, LAUNCHES_ADDED * own->typical->launch_call_ns * calls_of(own, false));
    }
    return fmin(allowance, MOST_HOST_SHARE * comparison_base_ns(comparison));
}

double tracing_call_allowance(const struct comparison *comparison)
{
    return tracing_differs(comparison) ? CALL_NS : 0;
}

double tracing_gpu_allowance(const struct comparison *comparison)
{
    if (graphs_traced_differently(comparison))
        return GRAPH_NODES_SHARE * comparison_base_ns(comparison);
    return tracing_call_allowance(comparison) * fmin(calls_of(&comparison->sides[SIDE_A], false),
                                                     calls_of(&comparison->sides[SIDE_B], false));
}
