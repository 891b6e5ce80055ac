#include "tracer/output/description.h"

#include <stdio.h>
#include <string.h>

#include "tracer/machine/fact_book.h"

enum { MAX_DEVICES = 64, MAX_WARNINGS = 100 };

static struct fact_book facts;
static struct interner warnings;
static struct {
    struct device_event event;
    char name[128];
} devices[MAX_DEVICES];

static void add_fact(void *encoder, const char *key, const char *value)
{
    trace_add_fact(encoder, key, value);
}

void description_add_fact(struct trace_encoder *encoder, const char *key, const char *value)
{
    fact_book_add(&facts, key, value);
    fact_book_flush(&facts, add_fact, encoder);
}

void description_add_warning(struct trace_encoder *encoder, const char *text)
{
    struct error ignored;
    uint32_t id;
    trace_add_warning(encoder, text);
    if (interner_count(&warnings) < MAX_WARNINGS &&
        !interner_add(&warnings, text, strlen(text), &id, &ignored))
        trace_add_losses(encoder, 1, 0);
}

void description_add_device(struct trace_encoder *encoder, const struct device_event *device)
{
    uint32_t number = device->properties.number;
    trace_add_device(encoder, &device->properties);
    if (number >= MAX_DEVICES || !device->properties.name)
        return;
    snprintf(devices[number].name, sizeof devices[number].name, "%s", device->properties.name);
    devices[number].event = *device;
    devices[number].event.properties.name = devices[number].name;
}

const struct device_event *description_device(uint32_t number)
{
    return number < MAX_DEVICES && devices[number].name[0] ? &devices[number].event : NULL;
}

void description_restate(struct trace_encoder *encoder)
{
    fact_book_restate(&facts, add_fact, encoder);
    for (uint32_t id = 0; id < interner_count(&warnings); id++)
        trace_add_warning(encoder, interner_key(&warnings, id));
    for (uint32_t number = 0; number < MAX_DEVICES; number++)
        if (description_device(number))
            trace_add_device(encoder, &devices[number].event.properties);
}
