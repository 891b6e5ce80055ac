#include "tracer/cupti/modules.h"

#include <stdatomic.h>

#include "tracer/code/code.h"

/* Those of cuLibraryLoadData begin so. */
struct library_arguments {
    void *library;
    const void *image;
};

static atomic_uint loading_threads;
static atomic_bool has_read, has_missed;
static _Thread_local bool is_loading, was_shown;

bool modules_should_show(void)
{
    return code_is_wanted() && (!has_read || has_missed || loading_threads > 0);
}

/* With eager loading, CUPTI has shown the module by now. */
static void read_library(const struct call *call, const struct library_arguments *arguments)
{
    if (was_shown || has_missed)
        return;
    if (call->loads == LOADS_LIBRARY_DATA && code_on_library(arguments->image))
        has_read = true;
    else
        has_missed = true;
}

void modules_on_call(const struct call *call, const CUpti_CallbackData *data)
{
    if (!code_is_wanted())
        return;
    bool enters = data->callbackSite == CUPTI_API_ENTER;
    if (!enters && call->loads != LOADS_MODULE && call_succeeded(data))
        read_library(call, data->functionParams);
    /* A window may open or close between the two ends. */
    if (enters != is_loading)
        enters ? loading_threads++ : loading_threads--;
    is_loading = enters;
    was_shown = false;
}

void modules_on_shown(const CUpti_ResourceData *data)
{
    const CUpti_ModuleResourceData *module = data->resourceDescriptor;
    if (!module || !module->pCubin)
        return;
    was_shown = is_loading;
    code_on_module(module->pCubin, module->cubinSize);
}
