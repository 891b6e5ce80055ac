#include "tracer/deep/profiler_api.h"

#include <dlfcn.h>

#include "tracer/cupti/library.h"

bool pm_has_sampling(struct error *err)
{
    return dlsym(cupti.library, "cuptiPmSamplingEnable") ||
           FAIL(err, "they need the CUPTI of CUDA 12.6 or later");
}

bool pm_call(const char *function, struct pm_head *arguments, size_t size, struct error *err)
{
    CUptiResult (*call)(struct pm_head *) = dlsym(cupti.library, function);
    if (!call)
        return FAIL(err, "this CUPTI lacks %s", function);
    arguments->size = size;
    CUptiResult result = call(arguments);
    const char *name = NULL;
    switch ((int)result) {
    case CUPTI_SUCCESS:
        return true;
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return FAIL(err, "this user may not read them: run `sudo cudelta record`, and give a "
                         "container --cap-add SYS_ADMIN");
    case CUPTI_ERROR_HARDWARE_BUSY:
        return FAIL(err, "another program is reading them, such as DCGM or a profiler: pause it");
    case CUPTI_ERROR_NOT_SUPPORTED:
        return FAIL(err, "this GPU cannot sample them");
    default:
        if (cupti.GetResultString(result, &name) != CUPTI_SUCCESS || !name)
            name = "an unknown error";
        return FAIL(err, "%s gave %s (%d)", function, name, (int)result);
    }
}
