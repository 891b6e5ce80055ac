/* Moves all that refers to stacks from one unfinished run into another. */
#ifndef PARSER_MODEL_STACKS_H
#define PARSER_MODEL_STACKS_H

#include "parser/model/run.h"

/* How the IDs and times of the one run read in the other. */
struct stack_translation {
    const uint32_t *strings, *threads, *streams;
    uint32_t first_process;
    int64_t shift;
};

/* Copies the frames, the stack marks and the host samples. */
MUST_CHECK bool stacks_copy(struct run *into, const struct run *from, struct stack_translation to,
                            struct error *err);

#endif
