#include "tracer/cupti/search.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/array.h"
#include "common/text.h"
#include "tracer/base/loaded.h"

struct search {
    int driver_major;
    bool (*take)(const char *file, void *context);
    void *context;
};

long cupti_major_in_name(const char *path)
{
    const char *suffix = strstr(text_base_name(path), ".so.");
    return suffix ? strtol(suffix + 4, NULL, 10) : LONG_MAX;
}

static bool suits_driver(const struct search *search, const char *path)
{
    return cupti_major_in_name(path) <= search->driver_major;
}

/* Newest first, as far as names tell. */
static bool try_pattern(const struct search *search, const char *folder, const char *below)
{
    char pattern[PATH_MAX];
    glob_t found;
    if (!folder ||
        snprintf(pattern, sizeof pattern, "%s/%s/libcupti.so.1[0-9]*", folder, below) >= PATH_MAX ||
        glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        return false;
    bool is_taken = false;
    for (size_t i = found.gl_pathc; !is_taken && i-- > 0;)
        is_taken = suits_driver(search, found.gl_pathv[i]) &&
                   search->take(found.gl_pathv[i], search->context);
    globfree(&found);
    return is_taken;
}

static const char *folder_of(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash ? path : NULL;
}

/* Toolkits, conda and NVIDIA's wheels each keep it somewhere near the runtime. */
static bool try_beside_runtime(const struct search *search)
{
    char path[PATH_MAX];
    return loaded_path("libcudart", path) &&
           try_pattern(
               search, folder_of(path),
               "{../../../extras/CUPTI/lib64,../extras/CUPTI/lib64,../../cuda_cupti/lib,.}");
}

static bool try_python_environment(const struct search *search)
{
    static const char wheels[] = "lib/python3*/{dist,site}-packages/nvidia/{cuda_cupti,cu1?}/lib";
    char program[PATH_MAX] = "";
    bool is_python = readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
                     text_starts_with(text_base_name(program), "python");
    return is_python && (try_pattern(search, getenv("VIRTUAL_ENV"), wheels) ||
                         (folder_of(program) && try_pattern(search, folder_of(program), wheels)));
}

static bool try_loader(const struct search *search)
{
    static const char *const versions[] = {"14",   "13",   "12",   "11.8", "11.7", "11.6", "11.5",
                                           "11.4", "11.3", "11.2", "11.1", "11.0", "10.2"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        char name[32];
        snprintf(name, sizeof name, "libcupti.so.%s", versions[i]);
        if (suits_driver(search, name) && dlopen(name, RTLD_LAZY | RTLD_LOCAL) &&
            search->take(name, search->context))
            return true;
    }
    return false;
}

static bool try_toolkits(const struct search *search)
{
    static const char below[] = "{extras/CUPTI/lib64,lib,lib64}";
    const char *const folders[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"),
                                   "/usr/local/cuda",   "/usr/local/cuda-*", "/opt/cuda"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (try_pattern(search, folders[i], below))
            return true;
    return false;
}

bool cupti_search(int driver_version, bool is_jetson, bool (*take)(const char *file, void *context),
                  void *context)
{
    struct search search = {driver_version / 1000, take, context};
    char loaded[PATH_MAX];
    /* Before CUDA 13, Arm wheels hold the build for servers, and JetPack the one for Tegra. */
    bool wheels_come_last = is_jetson && search.driver_major < 13;
    return (loaded_path("libcupti", loaded) && take(loaded, context)) ||
           try_beside_runtime(&search) || (!wheels_come_last && try_python_environment(&search)) ||
           try_loader(&search) || try_toolkits(&search) ||
           (wheels_come_last && try_python_environment(&search));
}
