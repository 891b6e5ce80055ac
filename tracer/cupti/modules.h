/*
 * When to have CUPTI show the modules that the driver loads. It keeps a copy of each one that it
 * shows, for as long as the module lives, and for PyTorch that is hundreds of megabytes. But from
 * CUDA 12 on the runtime hands its code over in cuLibraryLoadData, where the tracer can read it.
 *
 * So modules are shown:
 *   - until a library has been read, since an older runtime loads its code unseen;
 *   - during each call that loads code, which is when cuModuleLoadData makes its module;
 *   - for good once a library could not be read, since its module may come at any later time.
 */
#ifndef TRACER_CUPTI_MODULES_H
#define TRACER_CUPTI_MODULES_H

#include "tracer/cupti/calls.h"

/* Each end of a call that loads code may change the answer. */
bool modules_should_show(void);
void modules_on_call(const struct call *call, const CUpti_CallbackData *data);
void modules_on_shown(const CUpti_ResourceData *data);

#endif
