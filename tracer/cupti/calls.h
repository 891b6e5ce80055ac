/* The API calls that are traced: those that launch, copy, wait, allocate or load. */
#ifndef TRACER_CUPTI_CALLS_H
#define TRACER_CUPTI_CALLS_H

#include "common/api_kind.h"
#include "tracer/cupti/allocations.h"
#include "tracer/cupti/library.h"

/* Who times the calls. */
enum call_timing {
    /* CUPTI, which from CUDA 12.5 can be told which ones. */
    TIMING_ACTIVITY,
    /* The tracer, since an older CUPTI times all calls or none, and so does one that comes late. */
    TIMING_CALLBACKS,
    /*
     * The tracer for the runtime, and CUPTI for all of the driver. A CUDA 12 driver lets programs
     * launch through handles that crash an older CUPTI as it prepares the launch's callback.
     */
    TIMING_MIXED,
};

enum code_load { LOADS_NO_CODE, LOADS_MODULE, LOADS_LIBRARY_DATA, LOADS_LIBRARY_FILE };

struct call {
    const char *name; /* NULL for a call that is not traced */
    const struct allocator *allocator;
    enum api_kind kind;
    enum code_load loads; /* of driver calls only */
    bool launches_kernel;
    bool ends_context;
    bool is_gated; /* see gate.h */
    bool is_timed_by_callback;
    bool forbids_callback;
};

/* Asks the loaded CUPTI for the names of the calls. */
enum call_timing calls_choose(int driver_version, bool is_late);

/* NULL for a call that is not traced. */
const struct call *calls_find(CUpti_CallbackDomain domain, CUpti_CallbackId id);

/* Calls `visit` for each traced call. */
void calls_each(void (*visit)(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const struct call *call));

/* At the call's exit. */
bool call_succeeded(const CUpti_CallbackData *data);

#endif
