/* Where a libcupti may be. */
#ifndef TRACER_CUPTI_SEARCH_H
#define TRACER_CUPTI_SEARCH_H

#include <stdbool.h>

/*
 * Offers each file that might be a CUPTI for this driver (13000 for CUDA 13.0) until one is taken,
 * the program's own first: whatever loads that name later will be given the same copy.
 */
bool cupti_search(int driver_version, bool is_jetson, bool (*take)(const char *file, void *context),
                  void *context);

/* 12 for libcupti.so.12. A name that tells none, as libcupti.so.2024.1.1, gives more than any. */
long cupti_major_in_name(const char *path);

#endif
