/* libcupti, opened at run time and never closed. */
#ifndef TRACER_CUPTI_LIBRARY_H
#define TRACER_CUPTI_LIBRARY_H

#include <limits.h>

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include "common/error.h"

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(GetVersion)                                                                                  \
    X(GetResultString)                                                                             \
    X(GetCallbackName)                                                                             \
    X(Subscribe)                                                                                   \
    X(Unsubscribe)                                                                                 \
    X(EnableCallback)                                                                              \
    X(SetThreadIdType)                                                                             \
    X(ActivityRegisterCallbacks)                                                                   \
    X(ActivityEnable)                                                                              \
    X(ActivityDisable)                                                                             \
    X(ActivityFlushAll)                                                                            \
    X(ActivityGetNextRecord)                                                                       \
    X(ActivityGetNumDroppedRecords)                                                                \
    X(ActivityConfigureUnifiedMemoryCounter)

#define CUPTI_IS_TAKEN "another profiler is using CUPTI, which cudelta cannot share: run without it"

/* cupti.Subscribe is cuptiSubscribe, and so on. */
struct cupti {
#define DECLARE(name) __typeof__(cupti##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CUPTI_FUNCTIONS(DECLARE)
#undef DECLARE
    /* These are NULL where the library is too old for them. */
    CUptiResult (*ActivityRegisterTimestampCallback)(uint64_t (*now)(void));
    CUptiResult (*ActivityEnableRuntimeApi)(CUpti_CallbackId id, uint8_t enable);
    CUptiResult (*ActivityEnableDriverApi)(CUpti_CallbackId id, uint8_t enable);

    void *library;
    uint32_t version; /* a lower bound: several releases report an older one's number */
    int release;      /* of CUDA, as 11040 for 11.4 */
    char path[PATH_MAX];
};

extern struct cupti cupti;

/* Of a library that is loaded for this, but not started; 0 where it does not tell. */
int cupti_peek_release(const char *file);

/* Fills `cupti`. The file is a path, or a name for the dynamic loader to look up. */
MUST_CHECK bool cupti_load(const char *file, struct error *err);

/* Whether cuptiSubscribe has refused because of another client. */
bool cupti_is_taken(CUptiResult result);

/* False for a result other than success, after describing it and naming the fix. */
MUST_CHECK bool cupti_check(CUptiResult result, struct error *err);

#endif
