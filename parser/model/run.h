/*
 * The one model of a run, whatever recorded it. Importers fill it through the functions here and
 * by pushing to its arrays; run_finish then sorts and links it, and from there on it is read-only.
 * Every uint32_t that names something is an ID into one of the interners, or an index.
 */
#ifndef PARSER_MODEL_RUN_H
#define PARSER_MODEL_RUN_H

#include "common/api_kind.h"
#include "common/gauge.h"
#include "common/interner.h"
#include "parser/model/kernels/details.h"
#include "parser/model/summary.h"
#include "parser/model/timeline.h"
#include "parser/model/work.h"

/* What the source recorded. With the bit set, finding none means that none happened. */
enum holds {
    HOLDS_KERNELS = 1 << 0,
    HOLDS_COPIES = 1 << 1,
    HOLDS_CALLS = 1 << 2,
    HOLDS_ALLOCATIONS = 1 << 3,
    HOLDS_TIMELINE = 1 << 4, /* the above are events; without this bit, they are summary rows */
    HOLDS_BENCHMARK = 1 << 5,
    HOLDS_STARTUP = 1 << 6, /* the capture began with the process, and not in a later window */
};

struct process {
    int64_t pid;   /* or UNKNOWN */
    int64_t rank;  /* or UNKNOWN */
    int64_t start; /* when the process began, on its events' clock; or UNKNOWN */
    uint32_t name; /* a string; 0 where unknown */
    uint32_t host; /* likewise */
};

/* Numbers are 0 where unknown. */
struct device {
    uint32_t name;   /* a string */
    uint32_t number; /* as its process numbers it */
    uint32_t capability_major, capability_minor;
    uint32_t multiprocessors;
    uint32_t max_warps, max_blocks, max_registers, max_shared_bytes; /* per multiprocessor */
    int64_t memory_bytes;
};

struct stream {
    uint32_t process; /* an index into processes */
    uint32_t device;  /* an index into devices */
    uint32_t number;  /* means nothing in another run */
};

struct thread {
    uint32_t process;
    uint32_t number; /* the thread ID, cut to 32 bits */
};

/* A function in a stack. With its callers it is a whole stack, so frames form a tree. */
struct frame {
    uint32_t file;     /* a string: the source file, or for native code the library */
    uint32_t function; /* a string; mangled for native code, and "" where that has no symbol */
    uint32_t line;     /* 0 for native code */
    uint32_t caller;   /* a frame with a lower ID, or NO_ID */
    uint32_t module;   /* a string: on a `forward` frame, the class of its nn.Module; else 0 */
    uint32_t package;  /* a string: as code_package gives it; 0 for code that is in none */
    uint32_t is_own;   /* whether it is the user's own code; this wide to leave no padding */
};

/* Where a call came from: the innermost frame that is the user's own, else the innermost of all. */
struct site {
    uint32_t file;     /* a string: the source file, or for native code the library */
    uint32_t function; /* a string */
    uint32_t line;     /* 0 for native code */
};

struct fact {
    const char *key; /* see common/facts.h */
    const char *value;
};

struct sample {
    int64_t time;     /* on the events' clock; UNKNOWN in a log with a clock of its own */
    uint32_t process; /* which took it, or NO_ID */
    struct reading reading;
};

struct run {
    const char *name;   /* the path that the user gave */
    const char *format; /* for people: "nvprof summary" */
    const char *id;     /* of a native run; else NULL */
    unsigned holds;     /* bits of enum holds */
    bool cut_short;     /* killed, truncated or damaged, or still being written */
    int64_t dropped_records;
    int64_t untimed_records; /* with zero or reversed times; they are in no total */
    int64_t start, end;      /* of all events; set by run_finish */
    int64_t epoch;           /* nanoseconds from 1970 to time 0, or UNKNOWN */

    struct interner strings; /* ID 0 is "" */
    struct interner works;
    struct interner streams;
    struct interner threads;
    struct interner frames;
    struct interner sites;
    struct interner apis;     /* names of API calls, without version suffixes */
    ARRAY(uint8_t) api_kinds; /* enum api_kind, for each of those */
    ARRAY(struct process) processes;
    ARRAY(struct device) devices;

