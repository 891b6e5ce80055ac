/* PyTorch's printed table: torch_table.c collects its rows, and torch_work.c sorts them out. */
#ifndef PARSER_FORMATS_TEXT_TORCH_TABLE_H
#define PARSER_FORMATS_TEXT_TORCH_TABLE_H

#include "parser/model/run.h"

#define TORCH_EXPORT_ADVICE "save the profile with prof.export_chrome_trace(\"trace.json\")"

struct torch_row {
    uint32_t name; /* a string */
    bool name_is_cut;
    bool is_host;
    int64_t count;
    int64_t host_total, host_self;
    int64_t gpu; /* its own time; in the old layout, with that of the operators it calls */
};

struct torch_table {
    ARRAY(struct torch_row) rows;
    bool is_old;   /* PyTorch 1.1 to 1.6, which print no "Self CUDA" */
    double footer; /* "CUDA time total"; 0 where that line is missing */
    /* The largest percentage of the GPU time that a row gives, and that row's time. */
    double top_share, top_gpu;
};

/* Fills in the run's work, its operators and the time that the rows leave out. */
MUST_CHECK bool torch_find_work(const struct torch_table *table, struct run *run,
                                struct error *err);

#endif
