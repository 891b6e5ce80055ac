/*
 * Finds stalls, the stretches in which no GPU work finishes, and says when to dump one.
 *
 * Work is reported late and in no order. So the times at which it finished go into bins that are
 * narrower than a stall, and a bin is judged only once all its work has come. With a limit of 1 s,
 * work that ends at 4.0 and 6.0 s is a stall from 4.0 s, which is due when 7.0 s has been judged.
 */
#ifndef TRACER_OUTPUT_STALLS_H
#define TRACER_OUTPUT_STALLS_H

#include <stdbool.h>
#include <stdint.h>

enum { STALL_BINS = 2048, STALL_DUMPS_A_DAY = 20 };

/* Set the first two, and leave the rest zero. Times are steady. */
struct stalls {
    int64_t limit; /* the shortest stall */
    int64_t span;  /* how long a dump is */
    struct stall_bin {
        int64_t number, first, last;
    } bins[STALL_BINS];
    int64_t next_bin;   /* the first that has not been judged */
    int64_t progress;   /* the last time in those before it; 0 before any work */
    int64_t latest;     /* the start of the latest stall, which counts only once */
    int64_t start, end; /* of the stall that is not yet dumped; `end` is 0 while it lasts */
    int64_t dumps[STALL_DUMPS_A_DAY]; /* the times of the latest, in a circle */
    uint64_t dump_count;
};

void stalls_note_progress(struct stalls *stalls, int64_t time);

/* All work that finished by `known` has been noted. Gives the length of a stall that is due, or 0.
 */
int64_t stalls_judge(struct stalls *stalls, int64_t known);

/* Whether a stall would now have to go without a dump. */
bool stalls_are_over_quota(const struct stalls *stalls, int64_t now);

#endif
