/* Tells the user's own code from a library's, so that a call site is a line that they can change.
 */
#ifndef COMMON_OWN_CODE_H
#define COMMON_OWN_CODE_H

#include <stdbool.h>
#include <stddef.h>

/* `file` is a Python source file, or for native code a library or program. */
bool is_own_code(const char *file, bool is_native);

/*
 * The package that holds the file, by the name that imports it: "torch", or "python" for the
 * standard library. The fact package.NAME has its version. The name is not ended by a NUL, and its
 * length is 0 where the file is in no package.
 */
const char *code_package(const char *file, size_t *length);

#endif
