#include <signal.h>
#include <stdio.h>

#include "cli/commands/command.h"
#include "cli/launch/tracer.h"
#include "cli/notice.h"
#include "common/array.h"
#include "common/temporary.h"
#include "common/text.h"

static const struct command *const commands[] = {
    &compare_command, &record_command, &capture_command,
    &report_command,  &diff_command,   &history_command,
    &export_command,  &doctor_command, NULL,
};

static int print_help(void)
{
    puts("cudelta: the same CUDA program got slower after an upgrade; why?\n\n"
         "Usage: cudelta COMMAND [OPTIONS]\n");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-8s %s\n", (*command)->name, (*command)->summary);
    puts("\n"
         "  --print-preload  print the tracer's path, for LD_PRELOAD\n"
         "  --version        print the version\n\n"
         "Examples:\n"
         "  cudelta compare 'old/bin/python infer.py' 'new/bin/python infer.py'\n\n"
         "  cudelta record -o old.cudelta -- python infer.py    # before the upgrade\n"
         "  cudelta record -o new.cudelta -- python infer.py    # after it\n"
         "  cudelta diff old.cudelta new.cudelta\n\n"
         "'cudelta COMMAND --help' gives a command's options, with examples.");
    return EXIT_DONE;
}

static int print_preload(void)
{
    char path[PATH_MAX];
    struct error err;
    if (!tracer_locate(path, &err))
        return notice_failure(&err);
    puts(path);
    return EXIT_DONE;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return notice_bad_usage("", "no command given");
    if (text_equals(argv[1], "--help") || text_equals(argv[1], "-h") ||
        text_equals(argv[1], "help"))
        return print_help();
    if (text_equals(argv[1], "--print-preload"))
        return print_preload();
    if (text_equals(argv[1], "--version")) {
        puts("cudelta " CUDELTA_VERSION);
        return EXIT_DONE;
    }
    for (const struct command *const *command = commands; *command; command++)
        if (text_equals(argv[1], (*command)->name))
            return (*command)->run(argc - 1, argv + 1);
    return notice_bad_usage("", "unknown command '%s'", argv[1]);
}

/* The action stays until all is removed, since a second signal often follows the first. */
static void remove_and_die(int number)
{
    temporary_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
    struct sigaction old, action = {.sa_handler = remove_and_die};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

int main(int argc, char **argv)
{
    remove_on_signals();
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        struct error err;
        error_set_errno(&err, "cannot write to standard output");
        return notice_failure(&err);
    }
    return status;
}
