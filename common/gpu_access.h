#ifndef COMMON_GPU_ACCESS_H
#define COMMON_GPU_ACCESS_H

#include "common/error.h"

/* `root` is the folder that holds etc and dev; NULL for "/". */
bool gpu_is_jetson(const char *root);

/* For a driver whose version is not known yet: the one that asks least of a user. */
enum { GPU_ANY_DRIVER = 13000 };

/*
 * Whether this user may trace, as far as that shows without asking CUPTI, which on a Jetson can
 * crash instead of refusing. The driver's version reads 11040 for CUDA 11.4.
 */
MUST_CHECK bool gpu_access_check(const char *root, int driver_version, struct error *err);

#endif
