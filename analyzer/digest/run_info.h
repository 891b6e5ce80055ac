/* What a digest keeps of its run unchanged: where it came from, what it lacks, and its machine. */
#ifndef ANALYZER_DIGEST_RUN_INFO_H
#define ANALYZER_DIGEST_RUN_INFO_H

#include "parser/model/run.h"

enum { MOST_GAPS_KEPT = 3 };

/* A stretch in which events are missing. Times are from the run's first event. */
struct gap_info {
    double start_ns, end_ns;
    const char *reason;
};

struct losses {
    bool cut_short;
    double unlisted_ns; /* GPU time in rows that are missing from a table */
    int64_t dropped_records, untimed_records;
    struct gap_info first_gaps[MOST_GAPS_KEPT];
    size_t gap_count; /* of them all */
};

struct process_info {
    int64_t pid, rank; /* either can be UNKNOWN */
    const char *host;  /* "" where unknown */
};

/* Numbers are 0 where unknown. */
struct device_info {
    const char *name;
    uint32_t number; /* as its process numbers it */
    uint32_t capability_major, capability_minor;
    uint32_t multiprocessors;
    uint32_t max_warps, max_blocks, max_registers, max_shared_bytes; /* per multiprocessor */
};

struct run_info {
    const char *name;   /* the path that the user gave */
    const char *format; /* "nvprof summary" */
    bool is_native;     /* recorded by cudelta, so its lists of facts are complete */
    unsigned holds;     /* bits of enum holds */
    struct losses losses;
    unsigned allocated; /* a bit for each enum memory_kind that the run allocates */
    enum layer_kind layer_kind;
    bool is_replayed;      /* by Nsight Compute */
    size_t deep_stretches; /* that `record --deep` slowed; they are no losses */

    ARRAY(const char *) warnings;
    ARRAY(struct fact) facts;
    ARRAY(struct process_info) processes;
    ARRAY(struct device_info) devices;
    ARRAY(struct sample) samples; /* readings of the gauges */
    struct benchmark benchmark;
};

/* Its strings belong to the digest's arena. */
void run_info_free(struct run_info *info);

/* NULL where the run lacks it. */
const char *info_fact(const struct run_info *info, const char *key);
/* NAN where the run lacks it, or where it is no whole number. */
double info_fact_number(const struct run_info *info, const char *key);

/* Each figure is NAN where no sample holds the gauge. */
struct gauge_summary {
    size_t count;
    double mean, min, max;
};

struct gauge_summary info_gauge(const struct run_info *info, enum gauge gauge);
/* Over the samples in which `load` is at least `least_load` thousandths. */
struct gauge_summary info_gauge_under_load(const struct run_info *info, enum gauge gauge,
                                           enum gauge load, int64_t least_load);

/* Whether nothing is known to be missing from the run. */
bool info_is_complete(const struct run_info *info);
/* Whether the program is known to run no Python. */
bool info_lacks_python(const struct run_info *info);
/* ONNX Runtime times its nodes on the host, wherever they run. */
bool info_is_of_onnx(const struct run_info *info);
bool info_is_jetson(const struct run_info *info);
bool info_used_dla(const struct run_info *info);

#endif
