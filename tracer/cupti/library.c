#include "tracer/cupti/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/recording.h"
#include "common/text.h"
#include "tracer/cupti/layout.h"

struct cupti cupti;

/* Gives the name of a function that the library lacks, or NULL. */
static const char *bind_functions(void *library)
{
    static const struct {
        const char *name;
        void *slot;
    } required[] = {
#define ROW(name) {"cupti" #name, &cupti.name},
        CUPTI_FUNCTIONS(ROW)
#undef ROW
    };
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        void *function = dlsym(library, required[i].name);
        if (!function)
            return required[i].name;
        memcpy(required[i].slot, &function, sizeof function);
    }
    cupti.ActivityEnableRuntimeApi = dlsym(library, "cuptiActivityEnableRuntimeApi");
    cupti.ActivityEnableDriverApi = dlsym(library, "cuptiActivityEnableDriverApi");
    return NULL;
}

static const char *soname_of(void *library)
{
    struct link_map *map = NULL;
    ElfW(Addr) strings = 0, name = 0;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return "";
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
        name = entry->d_tag == DT_SONAME ? entry->d_un.d_val : name;
    }
    strings += strings < map->l_addr ? map->l_addr : 0; /* only some loaders relocate it */
    return name ? (const char *)(strings + name) : "";  /* NOLINT(performance-no-int-to-ptr) */
}

/* Several releases up to 12.1 report an older one's number, which their soname corrects. */
static int release_of(uint32_t version, const char *soname)
{
    static const int releases[] = {10020, 11000, 11010, 11020, 11050, 11060, 11080, 12000, 12020,
                                   12030, 12040, 12050, 12060, 12070, 12080, 12090, 12090};
    enum { FIRST_READABLE_VERSION = 130000 };
    if (version >= FIRST_READABLE_VERSION)
        return (int)(version / 10000 * 1000 + version / 100 % 100 * 10);
    size_t index = version - VERSION_OLDEST;
    int listed = releases[index < COUNT_OF(releases) ? index : COUNT_OF(releases) - 1];
    const char *suffix = strstr(soname, ".so.");
    char *end = NULL;
    long major = suffix ? strtol(suffix + 4, &end, 10) : 0;
    if (major < 10 || major > 12)
        return listed;
    int named = (int)(major * 1000 + (*end == '.' ? strtol(end + 1, NULL, 10) % 100 * 10 : 0));
    return named > listed ? named : listed;
}

int cupti_peek_release(const char *file)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    __typeof__(cupti.GetVersion) get_version = library ? dlsym(library, "cuptiGetVersion") : NULL;
    uint32_t version;
    return get_version && get_version(&version) == CUPTI_SUCCESS && version >= VERSION_OLDEST
               ? release_of(version, soname_of(library))
               : 0;
}

bool cupti_load(const char *file, struct error *err)
{
    cupti = (struct cupti){0};
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return FAIL(err, "%s: set " VARIABLE_CUPTI " to a libcupti", dlerror());
    const char *missing = bind_functions(library);
    if (missing)
        return FAIL(err, "%s is no usable CUPTI, as it lacks %s: set " VARIABLE_CUPTI " to one",
                    file, missing);
    cupti.library = library;
    Dl_info found;
    if (!dladdr((void *)cupti.GetVersion, &found) || !realpath(found.dli_fname, cupti.path))
        snprintf(cupti.path, sizeof cupti.path, "%s", file);
    /* From 13.3 this call opens the driver, and can fail. */
    if (!cupti_check(cupti.GetVersion(&cupti.version), err))
        return false;
    if (cupti.version < VERSION_OLDEST)
        return FAIL(
            err, "%s is older than CUDA 10.2: set " VARIABLE_CUPTI " to a newer one, or use nvprof",
            text_base_name(cupti.path));
    cupti.release = release_of(cupti.version, soname_of(library));
    if (cupti.version >= VERSION_TIMESTAMP_CALLBACK)
        cupti.ActivityRegisterTimestampCallback =
            dlsym(library, "cuptiActivityRegisterTimestampCallback");
    return true;
}

bool cupti_is_taken(CUptiResult result)
{
    return (int)result == LATER_ERROR_MULTIPLE_SUBSCRIBERS ||
           result == CUPTI_ERROR_MAX_LIMIT_REACHED; /* as 10.2 puts it */
}

bool cupti_check(CUptiResult result, struct error *err)
{
    const char *name = NULL;
    if (result == CUPTI_SUCCESS)
        return true;
    if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
        return FAIL(err, "this user may not trace the GPU: run `sudo cudelta record`, and give a "
                         "container --cap-add SYS_ADMIN");
    if (cupti_is_taken(result))
        return FAIL(err, CUPTI_IS_TAKEN);
    if (cupti.GetResultString(result, &name) != CUPTI_SUCCESS || !name)
        name = "an unknown error";
    return FAIL(err,
                "%s gave %s (%d), and may not suit this driver or GPU: set " VARIABLE_CUPTI
                " to the libcupti of a CUDA that does",
                text_base_name(cupti.path), name, (int)result);
}
