#include "tracer/machine/fact_book.h"

#include <inttypes.h>

#include "common/text.h"
#include "tracer/machine/files.h"

#define SEPARATOR ", "

static struct fact_entry *find_entry(struct fact_book *book, const char *key)
{
    struct error ignored;
    uint32_t id;
    if (!ARRAY_RESERVE(&book->entries, 1, &ignored) ||
        !interner_add(&book->keys, key, strlen(key), &id, &ignored))
        return NULL;
    if (id == book->entries.count)
        book->entries.items[book->entries.count++] = (struct fact_entry){0};
    return &book->entries.items[id];
}

static bool list_holds(const char *list, const char *value)
{
    size_t length = strlen(value);
    for (const char *at = list; (at = strstr(at, value)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == '\0' || at[length] == ','))
            return true;
    return false;
}

void fact_book_add(struct fact_book *book, const char *key, const char *value)
{
    struct fact_entry *entry = value[0] ? find_entry(book, key) : NULL;
    if (!entry || (entry->pending && list_holds(entry->pending, value)))
        return;
    char *joined;
    if (asprintf(&joined, "%s%s%s", entry->pending ? entry->pending : "",
                 entry->pending ? SEPARATOR : "", value) < 0)
        return;
    free(entry->pending);
    entry->pending = joined;
}

void fact_book_add_number(struct fact_book *book, const char *key, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    if (value != UNKNOWN)
        fact_book_add(book, key, text);
}

void fact_book_excuse(struct fact_book *book, const char *key, const char *reason)
{
    char whole[LINE_SIZE];
    snprintf(whole, sizeof whole, FACT_PREFIX_NOT_CHECKED "%s", key);
    fact_book_add(book, whole, reason);
}

void fact_book_add_or_excuse(struct fact_book *book, const char *key, const char *value,
                             const char *reason)
{
    if (value[0])
        fact_book_add(book, key, value);
    else
        fact_book_excuse(book, key, reason);
}

void fact_book_flush(struct fact_book *book, machine_fact_sink *sink, void *context)
{
    for (uint32_t id = 0; id < book->entries.count; id++) {
        struct fact_entry *entry = &book->entries.items[id];
        if (!entry->pending)
            continue;
        if (!entry->sent || !text_equals(entry->sent, entry->pending))
            sink(context, interner_key(&book->keys, id), entry->pending);
        free(entry->sent);
        *entry = (struct fact_entry){.sent = entry->pending};
    }
}

void fact_book_restate(struct fact_book *book, machine_fact_sink *sink, void *context)
{
    for (uint32_t id = 0; id < book->entries.count; id++) {
        struct fact_entry *entry = &book->entries.items[id];
        char *sent = entry->sent;
        entry->sent = NULL;
        if (entry->pending)
            free(sent);
        else
            entry->pending = sent;
    }
    fact_book_flush(book, sink, context);
}

void fact_book_free(struct fact_book *book)
{
    for (size_t i = 0; i < book->entries.count; i++) {
        free(book->entries.items[i].pending);
        free(book->entries.items[i].sent);
    }
    ARRAY_FREE(&book->entries);
    interner_free(&book->keys);
}
