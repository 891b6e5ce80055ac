/* Everything that goes to stderr. Control characters in a message never reach the terminal. */
#ifndef CLI_NOTICE_H
#define CLI_NOTICE_H

#include "common/error.h"

/* Prints "cudelta: ..." as one line. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* Both print one line and return EXIT_BAD_INPUT. */
int notice_failure(const struct error *err);
int notice_bad_usage(const char *command, const char *format, ...) PRINTF_LIKE(2, 3);

/* For the '?' and ':' of getopt_long, whose option string must begin with ':' (after any '+'). */
int notice_bad_option(const char *command, int result, char **argv);

/* Shows long work on a terminal, and nothing elsewhere. The next notice wipes it. */
void notice_progress(const char *name, double share);
/* Likewise, at once, for work whose share is not known. */
void notice_status(const char *format, ...) PRINTF_LIKE(1, 2);
void notice_progress_end(void);

#endif
