#include "cli/notice.h"

#include <getopt.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/view/safe_text.h"
#include "common/text.h"

enum { PROGRESS_DELAY_MS = 500, PROGRESS_INTERVAL_MS = 100, PROGRESS_NAME_COLUMNS = 56 };
enum { STATUS_COLUMNS = 70 }; /* a line that wraps cannot be wiped */

static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
static bool progress_is_shown;
static long long next_progress_ms;

void notice(const char *format, ...)
{
    char message[2 * sizeof(struct error)];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    safe_text_in_place(message);
    notice_progress_end();
    fprintf(stderr, "cudelta: %s\n", message);
}

int notice_failure(const struct error *err)
{
    notice("%s", err->message);
    if (text_ends_with(err->message, OUT_OF_MEMORY))
        notice("read a part of a trace with --from and --to; or set CUDELTA_MEMORY=64M, and TMPDIR "
               "to a disk with room, to keep more of it in files");
    return EXIT_BAD_INPUT;
}

int notice_bad_usage(const char *command, const char *format, ...)
{
    char message[sizeof(struct error)];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    notice("%s; see 'cudelta %s%s--help'", message, command, *command ? " " : "");
    return EXIT_BAD_INPUT;
}

int notice_bad_option(const char *command, int result, char **argv)
{
    const char *word = argv[optind - 1];
    if (result == ':')
        return notice_bad_usage(command, "%s needs a value", word);
    if (optopt > ' ' && optopt <= '~' && !text_starts_with(word, "--"))
        return notice_bad_usage(command, "unknown option -%c", optopt);
    return notice_bad_usage(command, "unknown option %s", word);
}

static void show_progress(const char *name, double share)
{
    struct timespec now;
    if (clock_gettime(CLOCK_MONOTONIC, &now) != 0)
        return;
    long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (next_progress_ms == 0)
        next_progress_ms = now_ms + PROGRESS_DELAY_MS;
    if (now_ms < next_progress_ms)
        return;
    next_progress_ms = now_ms + PROGRESS_INTERVAL_MS;
    if (!isatty(STDERR_FILENO))
        return;
    char shown[PROGRESS_NAME_COLUMNS];
    snprintf(shown, sizeof shown, "%s", text_base_name(name));
    safe_text_in_place(shown);
    fprintf(stderr, "\rcudelta: %s %3.0f%%\033[K", shown, share * 100);
    progress_is_shown = true;
}

void notice_progress(const char *name, double share)
{
    pthread_mutex_lock(&progress_lock);
    show_progress(name, share);
    pthread_mutex_unlock(&progress_lock);
}

void notice_status(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    char line[STATUS_COLUMNS];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, "\rcudelta: %s\033[K", line);
    progress_is_shown = true;
}

void notice_progress_end(void)
{
    pthread_mutex_lock(&progress_lock);
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
    pthread_mutex_unlock(&progress_lock);
}
