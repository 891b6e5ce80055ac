/* The options of `record` and `compare` that only set a variable which the tracer reads. */
#ifndef CLI_LAUNCH_SETTINGS_H
#define CLI_LAUNCH_SETTINGS_H

#include <getopt.h>

enum { MOST_SETTINGS = 16 };

struct recording_setting {
    const char *name, *variable;
    int argument;
};

extern const struct recording_setting recording_settings[MOST_SETTINGS];

/* Writes one option for each, whose value is `first` plus its index. */
void list_settings(struct option *options, int first);

#endif
