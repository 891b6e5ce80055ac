#include "common/api_kind.h"

#include "common/array.h"
#include "common/text.h"

/* Prefixes of the name after "cuda", "cu" or "hip". The first that matches decides. */
static const struct {
    const char *prefix;
    enum api_kind kind;
} rules[] = {
    {"Launch", API_LAUNCH},
    {"ExtLaunch", API_LAUNCH},
    {"ModuleLaunch", API_LAUNCH},
    {"ExtModuleLaunch", API_LAUNCH},
    {"GraphLaunch", API_LAUNCH},
    {"Memset", API_LAUNCH},
    {"Memcpy", API_COPY},
    {"MemPrefetch", API_COPY},
    {"MemDiscardAndPrefetch", API_COPY},
    {"MemBatchDecompress", API_COPY},
    {"DeviceSynchronize", API_SYNC},
    {"ThreadSynchronize", API_SYNC},
    {"CtxSynchronize", API_SYNC},
    {"StreamSynchronize", API_SYNC},
    {"EventSynchronize", API_SYNC},
    {"ExecutionCtxSynchronize", API_SYNC},
    {"EGLStreamConsumerAcquireFrame", API_SYNC},
    {"EGLStreamProducerReturnFrame", API_SYNC},
    {"Malloc", API_ALLOC},
    {"Free", API_ALLOC},
    {"HostAlloc", API_ALLOC},
    {"HostMalloc", API_ALLOC},
    {"HostFree", API_ALLOC},
    {"HostRegister", API_ALLOC},
    {"HostUnregister", API_ALLOC},
    {"MemAlloc", API_ALLOC},
    {"MemFree", API_ALLOC},
    {"MemHostAlloc", API_ALLOC},
    {"MemHostRegister", API_ALLOC},
    {"MemHostUnregister", API_ALLOC},
    {"MemCreate", API_ALLOC},
    {"MemRelease", API_ALLOC},
    {"MemMap", API_ALLOC},
    {"MemUnmap", API_ALLOC},
    {"MemSetAccess", API_ALLOC},
    {"ArrayCreate", API_ALLOC},
    {"Array3DCreate", API_ALLOC},
    {"ArrayDestroy", API_ALLOC},
    {"MemPoolTrimTo", API_ALLOC},
    {"StreamAttachMem", API_ALLOC},
    {"ImportExternalMemory", API_ALLOC},
    {"GraphicsResource", API_OTHER},
    {"GraphicsSubResource", API_OTHER},
    {"Graphics", API_ALLOC},
    {"EGLStream", API_ALLOC},
    {"ModuleLoad", API_LOAD},
    {"ModuleUnload", API_LOAD},
    {"LibraryLoad", API_LOAD},
    {"LibraryUnload", API_LOAD},
    {"LinkAdd", API_LOAD},
    {"LinkComplete", API_LOAD},
    {"GraphInstantiate", API_LOAD},
    {"GraphExecUpdate", API_LOAD},
    {"GraphUpload", API_LOAD},
    {"FuncLoad", API_LOAD},
    {"CtxCreate", API_LOAD},
    {"CtxDestroy", API_LOAD},
    {"DevicePrimaryCtxRetain", API_LOAD},
    {"DevicePrimaryCtxRelease", API_LOAD},
    {"DevicePrimaryCtxReset", API_LOAD},
    {"DeviceReset", API_LOAD},
    {"ThreadExit", API_LOAD},
    {"Init", API_LOAD},
};

/*
 * With eager loading, a library's first call loads all its modules, which takes seconds on a
 * Jetson. These are the quick calls that libraries begin with and that loops seldom repeat.
 */
static const char *const first_calls[] = {
    "MemGetInfo",          "StreamCreate",   "StreamDestroy",        "DeviceGetStreamPriorityRange",
    "GetDeviceProperties", "DeviceSetLimit", "GetSymbolAddress",     "BindTexture",
    "SetDeviceFlags",      "DeviceGetLimit", "DeviceSetCacheConfig",
};

/* What follows "cuda", "cu" or "hip"; "" for another name. */
static const char *without_family(const char *name)
{
    static const char *const families[] = {"cuda", "cu", "hip", "__cuda"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_starts_with(name, families[i]))
            return name + strlen(families[i]);
    return "";
}

enum api_kind api_kind_of(const char *name)
{
    name = without_family(name);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (text_starts_with(name, rules[i].prefix))
            return rules[i].kind;
    return API_OTHER;
}

bool api_is_traced(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(first_calls); i++)
        if (text_starts_with(without_family(name), first_calls[i]))
            return true;
    return api_kind_of(name) != API_OTHER;
}