    struct gpu_ops ops;
    struct api_calls calls;
    ARRAY(uint32_t) waits; /* the indexes of the calls of kind API_SYNC; set by run_finish */
    ARRAY(struct range) ranges;
    ARRAY(struct site_mark) site_marks;
    ARRAY(struct stack_mark) stack_marks;
    ARRAY(struct host_sample) host_samples;
    ARRAY(struct allocation) allocations;
    ARRAY(struct pause) pauses;
    ARRAY(struct gap) gaps;

    struct kernel_details kernels;
    struct summary summary;
    struct benchmark benchmark;
    ARRAY(struct sample) samples;
    ARRAY(struct fact) facts;
    ARRAY(const char *) warnings; /* for the user: what was odd, missing or left out */
    struct arena arena;
};

MUST_CHECK struct run *run_new(const char *name, const char *format, struct error *err);
void run_free(struct run *run);

/* Sorts events by start, links work to calls and calls to ranges and stacks, and derives facts. */
MUST_CHECK bool run_finish(struct run *run, struct error *err);

/* Names end at their first NUL. */
MUST_CHECK bool run_intern_string(struct run *run, const char *text, size_t length, uint32_t *id,
                                  struct error *err);
/* Drops suffixes such as _v7000 and _ptsz. */
MUST_CHECK bool run_intern_api(struct run *run, const char *name, size_t length, uint32_t *id,
                               struct error *err);
MUST_CHECK bool run_intern_work(struct run *run, const struct work *work, uint32_t *id,
                                struct error *err);
MUST_CHECK bool run_intern_stream(struct run *run, struct stream stream, uint32_t *id,
                                  struct error *err);
MUST_CHECK bool run_intern_thread(struct run *run, struct thread thread, uint32_t *id,
                                  struct error *err);
/* Its caller must be interned already. */
MUST_CHECK bool run_intern_frame(struct run *run, struct frame frame, uint32_t *id,
                                 struct error *err);
MUST_CHECK bool run_intern_site(struct run *run, struct site site, uint32_t *id, struct error *err);

/* Replaces any earlier value of the key. */
MUST_CHECK bool run_set_fact(struct run *run, struct error *err, const char *key,
                             const char *format, ...) PRINTF_LIKE(4, 5);
/* NULL where the run lacks it. */
const char *run_fact(const struct run *run, const char *key);
/* UNKNOWN where the run lacks it, or where it is no whole number. */
int64_t run_fact_number(const struct run *run, const char *key);

void run_add_losses(struct run *run, int64_t dropped, int64_t untimed);

/* A warning that the run already has is not added again. */
MUST_CHECK bool run_warn(struct run *run, struct error *err, const char *format, ...)
    PRINTF_LIKE(3, 4);

static inline const char *run_string(const struct run *run, uint32_t id)
{
    return interner_key(&run->strings, id);
}

static inline const struct work *run_work(const struct run *run, uint32_t id)
{
    return interner_key(&run->works, id);
}

static inline const struct stream *run_stream(const struct run *run, uint32_t id)
{
    return interner_key(&run->streams, id);
}

static inline const struct thread *run_thread(const struct run *run, uint32_t id)
{
    return interner_key(&run->threads, id);
}

static inline const struct frame *run_frame(const struct run *run, uint32_t id)
{
    return interner_key(&run->frames, id);
}

static inline const struct site *run_site(const struct run *run, uint32_t id)
{
    return interner_key(&run->sites, id);
}

static inline const char *run_api_name(const struct run *run, uint32_t api)
{
    return interner_key(&run->apis, api);
}

static inline enum api_kind run_api_kind(const struct run *run, uint32_t api)
{
    return run->api_kinds.items[api];
}

/* Repeats of one program. The set owns them. */
struct run_set {
    struct run **items;
    size_t count, capacity;
};

/* Makes a run that the set owns from the start. */
MUST_CHECK struct run *run_set_add(struct run_set *set, const char *name, const char *format,
                                   struct error *err);
void run_set_free(struct run_set *set);

#endif
