#include "tracer/session/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/array.h"
#include "common/gauge.h"
#include "common/recording.h"
#include "common/text.h"
#include "common/trace/header.h"
#include "tracer/base/clock.h"
#include "tracer/base/thread.h"

/* The text is empty where the file cannot be read. */
static void read_text(const char *path, char *text, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor >= 0 ? read(descriptor, text, size - 1) : 0;
    text[length > 0 ? length : 0] = '\0';
    if (descriptor >= 0)
        close(descriptor);
}

struct trace_origin identity_origin(uint64_t run)
{
    /* One boot has one steady clock. Mixing the run in keeps two traces from showing one host. */
    char boot[64], salted[96];
    read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    int length = snprintf(salted, sizeof salted, "%llx%s", (unsigned long long)run, boot);
    return (struct trace_origin){run, trace_checksum((const uint8_t *)salted, (size_t)length),
                                 recording_new_id()};
}

/* A field of /proc/self/stat, counted from the one after the name; "" where there is none. */
static const char *status_field(const char *status, int number)
{
    const char *field = strrchr(status, ')');
    for (int i = 0; field && i < number; i++)
        field = strchr(field + 1, ' ');
    return field ? field + 1 : "";
}

/* The first thread stays on the list, as a zombie, until the process ends. */
bool identity_program_has_no_thread(void)
{
    enum { STATE = 1, THREADS = 18 };
    char status[1024];
    int own = thread_own_count();
    read_text("/proc/self/stat", status, sizeof status);
    return *status_field(status, STATE) == 'Z' &&
           strtol(status_field(status, THREADS), NULL, 10) == own + 1 && own == thread_own_count();
}

int64_t identity_start_time(void)
{
    enum { START_TIME = 20 };
    char status[1024];
    read_text("/proc/self/stat", status, sizeof status);
    int64_t ticks = strtoll(status_field(status, START_TIME), NULL, 10);
    int64_t age = clock_read(CLOCK_BOOTTIME) - ticks * (SECOND / sysconf(_SC_CLK_TCK));
    int64_t now = clock_steady();
    return ticks > 0 && age >= 0 && age < now ? now - age : now;
}

static int64_t rank(void)
{
    static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        char *end = NULL;
        long number = value ? strtol(value, &end, 10) : -1;
        if (number >= 0 && end != value && *end == '\0')
            return number;
    }
    return UNKNOWN;
}

struct trace_process identity_process(bool anonymous)
{
    static char host[HOST_NAME_MAX + 1], name[NAME_MAX + 1];
    if (anonymous || gethostname(host, sizeof host - 1) != 0)
        host[0] = '\0';
    /* Arguments can hold secrets, and some programs write theirs over the name. */
    snprintf(name, sizeof name, "%s", program_invocation_short_name);
    name[strcspn(name, " ")] = '\0';
    return (struct trace_process){.pid = getpid(), .rank = rank(), .name = name, .host = host};
}
