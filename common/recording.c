#include "common/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common/quantity.h"
#include "common/text.h"

enum {
    SMALLEST_MAX_BYTES = 64000,
    USUAL_KEEP_BYTES = 64000000,
    SHORTEST_STALL_NS = 20000000,
    SHORTEST_KEEP_NS = 1000000000
};

static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static bool is_on(const char *variable)
{
    const char *value = value_of(variable);
    return value && !text_equals(value, "0");
}

/* 5m is a time, and 5M a size. */
static bool read_keep(const char *text, struct recording_options *options, struct error *err)
{
    bool is_size = strpbrk(text, "bBkKMgG") && !strpbrk(text, "sSnN");
    int64_t amount = 0;
    if (is_size ? !quantity_parse_size(text, &amount) || amount < SMALLEST_MAX_BYTES
                : !quantity_parse_duration(text, &amount) || amount < SHORTEST_KEEP_NS)
        return FAIL(err,
                    "--keep (" VARIABLE_KEEP ") takes a time from 1s or a size from 64K, not '%s'",
                    text);
    options->keep_ns = is_size ? 0 : amount;
    options->keep_bytes = is_size ? amount : USUAL_KEEP_BYTES;
    if (options->max_bytes && (!is_size || options->max_bytes < amount))
        options->keep_bytes = options->max_bytes;
    options->max_bytes = 0;
    return true;
}

static bool read_stall(const char *text, struct recording_options *options, struct error *err)
{
    int64_t ns = 0;
    if (!options->keep_bytes)
        return FAIL(err, "--on-stall (" VARIABLE_ON_STALL ") needs --keep");
    if (!quantity_parse_duration(text, &ns) || ns < SHORTEST_STALL_NS ||
        (options->keep_ns && ns > options->keep_ns / 2))
        return FAIL(err,
                    "--on-stall (" VARIABLE_ON_STALL
                    ") takes a time from 20ms to half of --keep, not '%s'",
                    text);
    options->stall_ns = ns;
    return true;
}

static bool read_mode(struct recording_options *options, struct error *err)
{
    const char *keep = value_of(VARIABLE_KEEP), *stall = value_of(VARIABLE_ON_STALL);
    if ((keep && !read_keep(keep, options, err)) || (stall && !read_stall(stall, options, err)))
        return false;
    if (!is_on(VARIABLE_ON_DEMAND))
        return true;
    if (keep)
        return FAIL(err, "--on-demand (" VARIABLE_ON_DEMAND
                         ") does not go with --keep, which records all the time");
    bool has_window = options->delay_ns || options->duration_ns || options->max_bytes;
    options->on_demand = true;
    options->delay_ns = options->duration_ns = options->max_bytes = 0;
    return !has_window || FAIL(err, "a --delay, --duration or --max-size does not go with "
                                    "--on-demand, as `cudelta capture` sets the window");
}

bool recording_read_options(struct recording_options *options, struct error *err)
{
    *options = (struct recording_options){
        .force = is_on(VARIABLE_FORCE),
        .late_attach = is_on(VARIABLE_LATE_ATTACH),
        .no_python = is_on(VARIABLE_NO_PYTHON),
        .no_code = is_on(VARIABLE_NO_CODE),
        .deep = is_on(VARIABLE_DEEP),
        .anonymous = is_on(VARIABLE_ANONYMOUS),
    };
    const char *delay = value_of(VARIABLE_DELAY);
    const char *duration = value_of(VARIABLE_DURATION);
    const char *size = value_of(VARIABLE_MAX_SIZE);
    const char *graphs = value_of(VARIABLE_GRAPHS);
    bool ok = true;
    if (delay && !quantity_parse_duration(delay, &options->delay_ns))
        ok = FAIL(err, "--delay (" VARIABLE_DELAY ") takes a time such as 30s, not '%s'", delay);
    if (duration &&
        (!quantity_parse_duration(duration, &options->duration_ns) || options->duration_ns == 0))
        ok = FAIL(err, "--duration (" VARIABLE_DURATION ") takes a time such as 10s, not '%s'",
                  duration);
    if (size && (!quantity_parse_size(size, &options->max_bytes) ||
                 options->max_bytes < SMALLEST_MAX_BYTES)) {
        options->max_bytes = 0;
        ok = FAIL(err, "--max-size (" VARIABLE_MAX_SIZE ") takes 64K or more, not '%s'", size);
    }
    options->whole_graphs = graphs && text_equals(graphs, "whole");
    if (graphs && !options->whole_graphs && !text_equals(graphs, "nodes"))
        ok = FAIL(err, "--graphs (" VARIABLE_GRAPHS ") takes nodes or whole, not '%s'", graphs);
    return read_mode(options, err) && ok;
}

