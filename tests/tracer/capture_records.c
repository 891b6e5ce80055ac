/*
 * Makes the files in records/, which the stand-in CUPTI replays. On a machine with a GPU:
 *
 *     CUDA_INJECTION64_PATH=libcapture_records.so ./every_record 2> records/13.0.txt
 *
 * A line is a record's bytes in hexadecimal, then the name that it points to or stands for.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/recording.h"
#include "tracer/cupti/calls.h"
#include "tracer/cupti/capture.h"

enum { BUFFER_SIZE = 1 << 20, DRIVER_VERSION = 13000 };

static void request(uint8_t **bytes, size_t *size, size_t *max_records)
{
    *bytes = calloc(1, BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *max_records = 0;
}

/* It also blanks the pointer to the name, and what would identify the GPU. */
static const char *take_name(CUpti_Activity *record)
{
    const char *name = "-";
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        name = ((CUpti_ActivityKernel4 *)record)->name;
        ((CUpti_ActivityKernel4 *)record)->name = NULL;
    } else if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE) {
        CUpti_ActivityDevice2 *device = (CUpti_ActivityDevice2 *)record;
        name = device->name;
        device->name = NULL;
        memset(&device->uuid, 0, sizeof device->uuid);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
        cupti.GetCallbackName(CUPTI_CB_DOMAIN_RUNTIME_API, ((CUpti_ActivityAPI *)record)->cbid,
                              &name);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
        cupti.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, ((CUpti_ActivityAPI *)record)->cbid,
                              &name);
    }
    return name;
}

static void complete(CUcontext context, uint32_t stream, uint8_t *bytes, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size;
    CUpti_Activity *record = NULL;
    for (bool has_record = cupti.ActivityGetNextRecord(bytes, used, &record) == 0; has_record;) {
        CUpti_Activity *current = record;
        has_record = cupti.ActivityGetNextRecord(bytes, used, &record) == 0;
        const char *name = take_name(current);
        for (uint8_t *at = (uint8_t *)current; at < (has_record ? (uint8_t *)record : bytes + used);
             at++)
            fprintf(stderr, "%02x", *at);
        fprintf(stderr, " %s\n", name);
    }
    free(bytes);
}

static void flush(void)
{
    capture_flush(true);
}

__attribute__((visibility("default"))) int InitializeInjection(void)
{
    struct capture_options options = {.library = getenv(VARIABLE_CUPTI),
                                      .driver_version = DRIVER_VERSION,
                                      .whole_graphs = getenv(VARIABLE_GRAPHS),
                                      .request = request,
                                      .complete = complete};
    struct error err;
    if (!capture_attach(&options, &err) || !capture_begin(&err))
        fprintf(stderr, "%s\n", err.message);
    return atexit(flush) == 0;
}
