#include "common/own_code.h"

#include <ctype.h>

#include "common/array.h"
#include "common/text.h"

static const char *const library_folders[] = {
    "site-packages/",
    "dist-packages/",
    ".egg/",
    "/torchinductor_",
    "/.triton/",
    "/torch_compile_debug/",
    "/__autograph_generated_file",
};

static const char *const system_folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/",
                                             "/usr/local/cuda"};

/*
 * These may be installed anywhere. A name is followed by its version or ".so", and one that ends in
 * '*' by anything. libtorch_myops.so and libcuda_kernels.so are somebody's own.
 */
static const char *const system_libraries[] = {
    "ld",          "libc",         "libc10*",        "libcaffe*",        "libcublas*",
    "libcuda",     "libcudart*",   "libcudelta",     "libcudnn*",        "libcufft*",
    "libcupti",    "libcurand",    "libcusolver*",   "libcusparse*",     "libffi",
    "libgomp",     "libnccl",      "libnvinfer*",    "libnvonnxparser*", "libonnxruntime*",
    "libopencv_*", "libpthread",   "libpython*",     "libstdc++",        "libtensorflow*",
    "libtorch",    "libtorch_cpu", "libtorch_cuda*", "libtorch_python",
};

static bool is_library_named(const char *name, const char *pattern)
{
    size_t length = strcspn(pattern, "*");
    return strncmp(name, pattern, length) == 0 &&
           (pattern[length] || name[length] == '.' || name[length] == '-');
}

/* As in lib/python3.10/threading.py and lib64/python311.zip. */
static bool is_standard_library(const char *file)
{
    static const char *const marks[] = {"/lib/python", "/lib64/python"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *mark = strstr(file, marks[i]);
        if (mark && isdigit((unsigned char)mark[strlen(marks[i])]))
            return true;
    }
    return false;
}

static bool is_system_library(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(system_folders); i++)
        if (text_starts_with(file, system_folders[i]))
            return true;
    const char *name = text_base_name(file);
    if (text_equals(name, "python") || text_starts_with(name, "python3"))
        return true;
    for (size_t i = 0; i < COUNT_OF(system_libraries); i++)
        if (is_library_named(name, system_libraries[i]))
            return true;
    return false;
}

/* Frozen modules and generated code have names in angle brackets; so has what was typed in. */
static bool is_generated(const char *file)
{
    return file[0] == '<' && !text_starts_with(file, "<stdin") &&
           !text_starts_with(file, "<ipython-input") && !text_starts_with(file, "<python-input");
}

bool is_own_code(const char *file, bool is_native)
{
    for (size_t i = 0; i < COUNT_OF(library_folders); i++)
        if (text_contains(file, library_folders[i]))
            return false;
    return file[0] && !is_generated(file) && !is_standard_library(file) &&
           !(is_native && is_system_library(file));
}

const char *code_package(const char *file, size_t *length)
{
    static const char *const marks[] = {"site-packages/", "dist-packages/", ".egg/"};
    const char *name = NULL;
    /* The last mark counts, since an egg lies within one of the others. */
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        for (const char *at = name ? name : file; (at = strstr(at, marks[i]));)
            name = at += strlen(marks[i]);
    if (!name)
        name = is_standard_library(file) || text_starts_with(file, "<frozen ") ? "python" : "";
    *length = strcspn(name, "/.");
    return name;
}
