#include "common/gpu_access.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/array.h"

#define GPU_NODES "/dev/nvgpu/igpu0"

static bool can_access(const char *root, const char *path, int mode)
{
    char whole[PATH_MAX];
    return snprintf(whole, sizeof whole, "%s%s", root ? root : "", path) < PATH_MAX &&
           access(whole, mode) == 0;
}

bool gpu_is_jetson(const char *root)
{
    return can_access(root, "/etc/nv_tegra_release", F_OK) ||
           can_access(root, "/dev/nvhost-gpu", F_OK) || can_access(root, GPU_NODES, F_OK);
}

/* The node that CUPTI opens, newest layout first; NULL where there is none. */
static const char *profiling_node(const char *root)
{
    static const char *const nodes[] = {GPU_NODES "/prof-dev", "/dev/nvhost-prof-dev-gpu",
                                        "/dev/nvhost-prof-gpu"};
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        if (can_access(root, nodes[i], F_OK))
            return nodes[i];
    return NULL;
}

bool gpu_access_check(const char *root, int driver_version, struct error *err)
{
    enum { OLDEST_DRIVER = 10020, FIRST_WITHOUT_ROOT = 13000 };
    if (driver_version < OLDEST_DRIVER)
        return FAIL(err,
                    "CUDA %d.%d is too old to trace; cudelta reads the log of `nvprof "
                    "--print-gpu-trace --print-api-trace --csv --log-file run.csv COMMAND`",
                    driver_version / 1000, driver_version % 1000 / 10);
    if (!gpu_is_jetson(root))
        return true;
    const char *node = profiling_node(root);
    if (node)
        return can_access(root, node, R_OK | W_OK) ||
               FAIL(err,
                    "no access to %s: join the group that owns it (usually debug), or run "
                    "`sudo cudelta record`",
                    node);
    /* The driver makes all nodes but `power` when the GPU is first used, which may be now. */
    bool is_recent = driver_version >= FIRST_WITHOUT_ROOT;
    if (is_recent && can_access(root, GPU_NODES "/ctrl", F_OK))
        return FAIL(err,
                    "there is no " GPU_NODES "/prof-dev: give the container --device " GPU_NODES
                    ", and run `sudo cudelta record`");
    return geteuid() == 0 || (is_recent && !can_access(root, GPU_NODES, F_OK)) ||
           FAIL(err, "this Jetson shows no profiling device, so only root may try: run `sudo "
                     "cudelta record`");
}
