#include "tracer/cupti/calls.h"

#include "common/array.h"
#include "common/text.h"

/* CUDA 13 has about 800 driver calls and 500 runtime calls. */
enum { MAX_ID = 2048 };

static const CUpti_CallbackDomain domains[] = {CUPTI_CB_DOMAIN_DRIVER_API,
                                               CUPTI_CB_DOMAIN_RUNTIME_API};
static struct call calls[COUNT_OF(domains)][MAX_ID];
static CUpti_CallbackId id_limit;

static enum call_timing choose_timing(int driver_version, bool is_late)
{
    enum { KERNEL_HANDLES = 12000 };
    if (!is_late && cupti.ActivityEnableRuntimeApi && cupti.ActivityEnableDriverApi)
        return TIMING_ACTIVITY;
    return cupti.release < KERNEL_HANDLES && driver_version >= KERNEL_HANDLES ? TIMING_MIXED
                                                                              : TIMING_CALLBACKS;
}

static bool ends_context(const char *name)
{
    static const char *const parts[] = {"DeviceReset", "ThreadExit", "CtxDestroy",
                                        "PrimaryCtxReset", "PrimaryCtxRelease"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (text_contains(name, parts[i]))
            return true;
    return false;
}

static enum code_load load_of(const char *name)
{
    return text_starts_with(name, "cuModuleLoad")    ? LOADS_MODULE
           : strcmp(name, "cuLibraryLoadData") == 0  ? LOADS_LIBRARY_DATA
           : text_starts_with(name, "cuLibraryLoad") ? LOADS_LIBRARY_FILE
                                                     : LOADS_NO_CODE;
}

static struct call describe(const char *name, CUpti_CallbackDomain domain, enum call_timing timing)
{
    enum api_kind kind = api_kind_of(name);
    bool launches_kernel = kind == API_LAUNCH && text_contains(name, "Kernel");
    bool is_left_to_cupti = timing == TIMING_MIXED && domain == CUPTI_CB_DOMAIN_DRIVER_API;
    return (struct call){
        .name = name,
        .kind = kind,
        .loads = load_of(name),
        .allocator = allocator_find(name),
        .launches_kernel = launches_kernel,
        .ends_context = ends_context(name),
        .is_gated = domain == CUPTI_CB_DOMAIN_DRIVER_API && text_starts_with(name, "cuGraph") &&
                    (kind == API_LAUNCH || kind == API_LOAD),
        .is_timed_by_callback = timing != TIMING_ACTIVITY && !is_left_to_cupti,
        .forbids_callback = is_left_to_cupti && launches_kernel,
    };
}

enum call_timing calls_choose(int driver_version, bool is_late)
{
    enum call_timing timing = choose_timing(driver_version, is_late);
    for (size_t domain = 0; domain < COUNT_OF(domains); domain++) {
        for (CUpti_CallbackId id = 1; id < MAX_ID; id++) {
            const char *name = NULL;
            if (cupti.GetCallbackName(domains[domain], id, &name) != CUPTI_SUCCESS || !name ||
                !api_is_traced(name))
                continue;
            calls[domain][id] = describe(name, domains[domain], timing);
            id_limit = id >= id_limit ? id + 1 : id_limit;
        }
    }
    return timing;
}

const struct call *calls_find(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        if (domain == domains[i] && id < id_limit && calls[i][id].name)
            return &calls[i][id];
    return NULL;
}

void calls_each(void (*visit)(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const struct call *call))
{
    for (size_t domain = 0; domain < COUNT_OF(domains); domain++)
        for (CUpti_CallbackId id = 1; id < id_limit; id++)
            if (calls[domain][id].name)
                visit(domains[domain], id, &calls[domain][id]);
}

bool call_succeeded(const CUpti_CallbackData *data)
{
    const int *result = data->functionReturnValue;
    return result && *result == 0;
}
