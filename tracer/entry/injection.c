/* The functions that the CUDA driver and NVTX call when they start. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/recording.h"
#include "common/text.h"
#include "tracer/base/loaded.h"
#include "tracer/base/say.h"
#include "tracer/entry/entry.h"
#include "tracer/nvtx/handlers.h"
#include "tracer/session/session.h"

static atomic_bool has_run;

EXPORTED int InitializeInjection(void)
{
    int saved_errno = errno;
    /* Programs that restore a signal's default action remove our handler, so it is put back. */
    if (!atomic_exchange(&has_run, true) &&
        session_start((struct session_hooks){signals_catch, exits_come_first})) {
        exits_watch();
        signals_catch();
    }
    errno = saved_errno;
    return 1; /* anything else would be the program's failure, and not only ours */
}

EXPORTED int InitializeInjectionNvtx2(nvtx_get_table *get_table)
{
    return nvtx_install_handlers(get_table);
}

/* A driver that was started, and never called the function above, has left the run untraced. */
__attribute__((destructor)) static void notice_missing_injection(void)
{
    enum { SUCCESS = 0, DEINITIALIZED = 4 };
    const char *hook = getenv(VARIABLE_CUDA_INJECTION);
    if (has_run || !hook || !text_equals(text_base_name(hook), TRACER_FILE_NAME))
        return;
    int (*get_context)(void **) = loaded_symbol("libcuda.so", "cuCtxGetCurrent");
    void *context = NULL;
    int result = get_context ? get_context(&context) : -1;
    if (result == SUCCESS || result == DEINITIALIZED)
        say(RECORDING_FAILED RECORDING_NOT_INJECTED);
}
