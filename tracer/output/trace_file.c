#include "tracer/output/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/recording.h"
#include "common/trace/header.h"
#include "tracer/base/say.h"

static bool open_path(struct trace_file *file, int flags, struct error *err)
{
    flags |= O_RDWR | O_APPEND | O_CLOEXEC | O_NOCTTY;
    return descriptor_adopt(&file->descriptor, open(file->path, flags, 0666)) ||
           FAIL_ERRNO(err, "cannot write %s", file->path);
}

/* In /tmp, Linux can refuse O_CREAT on another user's file, even to root under `sudo record`. */
static bool open_or_create(struct trace_file *file, struct error *err)
{
    return open_path(file, 0, err) || (errno == ENOENT && open_path(file, O_CREAT, err));
}

/* False where the descriptor is no longer ours. */
static bool measure(struct trace_file *file)
{
    struct stat status;
    if (!descriptor_is_ours(&file->descriptor, &status))
        return false;
    file->size = status.st_size;
    return true;
}

void trace_file_measure(struct trace_file *file)
{
    struct stat status;
    if (!measure(file) && stat(file->path, &status) == 0)
        file->size = status.st_size;
}

bool trace_file_append(struct trace_file *file, struct trace_bytes chunk, struct error *err)
{
    if (!measure(file) && !open_or_create(file, err))
        return false;
    if (!descriptor_write(&file->descriptor, chunk.data, chunk.size))
        return FAIL_ERRNO(err, "cannot write %s", file->path);
    file->size += (int64_t)chunk.size;
    return true;
}

void trace_file_close(struct trace_file *file)
{
    descriptor_close(&file->descriptor);
}

/* Without the lock, as on a file system that has none, only a start at the same instant is at risk.
 */
static void lock_briefly(int descriptor)
{
    enum { TRIES = 200, PAUSE_US = 5000 };
    for (int try = 0; try < TRIES && flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
         try++)
        usleep(PAUSE_US);
}

static bool holds_other_data(struct trace_file *file, uint64_t run)
{
    uint8_t bytes[TRACE_HEADER_LIMIT];
    struct trace_header header;
    if (!measure(file) || file->size == 0)
        return false;
    ssize_t size = pread(file->descriptor.number, bytes, sizeof bytes, 0);
    return size <= 0 || !trace_header_read(bytes, (size_t)size, &header) ||
           header.origin.run != run;
}

enum claim { CLAIM_FAILED, CLAIM_TAKEN, CLAIM_JOINED, CLAIM_BEGUN };

static enum claim claim(struct trace_file *file, uint64_t run, bool force,
                        struct trace_bytes first_chunk, struct error *err)
{
    bool is_new = open_path(file, O_CREAT | O_EXCL, err);
    if (!is_new && (errno != EEXIST || !open_or_create(file, err)))
        return CLAIM_FAILED;
    lock_briefly(file->descriptor.number);
    bool is_taken = holds_other_data(file, run);
    enum claim result = is_new || is_taken ? CLAIM_BEGUN : CLAIM_JOINED;
    if (is_taken && (!force || ftruncate(file->descriptor.number, 0) != 0))
        result = CLAIM_TAKEN;
    else if (!trace_file_append(file, first_chunk, err))
        result = CLAIM_FAILED;
    flock(file->descriptor.number, LOCK_UN);
    if (result == CLAIM_TAKEN || result == CLAIM_FAILED)
        trace_file_close(file);
    return result;
}

bool trace_file_open(struct trace_file *file, const char *path, uint64_t run, bool force,
                     struct trace_bytes first_chunk, struct error *err)
{
    *file = (struct trace_file){0};
    snprintf(file->path, sizeof file->path, "%s", path);
    enum claim result = claim(file, run, force, first_chunk, err);
    if (result == CLAIM_BEGUN)
        say("recording to %s", path);
    if (result != CLAIM_TAKEN)
        return result != CLAIM_FAILED;

    char tag[16];
    snprintf(tag, sizeof tag, "%08" PRIx32, (uint32_t)run);
    if (!recording_tag_path(path, tag, file->path, err))
        return false;
    result = claim(file, run, false, first_chunk, err);
    if (result == CLAIM_BEGUN)
        say("recording to %s, since %s exists (" VARIABLE_FORCE "=1 replaces it)", file->path,
            path);
    return result == CLAIM_TAKEN ? FAIL(err, "%s exists", path) : result != CLAIM_FAILED;
}

bool trace_file_create_like(struct trace_file *file, const char *path,
                            const struct trace_file *model, struct error *err)
{
    struct stat status;
    *file = (struct trace_file){0};
    snprintf(file->path, sizeof file->path, "%s", path);
    if (!descriptor_adopt(&file->descriptor,
                          open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)))
        return FAIL_ERRNO(err, "cannot write %s", path);
    /* Where this is not allowed, the file stays private. */
    if (stat(model->path, &status) == 0 &&
        fchown(file->descriptor.number, status.st_uid, status.st_gid) == 0)
        (void)fchmod(file->descriptor.number, status.st_mode & 0666);
    return true;
}
