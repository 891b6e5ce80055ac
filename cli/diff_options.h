/* The options that `diff` and `compare` share: the two sides, what to compare, and the gate. */
#ifndef CLI_DIFF_OPTIONS_H
#define CLI_DIFF_OPTIONS_H

#include "analyzer/compare/comparison.h"
#include "cli/view_options.h"

struct diff_options {
    struct view_options view;
    struct comparison_options comparison;
    double limit; /* NAN with no gate */
    ARRAY(const char *) operands;
    size_t first_of_b; /* 0 until --vs */
};

enum diff_option {
    DIFF_OPERAND = 1, /* what getopt_long returns for one, when its options begin with '-' */
    DIFF_VS = VIEW_OPTION_END,
    DIFF_FAIL_OVER,
    DIFF_METRIC,
    DIFF_MIX,
    DIFF_OPTION_END,
};

/* clang-format off */
#define DIFF_LONG_OPTIONS \
    {"vs", no_argument, NULL, DIFF_VS}, \
    {"fail-over", required_argument, NULL, DIFF_FAIL_OVER}, \
    {"metric", required_argument, NULL, DIFF_METRIC}, \
    {"mix", required_argument, NULL, DIFF_MIX}, \
    VIEW_LONG_OPTIONS
/* clang-format on */

extern const char diff_options_help[];

struct diff_options diff_defaults(void);
MUST_CHECK bool diff_options_take(struct diff_options *options, int option, const char *value,
                                  struct error *err);
/* Takes the operands in `rest`, up to its NULL, and checks that both sides have some. */
MUST_CHECK bool diff_options_finish(struct diff_options *options, char **rest, struct error *err);

/* Says so if the gate is not passed, and gives the exit status. */
int apply_gate(const struct comparison *comparison, double limit);

#endif
