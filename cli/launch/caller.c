#include "cli/launch/caller.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/launch/tracer.h"
#include "common/array.h"
#include "common/facts.h"
#include "common/text.h"

static bool read_id(const char *variable, unsigned *id)
{
    const char *text = getenv(variable);
    char *end = NULL;
    *id = text ? (unsigned)strtoul(text, &end, 10) : 0;
    return geteuid() == 0 && text && end != text && *end == '\0';
}

bool caller_give_file(int descriptor)
{
    unsigned user, group;
    return !read_id("SUDO_UID", &user) || !read_id("SUDO_GID", &group) ||
           fchown(descriptor, user, group) == 0;
}

static FILE *open_in_proc(long pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    return fopen(path, "re");
}

/* The sudo that is this process's parent, or 0. It was started with the caller's variables. */
static long parent_sudo(void)
{
    char name[32] = "";
    FILE *file = open_in_proc(getppid(), "comm");
    bool is_sudo = file && fgets(name, sizeof name, file) && text_equals(name, "sudo\n");
    if (file)
        fclose(file);
    return is_sudo ? getppid() : 0;
}

static bool is_wanted(const char *name)
{
    static const char *const names[] = {/* Which libraries and packages load. */
                                        "LD_PRELOAD", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME",
                                        "PYTHONUSERBASE", "PYTHONNOUSERSITE", "VIRTUAL_ENV",
                                        "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH", "GST_PLUGIN_PATH",
                                        "TRITON_PTXAS_PATH",
                                        /* Where models and compiled kernels are kept. */
                                        "HF_HOME", "HF_HUB_CACHE", "TORCH_HOME", "CUDA_CACHE_PATH",
                                        "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equals(name, names[i]))
            return true;
    return text_starts_with(name, "CUDELTA_") || fact_variable_is_allowed(name);
}

/* A variable given on sudo's own command line is kept; PATH is the one that sudo always sets. */
static bool restore_from(FILE *variables, struct error *err)
{
    char *entry = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getdelim(&entry, &capacity, '\0', variables) > 0) {
        char *value = strchr(entry, '=');
        if (!value)
            continue;
        *value++ = '\0';
        if (text_equals(entry, "PATH") || (is_wanted(entry) && !getenv(entry)))
            ok = set_variable(entry, value, err);
    }
    free(entry);
    return ok;
}

bool caller_restore_variables(struct error *err)
{
    unsigned user;
    if (!read_id("SUDO_UID", &user) || user == 0)
        return true;
    long sudo = parent_sudo();
    FILE *variables = sudo ? open_in_proc(sudo, "environ") : NULL;
    bool ok = !variables || restore_from(variables, err);
    if (variables)
        fclose(variables);
    const struct passwd *account = getpwuid(user);
    if (!ok || !account || getenv("PYTHONUSERBASE"))
        return ok;
    char base[PATH_MAX];
    snprintf(base, sizeof base, "%s/.local", account->pw_dir);
    return set_variable("PYTHONUSERBASE", base, err);
}
