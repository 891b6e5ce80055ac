#include "tracer/output/mailbox.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/linux.h"
#include "common/mailbox.h"
#include "tracer/base/descriptor.h"

static struct box {
    struct descriptor file;
    struct mailbox *shared;
} current;

static void close_box(struct box *box)
{
    if (box->shared)
        munmap(box->shared, sizeof *box->shared);
    descriptor_close(&box->file);
    box->shared = NULL;
}

static bool is_intact(void)
{
    struct stat status;
    return current.shared && descriptor_is_ours(&current.file, &status);
}

/* Sealed, since shrinking a mapped file would end the program with SIGBUS. */
static bool create_file(struct descriptor *file)
{
    return descriptor_adopt(file, (int)syscall(SYS_memfd_create, MAILBOX_NAME,
                                               MFD_CLOEXEC | MFD_ALLOW_SEALING)) &&
           fchmod(file->number, 0600) == 0 && ftruncate(file->number, MAILBOX_DATA) == 0 &&
           fcntl(file->number, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) == 0 &&
           lseek(file->number, MAILBOX_DATA, SEEK_SET) == MAILBOX_DATA;
}

bool mailbox_open(struct error *err)
{
    if (is_intact())
        return true;
    close_box(&current);
    void *shared = create_file(&current.file)
                       ? mmap(NULL, sizeof *current.shared, PROT_READ | PROT_WRITE, MAP_SHARED,
                              current.file.number, 0)
                       : MAP_FAILED;
    if (shared != MAP_FAILED) {
        current.shared = shared;
        current.shared->version = MAILBOX_VERSION;
        if (mailbox_lock(current.file.number, MAILBOX_TRACER))
            return true;
    }
    error_set_errno(err, "`cudelta capture` cannot reach this process");
    close_box(&current);
    return false;
}

void mailbox_close(void)
{
    close_box(&current);
}

bool mailbox_has_request(struct capture_request *request)
{
    const int64_t longest = INT64_MAX / 4;
    if (!current.shared || current.shared->state != MAILBOX_ASKED)
        return false;
    *request = (struct capture_request){current.shared->run, current.shared->duration_ns};
    if (request->duration_ns < 0 || request->duration_ns > longest)
        request->duration_ns = 0;
    return true;
}

bool mailbox_client_waits(void)
{
    return is_intact() && mailbox_is_held(current.file.number, MAILBOX_CLIENT);
}

bool mailbox_append(struct trace_bytes chunk, struct error *err)
{
    if (!is_intact())
        return FAIL(err, "the program has closed the tracer's descriptor");
    if (!descriptor_write(&current.file, chunk.data, chunk.size))
        return FAIL_ERRNO(err, "cannot hand the trace over");
    current.shared->written += (int64_t)chunk.size;
    return true;
}

int64_t mailbox_backlog(void)
{
    return current.shared ? current.shared->written - current.shared->taken : 0;
}

void mailbox_answer(const struct error *failure)
{
    struct box answered = current;
    struct error ignored;
    current = (struct box){0};
    if (!mailbox_open(&ignored))
        current.shared = NULL; /* the next round tries again */
    if (answered.shared && failure)
        answered.shared->failure = *failure;
    if (answered.shared)
        answered.shared->state = failure ? MAILBOX_FAILED : MAILBOX_DONE;
    close_box(&answered);
}
