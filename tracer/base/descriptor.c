#include "tracer/base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Programs assume that low numbers are theirs, above all after closing 0, 1 or 2. */
enum { LOWEST_NUMBER = 200 };

bool descriptor_adopt(struct descriptor *descriptor, int number)
{
    struct stat status;
    if (number < 0)
        return false;
    int high = fcntl(number, F_DUPFD_CLOEXEC, LOWEST_NUMBER);
    if (high >= 0) {
        close(number);
        number = high;
    }
    if (fstat(number, &status) != 0)
        return false;
    *descriptor = (struct descriptor){number, status.st_dev, status.st_ino};
    return true;
}

bool descriptor_is_ours(const struct descriptor *descriptor, struct stat *status)
{
    return descriptor->inode && fstat(descriptor->number, status) == 0 &&
           status->st_dev == descriptor->device && status->st_ino == descriptor->inode;
}

bool descriptor_write(const struct descriptor *descriptor, const void *data, size_t size)
{
    /* After a short write, the next one gives the reason. */
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor->number, (const char *)data + done, size - done);
        if (written <= 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

void descriptor_close(struct descriptor *descriptor)
{
    struct stat status;
    if (descriptor_is_ours(descriptor, &status))
        close(descriptor->number);
    *descriptor = (struct descriptor){0};
}
