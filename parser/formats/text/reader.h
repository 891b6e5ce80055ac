/*
 * What the text formats share. One file can hold the output of several tools, and of several runs
 * of each, so every format sees every line and says which part of a run it has come to.
 * To add a format, write its file and give it a row in text.c.
 */
#ifndef PARSER_FORMATS_TEXT_READER_H
#define PARSER_FORMATS_TEXT_READER_H

#include "parser/formats/text/counters/launches.h"
#include "parser/formats/text/narrow.h"
#include "parser/formats/text/torch_table.h"
#include "parser/load.h"

/* A run has each part once, so a part that comes again begins the next run. */
enum part {
    PART_KERNELS = 1 << 0,
    PART_GRIDS = 1 << 1, /* kernels again, by launch shape */
    PART_COPIES = 1 << 2,
    PART_SIZES = 1 << 3,
    PART_COMBINED = 1 << 4, /* kernels and copies in one table */
    PART_APIS = 1 << 5,
    PART_RANGES = 1 << 6,
    PART_GPU_TRACE = 1 << 7,
    PART_API_TRACE = 1 << 8,
    PART_NSYS = 1 << 9, /* with any of the above */
    PART_NVPROF = 1 << 10,
    PART_TORCH = 1 << 11,
    PART_TRTEXEC_OPTIONS = 1 << 12,
    PART_TRTEXEC_TIMING = 1 << 13,
    PART_TRTEXEC_SUMMARY = 1 << 14,
    PART_TRTEXEC_LAYERS = 1 << 15,
    PART_TRTEXEC_BANNER = 1 << 16,
    PART_SOC = 1 << 17,
    PART_GPU_CLOCK = 1 << 18,
    PART_CPU_CLOCKS = 1 << 19,
    PART_EMC_CLOCK = 1 << 20,
    PART_NCU = 1 << 21,
    /* The output of two of these is of two runs. */
    PARTS_OF_PROFILERS = PART_NSYS | PART_NVPROF | PART_TORCH | PART_NCU,
};

/* Tables that describe the same work in different ways wait here until gpu_tables_finish. */
struct gpu_tables {
    summary_rows kernels, grids, copies, combined, combined_apis, layers;
    struct interner devices;     /* their cells; an ID is an index into the run's devices */
    ARRAY(int64_t) stream_ends;  /* by stream ID */
    size_t misplaced_ops;        /* that start before the one ahead of them in the stream ends */
    int64_t coarsest_start_step; /* what the last printed digit of a start is worth */
    int64_t latest_start;
    struct interner range_names; /* their string IDs */
    uint32_t earlier_ranges;     /* how many of those came before the open table */
    unsigned latest_part;
    uint32_t latest_pid;
    bool has_many_pids;
    bool has_cut_names;
    bool has_cut_starts;
};

struct nvprof_state {
    size_t announced, reported; /* processes */
    unsigned tables;            /* read for the present process or device */
    unsigned section, block;    /* of the output, and of the table */
};

struct trtexec_state {
    struct timing *block;               /* TensorRT 7 gives a figure a line, under a heading */
    unsigned seen;                      /* bits for the lines of the summary */
    double averages[QUERY_PHASE_COUNT]; /* sums over the "Average on" lines */
    size_t average_counts[QUERY_PHASE_COUNT];
    int64_t iterations;
    bool loads_engine;
    char precision[64];
};

struct smi_gpu {
    uint32_t name;
    int64_t load; /* over all its samples */
};

struct smi_state {
    struct interner identities; /* an ID is an index into gpus */
    ARRAY(struct smi_gpu) gpus;
    ARRAY(struct sample) samples; /* whose process is their GPU */
};

/* A run that is still being read. */
struct draft {
    struct run *run;
    unsigned parts;
    char format[128]; /* empty until a format knows a line */
    bool has_timings;
    bool has_context;       /* the state of a board, or sizes that go with another file */
    bool has_failed;        /* which matters only if this is the run to load */
    struct error error;     /* why */
    size_t cut_header_line; /* of a table that has lost its names; or 0 */
    struct gpu_tables gpu;
    struct nvprof_state nvprof;
    struct trtexec_state trtexec;
    struct torch_table torch;
    struct launches launches;
    struct smi_state smi;
};

struct reader {
    struct draft draft;
    const struct load_options *options;
    struct chooser *chooser; /* which run to keep; private to text.c */
    const struct line *line;

    struct table table;
    const struct text_format *table_format; /* NULL where no table is open */
    size_t table_line;
    size_t table_rows; /* before this one */
    struct share_check {
        double sum, implied; /* the rows' time, and the least that their percentages call for */
    } shares;
    struct narrow_rows narrow;
    char title[128];           /* of the table to come, or of the open one */
    unsigned table_kind;       /* for the format's own use */
    bool table_is_interrupted; /* by other text since the latest row */
    bool row_is_work;          /* a format sets it for rows whose percentages add up to 100 */
    bool line_is_known;

    /* Tables that are no `struct table`. */
    struct fields fields;
    struct counter_table counter_table;
    struct smi_table {
        char delimiter; /* 0 where none is open */
        bool starts_with_time;
        ARRAY(const struct smi_column *) columns; /* NULL for one that is not used */
    } smi_table;
};

/* Any member can be NULL. */
struct text_format {
    /* Sees every line that is no header or row, and calls reader_begin on those that are its own.
     */
    bool (*read_line)(struct reader *reader, const char *line, struct error *err);
    /* May set the table's units. */
    bool (*takes_table)(struct reader *reader);
    bool (*read_row)(struct reader *reader, struct error *err);
    /* Called at the end of every run. */
    bool (*finish)(struct draft *draft, struct error *err);
    /* Sees first every line that is no row, and sets line_is_known to keep it from the rest. */
    bool (*claim_line)(struct reader *reader, const char *line, struct error *err);
};

extern const struct text_format counter_csv_format, counter_text_format, nvidia_smi_format,
    jetson_state_format, nsys_stats_format, nvprof_format, tegrastats_format, torch_table_format,
    trtexec_format, trtexec_settings_format;

/* For a warning that names a line: a damaged file could have millions, and a few say enough. */
#define WARN_OF_LINE(run, err, ...) ((run)->warnings.count >= 16 || run_warn(run, err, __VA_ARGS__))

/*
 * Starts the next run if this one has any of `conflicts`, and gives it `parts`. The line counts as
 * known, and the format's name joins the run's.
 */
MUST_CHECK bool reader_begin(struct reader *reader, const char *format_name, unsigned parts,
                             unsigned conflicts, struct error *err);
MUST_CHECK bool reader_next_run(struct reader *reader, struct error *err);

MUST_CHECK bool reader_open_table(struct reader *reader, const struct header *header,
                                  struct error *err);
MUST_CHECK bool reader_close_table(struct reader *reader, struct error *err);

/* For a last line that has no line break and cannot be read. */
MUST_CHECK bool reader_note_cut(struct reader *reader, struct error *err);

/* Whether the line is as wide as any, and several are. */
bool reader_line_may_be_cut(const struct reader *reader);

/* The next line that is not empty, or NULL. */
const char *reader_peek(const struct reader *reader);

/* Notes that the file is of a known kind but has no timings, and what would give some. */
void reader_lacks(struct reader *reader, const char *advice);
/* Likewise, but any other advice is better. */
void reader_may_lack(struct reader *reader, const char *advice);

#endif
