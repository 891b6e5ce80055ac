/* A descriptor of the tracer's, which the program may close or reuse at any time. */
#ifndef TRACER_BASE_DESCRIPTOR_H
#define TRACER_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

/* All zeroes is closed. */
struct descriptor {
    int number;
    dev_t device;
    ino_t inode;
};

/* Takes what open() gave, and moves it out of the program's way. False, with errno, for -1. */
bool descriptor_adopt(struct descriptor *descriptor, int number);

/* Whether it still leads to the same file, which `status` then describes. */
bool descriptor_is_ours(const struct descriptor *descriptor, struct stat *status);

/* False, with errno, unless all was written. */
bool descriptor_write(const struct descriptor *descriptor, const void *data, size_t size);

void descriptor_close(struct descriptor *descriptor);

#endif
