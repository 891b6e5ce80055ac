/* Gathers facts, and passes on only those that are new or have changed. All zeroes is empty. */
#ifndef TRACER_MACHINE_FACT_BOOK_H
#define TRACER_MACHINE_FACT_BOOK_H

#include "common/facts.h"
#include "common/interner.h"
#include "tracer/machine/machine.h"

struct fact_entry {
    char *pending;
    char *sent;
};

struct fact_book {
    struct interner keys;
    ARRAY(struct fact_entry) entries; /* for each of those */
};

/*
 * Passes over "", and loses the fact if memory is short. Different values that one key gets before
 * a flush are joined with commas, as when two copies of a library are mapped.
 */
void fact_book_add(struct fact_book *book, const char *key, const char *value);
/* Passes over UNKNOWN. */
void fact_book_add_number(struct fact_book *book, const char *key, int64_t value);
/* Says why `key` could not be read. */
void fact_book_excuse(struct fact_book *book, const char *key, const char *reason);
void fact_book_add_or_excuse(struct fact_book *book, const char *key, const char *value,
                             const char *reason);

void fact_book_flush(struct fact_book *book, machine_fact_sink *sink, void *context);
/* Passes on every fact, new or not. */
void fact_book_restate(struct fact_book *book, machine_fact_sink *sink, void *context);
void fact_book_free(struct fact_book *book);

#endif
