#include "tests/tracer/stand_in/records.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RECORDS = 100, NAME_SIZE = 128 };

/* From NVIDIA's headers, and not through the structs that the tracer reads with. */
static const struct {
    size_t start, correlation;
} offsets[KIND_LIMIT] = {
    [CUPTI_ACTIVITY_KIND_MEMCPY] = {16, 44},
    [CUPTI_ACTIVITY_KIND_MEMSET] = {16, 44},
    [CUPTI_ACTIVITY_KIND_DRIVER] = {8, 32},
    [CUPTI_ACTIVITY_KIND_RUNTIME] = {8, 32},
    [CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL] = {16, 92},
    [CUPTI_ACTIVITY_KIND_OVERHEAD] = {24, 0},
    [CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER] = {16, 0},
    [KIND_GRAPH_TRACE] = {8, 4},
    [KIND_JIT] = {16, 32},
};

static struct record records[MAX_RECORDS];
static char names[MAX_RECORDS][NAME_SIZE];
static size_t count;

void records_load(void)
{
    const char *path = getenv("STAND_IN_RECORDS");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        abort();
    for (char hex[513];
         count < MAX_RECORDS && fscanf(file, "%512s %127[^\n]", hex, names[count]) == 2; count++) {
        struct record *record = &records[count];
        for (const char *at = hex; at[0] && at[1]; at += 2)
            record->bytes[record->size++] =
                (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
        if (record->any.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            record->kernel.name = names[count];
        if (record->any.kind == CUPTI_ACTIVITY_KIND_DEVICE) {
            record->device.name = names[count];
            memset(&record->device.uuid, 'b', sizeof record->device.uuid); /* as NVML's stand-in */
        }
    }
    fclose(file);
}

void records_free_names(void)
{
    for (size_t i = 0; i < count; i++)
        snprintf(names[i], NAME_SIZE, "freed");
}

const struct record *records_at(size_t index)
{
    return index < count ? &records[index] : NULL;
}

struct record records_first(int kind)
{
    /* Calls have had one layout throughout, and not every capture holds one. */
    if (kind == CUPTI_ACTIVITY_KIND_DRIVER || kind == CUPTI_ACTIVITY_KIND_RUNTIME)
        return (struct record){.call.kind = (CUpti_ActivityKind)kind,
                               .size = sizeof(CUpti_ActivityAPI)};
    if (kind == KIND_JIT)
        return (struct record){.any.kind = (CUpti_ActivityKind)kind, .size = 72};
    for (size_t i = 0; i < count; i++)
        if ((int)records[i].any.kind == kind)
            return records[i];
    abort();
}

uint64_t *record_times(struct record *record)
{
    size_t offset = offsets[record->any.kind].start;
    return offset ? (uint64_t *)(record->bytes + offset) : NULL;
}

void record_set_correlation(struct record *record, uint32_t correlation)
{
    memcpy(record->bytes + offsets[record->any.kind].correlation, &correlation, sizeof correlation);
}
