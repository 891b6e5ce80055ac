/* A run's totals: what ran, how often and for how long, with no notion of steps. */
#ifndef ANALYZER_TABLES_TABLES_H
#define ANALYZER_TABLES_TABLES_H

#include "analyzer/digest/evidence.h"
#include "analyzer/digest/place.h"
#include "analyzer/identity/identity.h"
#include "analyzer/stats/quantile.h"
#include "analyzer/tables/selection.h"

enum source {
    SOURCE_NONE, /* no GPU timings: only samples, facts or API calls, or no work at all */
    SOURCE_TIMELINE,
    SOURCE_SUMMARY,
    SOURCE_BENCHMARK, /* trtexec's queries or layers */
};

struct shape_use {
    struct launch_shape shape;
    uint32_t work;
    int64_t calls, total_ns;
    double step_calls, step_ns;
};

/* Something that takes GPU time: a kernel or layer by name, or the copies of one sort. */
struct item {
    enum work_kind kind;
    const char *name;  /* as the source spells it */
    const char *label; /* for people */
    bool shares_label; /* with another kernel */
    bool name_is_cut;
    struct identity identity; /* of a kernel; zeroes for anything else */
    enum copy_direction direction;
    enum memory_kind host_memory; /* of a copy: its slowest end */

    struct timing timing;      /* of single calls, start-up included */
    const int64_t *vigintiles; /* of those; NULL for a summary */
    int64_t bytes;
    struct shape_use *shapes; /* the costliest first */
    size_t shape_count;
    struct kernel_evidence *evidence; /* for the shapes that have any */
    size_t evidence_count;
    enum provider provider; /* of an ONNX node */

    /* From the steps: means, and where most of that time was launched from. */
    double step_calls, step_ns;
    double idle_before_ns; /* in which the GPU waited for it; 0 without a timeline */
    bool is_steady;        /* false if it runs only at start-up, or on another device */
    struct place origin;
};

struct named_timing {
    const char *name;
    struct timing timing;
    enum api_kind api_kind; /* of an API call */
    int64_t gpu_ns;         /* of the work launched inside a range; else UNKNOWN */
};

struct named_timings {
    struct named_timing *rows; /* the costliest first */
    size_t count;
};

/* Each is UNKNOWN where the source lacks it. */
struct totals {
    int64_t kernel_launches, kernel_ns;
    int64_t memcpy_count, memcpy_bytes;
};

struct tables {
    struct totals totals;
    struct item *items; /* in the source's order */
    size_t item_count;
    uint32_t *by_time;      /* indexes of the items, the costliest first */
    uint32_t *item_of_work; /* for a timeline; NO_ID for work that is not selected */
    struct named_timings apis;
    struct named_timings ranges;
};

/* Between them they fill `tables`, from the arena. */
MUST_CHECK bool tables_add_items(struct tables *tables, const struct selection *selection,
                                 struct arena *arena, struct error *err);
MUST_CHECK bool tables_add_host(struct tables *tables, const struct selection *selection,
                                struct arena *arena, struct error *err);

/* The same grid and block, whatever registers and shared memory the compiler gave them. */
bool shapes_launch_alike(const struct launch_shape *a, const struct launch_shape *b);
bool tables_hold(const struct tables *tables, enum work_kind kind);
double tables_copy_count(const struct tables *tables, enum copy_direction direction);
/* Kernel launches in a steady step. */
double tables_step_launches(const struct tables *tables);

/* The launch shape with the most steady time; NULL where the source has no shapes. */
const struct shape_use *item_main_shape(const struct item *item);

/* Kernels, graphs and layers, as against transfers. */
static inline bool kind_computes(enum work_kind kind)
{
    return kind == WORK_KERNEL || kind == WORK_GRAPH || kind == WORK_LAYER;
}

/* The kind of host memory that sets a copy's speed. */
enum memory_kind host_memory_of(const struct work *work);

#endif
