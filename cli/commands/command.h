/* One file a command. To add one, write its file and give it a row in cli/main.c. */
#ifndef CLI_COMMANDS_COMMAND_H
#define CLI_COMMANDS_COMMAND_H

enum exit_status {
    EXIT_DONE = 0,
    EXIT_SLOWER = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_CANNOT_TELL = 3,
};

struct command {
    const char *name;
    const char *summary; /* one line, for `cudelta --help` */
    /* argv[0] is the command's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

extern const struct command compare_command;
extern const struct command record_command;
extern const struct command capture_command;
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command history_command;
extern const struct command export_command;
extern const struct command doctor_command;

#endif
