#include "tracer/sites/interpreter.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/text.h"
#include "tracer/base/loaded.h"

static void *library;

static void open_libpython(void)
{
    char path[PATH_MAX];
    if (loaded_path("libpython3", path) || loaded_path("libpython2", path))
        library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
}

/*
 * Global symbols come first, since an executable may hold its own copy of libpython's variables.
 * A host may also load libpython privately. That handle is never closed, so the library stays.
 */
void *interpreter_symbol(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_libpython);
    void *symbol = dlsym(RTLD_DEFAULT, name);
    if (!symbol && library)
        symbol = dlsym(library, name);
    (void)dlerror(); /* the host must not find our failures there */
    return symbol;
}

bool interpreter_is_present(void)
{
    return interpreter_symbol("Py_GetVersion") || interpreter_symbol("PyPy_GetVersion");
}

/* Such as "3.13.0rc1". Layouts are settled from the first release candidate on. */
static const struct python_layout *layout_of_version(const char *version)
{
    char *rest;
    long major = strtol(version, &rest, 10);
    long minor = *rest == '.' ? strtol(rest + 1, &rest, 10) : -1;
    rest += strspn(rest, ".0123456789");
    if (*rest == 'a' || *rest == 'b' || sizeof(void *) != 8)
        return NULL;
    return python_layout_of((int)major, (int)minor);
}

/* Free-threaded and reference-tracing builds have larger headers, and forks have other fields. */
static bool objects_match(const struct interpreter *interpreter)
{
    const void *type;
    size_t size;
    memcpy(&type, interpreter->code_type + PYTHON_OBJECT_TYPE, sizeof type);
    memcpy(&size, interpreter->code_type + PYTHON_TYPE_BASIC_SIZE, sizeof size);
    return type == interpreter_symbol("PyType_Type") && size == interpreter->layout->code.size;
}

bool interpreter_open(struct interpreter *interpreter, struct error *err)
{
    const char *(*get_version)(void) = interpreter_symbol("Py_GetVersion");
    if (!get_version)
        return FAIL(err, "this interpreter is not CPython");
    const char *version = get_version();
    int length = (int)strcspn(version, " ");
    void *is_finalizing = interpreter_symbol("Py_IsFinalizing");
    *interpreter = (struct interpreter){
        .layout = layout_of_version(version),
        .code_type = interpreter_symbol("PyCode_Type"),
        .cell_type = interpreter_symbol("PyCell_Type"),
        .this_thread = interpreter_symbol("PyGILState_GetThisThreadState"),
        .is_finalizing = is_finalizing ? is_finalizing : interpreter_symbol("_Py_IsFinalizing"),
        .finalizer = interpreter_symbol("_Py_Finalizing"),
    };
    if (!interpreter->layout)
        return FAIL(err, "Python %.*s is not a release that this cudelta knows", length, version);
    if (!interpreter->code_type || !interpreter->this_thread ||
        (!interpreter->is_finalizing && !interpreter->finalizer) || !objects_match(interpreter))
        return FAIL(err, "Python %.*s is a free-threaded or modified build", length, version);
    return true;
}
