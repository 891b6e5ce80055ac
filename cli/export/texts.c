#include "cli/export/texts.h"

#include <string.h>

#include "common/utf8.h"

static const char replacement[] = "\xef\xbf\xbd";

/* For the caller to free. */
static char *valid_copy(const char *text, struct error *err)
{
    char *copy = array_new(strlen(text) + 1, strlen(replacement), err);
    for (char *out = copy; copy && *text;) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        out =
            character == INVALID_CHARACTER ? stpcpy(out, replacement) : mempcpy(out, text, length);
        text += length;
    }
    return copy;
}

static bool add_text(struct texts *texts, const char *text, uint32_t id, struct error *err)
{
    char *valid = valid_copy(text, err);
    char *out = valid ? arena_new(&texts->arena, strlen(valid) + 4, 1, err) : NULL;
    bool ok = out && ARRAY_PUSH(&texts->converted, err,
                                (struct converted){id, texts->convert(valid, out), out});
    free(valid);
    return ok;
}

const struct converted *texts_get(struct texts *texts, const char *text, struct error *err)
{
    uint32_t id;
    if (!interner_add(&texts->addresses, &text, sizeof text, &id, err) ||
        (id == texts->converted.count && !add_text(texts, text, id, err)))
        return NULL;
    return &texts->converted.items[id];
}

void texts_free(struct texts *texts)
{
    interner_free(&texts->addresses);
    ARRAY_FREE(&texts->converted);
    arena_free(&texts->arena);
}
