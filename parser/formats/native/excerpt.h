/*
 * Reads a long trace for --from and --to. A chunk that is far from the wanted stretch is skimmed:
 * its ops, calls and sites are passed over undecoded, and its small tables are read as ever.
 *
 * The stretch counts from the run's first event, which is known only at the end. So the reader goes
 * by the earliest that it has met, and reads the trace again if that proves to be far off.
 */
#ifndef PARSER_FORMATS_NATIVE_EXCERPT_H
#define PARSER_FORMATS_NATIVE_EXCERPT_H

#include "parser/formats/native/image.h"

/* One for each run. Times are placed. */
struct excerpt {
    int64_t from, to;          /* as in struct load_options */
    int64_t first_event;       /* so far; TIME_LIMIT before there is one */
    int64_t skimmed_by;        /* what that was at the first skimmed chunk; UNKNOWN before then */
    size_t ops, calls, ranges; /* how many of the run's have been looked at */
};

struct excerpt excerpt_start(int64_t from, int64_t to);
/* Whether the image's next chunk may be skimmed. It is then taken to be. */
bool excerpt_skims(struct excerpt *excerpt, struct image *image, const struct trace_header *header);
/* Takes note of what a chunk, or image_finish, has just added to the run. */
void excerpt_follow(struct excerpt *excerpt, struct image *image);
/* Whether the run has all that it needs. Either way, this readies the excerpt for a second reading.
 */
bool excerpt_suffices(struct excerpt *excerpt, const struct run *run);
/* Removes the ops whose launches were in skimmed chunks, lest they seem launched as they began. */
MUST_CHECK bool excerpt_drop_early_launches(const struct excerpt *excerpt, struct run *run,
                                            const struct image *images, size_t image_count,
                                            struct error *err);

#endif