uint64_t recording_new_id(void)
{
    /* Just after boot the kernel may have no randomness yet; the time and the pid must then do. */
    enum { DO_NOT_BLOCK = 1 };
    uint64_t id = 0;
    if (syscall(SYS_getrandom, &id, sizeof id, DO_NOT_BLOCK) == (long)sizeof id)
        return id;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec) ^ (uint64_t)getpid() << 42;
}

void recording_run_begin(struct recording_run *run)
{
    run->id = recording_new_id();
    run->pid = getpid();
    run->started = time(NULL);
    if (!getcwd(run->folder, sizeof run->folder))
        snprintf(run->folder, sizeof run->folder, ".");
}

void recording_run_format(const struct recording_run *run, char text[RECORDING_RUN_TEXT_SIZE])
{
    snprintf(text, RECORDING_RUN_TEXT_SIZE, "%016" PRIx64 ":%" PRId64 ":%" PRId64 ":%s", run->id,
             run->pid, run->started, run->folder);
}

static bool parse_field(const char **text, int base, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(*text, &end, base);
    if (end == *text || *end != ':')
        return false;
    *text = end + 1;
    return true;
}

bool recording_run_parse(const char *text, struct recording_run *run)
{
    uint64_t pid = 0, started = 0;
    if (!text || !parse_field(&text, 16, &run->id) || !parse_field(&text, 10, &pid) ||
        !parse_field(&text, 10, &started) || strlen(text) >= sizeof run->folder)
        return false;
    run->pid = (int64_t)pid;
    run->started = (int64_t)started;
    memcpy(run->folder, text, strlen(text) + 1);
    return true;
}

/* What %letter stands for. False where it stands for itself. */
static bool expand(const struct recording_run *run, char letter, char *text, size_t size)
{
    time_t started = (time_t)run->started;
    struct tm utc;
    switch (letter) {
    case 'p':
        return snprintf(text, size, "%" PRId64, run->pid) > 0;
    case 'h':
        return gethostname(text, size - 1) == 0;
    case 't':
        return gmtime_r(&started, &utc) && strftime(text, size, "%Y%m%d-%H%M%S", &utc) > 0;
    case '%':
        return snprintf(text, size, "%%") > 0;
    default:
        return false;
    }
}

static bool append(char path[PATH_MAX], const char *text)
{
    size_t used = strlen(path);
    return (size_t)snprintf(path + used, PATH_MAX - used, "%s", text) < PATH_MAX - used;
}

bool recording_path(const struct recording_run *run, const char *name, char path[PATH_MAX],
                    struct error *err)
{
    if (!name || !*name)
        name = "run-%t-%p" TRACE_EXTENSION;
    path[0] = '\0';
    bool fits = name[0] == '/' ||
                (append(path, run->folder) && (text_ends_with(path, "/") || append(path, "/")));
    for (const char *at = name; fits && *at; at++) {
        char piece[HOST_NAME_MAX + 2] = "";
        if (*at == '%' && expand(run, at[1], piece, sizeof piece))
            at++;
        else
            snprintf(piece, sizeof piece, "%c", *at);
        fits = append(path, piece);
    }
    return fits || FAIL(err, "the output's name is too long");
}

bool recording_tag_path(const char *path, const char *tag, char tagged[PATH_MAX], struct error *err)
{
    size_t stem =
        strlen(path) - (text_ends_with(path, TRACE_EXTENSION) ? strlen(TRACE_EXTENSION) : 0);
    return snprintf(tagged, PATH_MAX, "%.*s.%s" TRACE_EXTENSION, (int)stem, path, tag) < PATH_MAX ||
           FAIL(err, "the output's name is too long");
}

const char *recording_relative_path(const struct recording_run *run, const char *path)
{
    size_t length = strlen(run->folder);
    return text_starts_with(path, run->folder) && path[length] == '/' ? path + length + 1 : path;
}
