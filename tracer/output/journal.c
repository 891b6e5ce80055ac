#include "tracer/output/journal.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tracer/base/say.h"
#include "tracer/output/buffers.h"

enum { TEXT_LIMIT = 16 << 10 };

static _Atomic enum journal_state journal_state;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *current;

/* An entry is an event, then its text if it has any. */
static size_t entry_size(const struct event *event, size_t text_length)
{
    return sizeof *event + (event->text ? (text_length / 8 + 1) * 8 : 0);
}

static void walk(struct buffer *buffer, event_sink *sink, void *context)
{
    for (size_t at = 0; at < buffer->used;) {
        const struct event *event = (const struct event *)(buffer->bytes + at);
        sink(context, event);
        at += entry_size(event, event->text ? strlen(event->text) : 0);
    }
}

static void submit(struct buffer *buffer)
{
    if (!buffer)
        return;
    buffer->walk = walk;
    buffer->size = buffer->used;
    buffers_submit(buffer);
}

static void append(struct buffer *buffer, const struct event *event, size_t text_length)
{
    struct event *entry = (struct event *)(buffer->bytes + buffer->used);
    *entry = *event;
    if (event->text) {
        char *text = memcpy(entry + 1, event->text, text_length);
        text[text_length] = '\0';
        entry->text = text;
    }
    if (event->kind == EVENT_WARNING)
        entry->warning_lasts = journal_state != JOURNAL_OPEN;
    buffer->used += entry_size(event, text_length);
    buffer->is_vital |= event->kind >= EVENT_DEVICE;
}

void journal_set_state(enum journal_state state)
{
    journal_state = state;
}

void journal_add(const struct event *event)
{
    if (journal_state < (event->kind >= EVENT_DEVICE ? JOURNAL_WAITING : JOURNAL_OPEN))
        return;
    size_t text_length = event->text ? strnlen(event->text, TEXT_LIMIT) : 0;
    struct buffer *full = NULL;
    pthread_mutex_lock(&lock);
    if (!current || current->used + entry_size(event, text_length) > BUFFER_CAPACITY) {
        full = current;
        current = buffers_take();
    }
    if (current)
        append(current, event, text_length);
    pthread_mutex_unlock(&lock);
    submit(full);
}

void journal_add_fact(const char *key, const char *format, ...)
{
    char value[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(value, sizeof value, format, args);
    va_end(args);
    journal_add(&(struct event){.kind = EVENT_FACT, .fact_key = key, .text = value});
}

void journal_add_gap(int64_t start, int64_t end, const char *reason)
{
    journal_add(&(struct event){.kind = EVENT_GAP, .start = start, .end = end, .text = reason});
}

void journal_warn(const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    say("%s", text);
    journal_add(&(struct event){.kind = EVENT_WARNING, .text = text});
}

void journal_flush(void)
{
    pthread_mutex_lock(&lock);
    struct buffer *full = current;
    current = NULL;
    pthread_mutex_unlock(&lock);
    submit(full);
}
