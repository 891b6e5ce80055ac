/* Any bytes that a driver calls a module or a library must be safe to read. */
/* Seeds: tests/fixtures/cubin tests/fixtures/fatbin */
#include <stdlib.h>
#include <string.h>

#include "tracer/code/fatbin.h"

static void check_kernel(void *size, const char *name, const struct code_facts *code)
{
    if (strlen(name) == 0 || code->bytes == 0 || code->bytes > *(size_t *)size)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {""};
    if (!cubin_read(data, size, check_kernel, &size, &err) && !err.message[0])
        abort();
    size_t any_size = SIZE_MAX;
    err.message[0] = '\0';
    if (!fatbin_read(data, size, 90, check_kernel, &any_size, &err) && !err.message[0])
        abort();
    return 0;
}
