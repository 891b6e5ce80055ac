/*
 * Sentences for results. Formatting never returns NULL: after a failure it returns "" and `ok`
 * turns false, which the owner checks once when it has said everything.
 */
#ifndef CLI_VIEW_PROSE_H
#define CLI_VIEW_PROSE_H

#include "common/arena.h"
#include "common/array.h"

struct prose {
    struct arena *arena;
    struct error *err;
    bool ok;
};

typedef ARRAY(const char *) sentences;

const char *say(struct prose *prose, const char *format, ...) PRINTF_LIKE(2, 3);
bool sentences_hold(const sentences *list, const char *text);
/* Adds the sentence to the list, unless it is there already. */
void say_into(struct prose *prose, sentences *list, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
