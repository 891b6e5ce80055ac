/* Switching CUPTI on and off. One thread at a time may call these. */
#ifndef TRACER_CUPTI_CAPTURE_H
#define TRACER_CUPTI_CAPTURE_H

#include "tracer/cupti/library.h"

struct capture_options {
    const char *library; /* NULL to search for one */
    int driver_version;  /* 13000 for CUDA 13.0 */
    bool is_jetson, whole_graphs;
    CUpti_BuffersCallbackRequestFunc request;
    CUpti_BuffersCallbackCompleteFunc complete;
};

/* Opens a libcupti that works with the driver, becomes its client and sets the event clock. */
MUST_CHECK bool capture_attach(const struct capture_options *options, struct error *err);

/* Enables the records and the callbacks. */
MUST_CHECK bool capture_begin(struct error *err);

/* The name of the enum call_timing in use. */
const char *capture_mode(void);
bool capture_has_whole_graphs(void);

/* What CUPTI's timestamps are ahead of the event clock. */
int64_t capture_clock_offset(void);

/* Has finished buffers handed back. Forced, it takes all, and work still running is lost. */
void capture_flush(bool forced);

/* Stops new records, and leaves CUPTI free for another client once the buffers are flushed. */
void capture_detach(void);

#endif
