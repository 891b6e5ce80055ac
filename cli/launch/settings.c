#include "cli/launch/settings.h"

#include "common/recording.h"

const struct recording_setting recording_settings[MOST_SETTINGS] = {
    {"delay", VARIABLE_DELAY, required_argument},
    {"duration", VARIABLE_DURATION, required_argument},
    {"max-size", VARIABLE_MAX_SIZE, required_argument},
    {"on-demand", VARIABLE_ON_DEMAND, no_argument},
    {"keep", VARIABLE_KEEP, required_argument},
    {"on-stall", VARIABLE_ON_STALL, required_argument},
    {"graphs", VARIABLE_GRAPHS, required_argument},
    {"no-python", VARIABLE_NO_PYTHON, no_argument},
    {"anonymous", VARIABLE_ANONYMOUS, no_argument},
    {"deep", VARIABLE_DEEP, no_argument},
    {"no-code", VARIABLE_NO_CODE, no_argument},
};

void list_settings(struct option *options, int first)
{
    for (int i = 0; i < MOST_SETTINGS && recording_settings[i].name; i++)
        options[i] = (struct option){recording_settings[i].name, recording_settings[i].argument,
                                     NULL, first + i};
}
