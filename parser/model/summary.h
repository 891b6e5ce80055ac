/* What a source gives in place of events: rows of totals, or a benchmark's own timings. */
#ifndef PARSER_MODEL_SUMMARY_H
#define PARSER_MODEL_SUMMARY_H

#include "common/array.h"
#include "common/gauge.h"

/* Durations in nanoseconds. Any field can be UNKNOWN. */
struct timing {
    int64_t count;
    int64_t total, mean, median, min, max, stddev, p95, p99;
};

static inline struct timing timing_unknown(void)
{
    return (struct timing){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
                           UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}

static inline struct timing timing_of_total(int64_t count, int64_t total)
{
    struct timing timing = timing_unknown();
    timing.count = count;
    timing.total = total;
    timing.mean = count > 0 ? (total + count / 2) / count : UNKNOWN;
    return timing;
}

/* Nsight Compute's figures for one launch, on average; NAN where the file lacks one. */
struct kernel_metrics {
    double dram_bytes; /* read and written */
    double l2_bytes;
    double instructions; /* executed, counted by warp */
    /* These run from 0 to 1, and are weighted by time. */
    double occupancy; /* achieved */
    double tensor_use;
    double compute_throughput, memory_throughput; /* as shares of the peak */
};

/* Where ONNX Runtime ran a node. */
enum provider { PROVIDER_UNKNOWN, PROVIDER_CPU, PROVIDER_CUDA, PROVIDER_TENSORRT, PROVIDER_OTHER };

static inline const char *provider_name(enum provider provider)
{
    static const char *const names[] = {"unknown", "CPU", "CUDA", "TensorRT", "other"};
    return names[provider];
}

/* A row's count and total are always known, and never negative. */
struct summary_row {
    uint32_t subject; /* a work, an API or a range's name, by the array that the row is in */
    bool name_is_cut; /* rows whose cut names collide stay separate */
    uint8_t provider; /* enum provider */
    int64_t bytes;    /* over all the copies or memsets of the row; else UNKNOWN */
    struct timing timing;
};

typedef ARRAY(struct summary_row) summary_rows;

/* What a run's rows of kind WORK_LAYER are. Their times leave out those nested in them. */
enum layer_kind {
    LAYERS_OF_TENSORRT, /* a row's count is the number of queries profiled */
    LAYERS_OF_ONNX,     /* nodes, counted likewise, and timed on the host */
    LAYERS_OF_PYTORCH,  /* operators; a row's count is its calls, as a kernel's is */
};

struct summary {
    summary_rows work;
    summary_rows sizes; /* counts and bytes of copies, which run_finish moves into `work` */
    summary_rows apis;
    summary_rows ranges;
    /* GPU time in rows that are not listed: by the table's total, or the least by its shares. */
    double unlisted_ns;
    bool states_total; /* so that figure is exact */
    enum layer_kind layer_kind;
    /* Nsight Compute ran each kernel alone, with cold caches, and perhaps only some launches. */
    bool is_replayed;
    /* A PyTorch table's work again, by operator, in the run's arena. See model/operators.h. */
    struct operator_rows {
        const struct summary_row *items;
        size_t count;
        double unlisted_ns;
    } operators;
};

enum query_phase {
    QUERY_ENQUEUE, /* host time, which overlaps the others */
    QUERY_H2D,
    QUERY_COMPUTE,
    QUERY_D2H,
    QUERY_LATENCY, /* H2D, compute and D2H together */
    QUERY_PHASE_COUNT,
};

static inline const char *query_phase_name(enum query_phase phase)
{
    static const char *const names[] = {"enqueue", "h2d", "compute", "d2h", "latency"};
    return names[phase];
}

struct query {
    int64_t start;                       /* UNKNOWN where the source lacks it */
    int64_t duration[QUERY_PHASE_COUNT]; /* likewise */
};

/*
 * The timings of trtexec or ONNX Runtime. A step of such a run is one query. ONNX Runtime times a
 * run as a whole, which is given as both compute and latency.
 */
struct benchmark {
    int64_t query_count; /* timed queries, without warm-up; or UNKNOWN */
    int64_t warmup_count;
    int64_t wall_ns;   /* of all the timed queries; or UNKNOWN */
    double throughput; /* per second as printed, which counts batch items in TensorRT 7; or 0 */
    struct timing phases[QUERY_PHASE_COUNT]; /* a phase that the source lacks has no mean */
    ARRAY(struct query) queries;             /* a trtexec log has none */
};

#endif
