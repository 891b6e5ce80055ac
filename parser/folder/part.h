/* One file's run, and how it stands to the others of its folder. */
#ifndef PARSER_FOLDER_PART_H
#define PARSER_FOLDER_PART_H

#include "parser/model/run.h"

/* What a file can tell of a run. Two files that both hold one of these are never added up. */
enum content {
    CONTENT_KERNELS,
    CONTENT_COPIES,
    CONTENT_LAYERS,
    CONTENT_BENCHMARK,
    CONTENT_CALLS,
    CONTENT_RANGES,
    CONTENT_SIZES,
    CONTENT_COUNT,
};

#define CONTENT_BIT(content) (1U << (content))

enum role {
    ROLE_LEADER,     /* the fullest account of a run; the others are merged into it */
    ROLE_PROCESS,    /* another process of the leader's run */
    ROLE_SUPPLEMENT, /* another account of it, which gives only what the leader lacks */
    ROLE_COUNTERS,   /* of some of its kernels, measured in another run; they go to every run */
    ROLE_MACHINE,    /* facts and samples, which go to every run */
};

struct part {
    struct run *run;
    const char *file; /* without its folder */
    size_t position;  /* in the order read */
    bool is_picked;   /* --run chose it from among the runs in its file */
    bool has_guessed_rank;
    unsigned contents;
    bool has_cut_names;
    /* Of each content up to the benchmark, whose time is a query's mean. */
    struct amount {
        double count, time;
    } amounts[CONTENT_BENCHMARK + 1];
    int64_t first, last; /* the GPU work on the wall clock, or UNKNOWN */
    enum role role;
    struct part *leader; /* itself for a leader; NULL for what goes to every run */
};

/* Fills in what follows from the run and the file's name. */
void part_describe(struct part *part);
/* Puts the fullest accounts first, and gives each part its role and leader. */
void parts_arrange(struct part *parts, size_t count);
/* Whether its file says which rank of a job it is. */
bool part_is_ranked(const struct part *part);
/* Whether two leaders look like runs of one program, recorded in one way. */
bool part_repeats(const struct part *a, const struct part *b);

#endif
