#include "cli/launch/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/launch/caller.h"
#include "cli/notice.h"
#include "common/linux.h"
#include "common/trace/header.h"

bool claim_check(const char *path, bool force, struct error *err)
{
    struct stat status;
    return force || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
           FAIL(err, "%s exists: choose another name, or replace it with --force", path);
}

/* The tracer's processes take turns with flock, which this kind of lock does not touch. */
static bool lock(int descriptor, const char *path, struct error *err)
{
    struct stat status;
    return fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
           fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
           (errno != EAGAIN && errno != EACCES) ||
           FAIL(err, "another `cudelta record` is writing %s: choose another name", path);
}

int claim_file(const char *path, bool force, struct error *err)
{
    /* Only a file made here is given away: root must not hand over one that was there. */
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 && !caller_give_file(descriptor))
        notice("%s will belong to root: %s", path, strerror(errno));
    if (descriptor < 0 && errno == EEXIST)
        descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) {
        error_set_errno(err, "cannot write %s", path);
        return -1;
    }
    if (lock(descriptor, path, err) && claim_check(path, force, err))
        return descriptor;
    close(descriptor);
    return -1;
}

enum claim_content claim_content(const char *path, uint64_t run)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return CLAIM_RECORDED;
    if (status.st_size == 0)
        return CLAIM_EMPTY;
    uint8_t bytes[TRACE_HEADER_LIMIT];
    struct trace_header header;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor >= 0 ? read(descriptor, bytes, sizeof bytes) : 0;
    if (descriptor >= 0)
        close(descriptor);
    bool is_ours =
        size > 0 && trace_header_read(bytes, (size_t)size, &header) && header.origin.run == run;
    return is_ours ? CLAIM_RECORDED : CLAIM_OLD;
}
