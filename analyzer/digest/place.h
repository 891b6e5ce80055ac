/* Where in the user's program some cost came from. */
#ifndef ANALYZER_DIGEST_PLACE_H
#define ANALYZER_DIGEST_PLACE_H

#include <stdint.h>

#include "common/arena.h"

/* The user's own frame behind a CUDA call. `file` is NULL where none was recorded. */
struct call_site {
    const char *file; /* the source file, or for native code the library */
    const char *function;
    uint32_t line; /* 0 for native code */
};

struct place {
    struct call_site site;
    struct call_site since; /* for host time: the call before it, where `site` is the call after */
    const char *range;      /* the enclosing operator or NVTX range; or NULL */
    struct call_site library; /* the frame below `site` that explains the cost, if there is one */
};

enum { MOST_PLACES = 3 };

struct blamed_place {
    struct place place;
    double share; /* of the cost that has a known place, since sites are sampled */
};

struct blamed_places {
    struct blamed_place items[MOST_PLACES]; /* the costliest first */
    size_t count;
};

bool call_sites_equal(const struct call_site *a, const struct call_site *b);
/* Replaces each of its strings by a copy in the arena. */
MUST_CHECK bool place_copy_strings(struct place *place, struct arena *arena, struct error *err);

#endif
