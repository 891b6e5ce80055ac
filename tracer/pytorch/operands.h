/* The tensors of the PyTorch operator that each launch was made in. */
#ifndef TRACER_PYTORCH_OPERANDS_H
#define TRACER_PYTORCH_OPERANDS_H

#include "common/trace/encoder.h"

/* Begins to follow operators, if the process has PyTorch. It fails for one that is too old. */
MUST_CHECK bool operands_start(struct error *err);
void operands_stop(void);
bool operands_are_followed(void);

/* On the thread that makes the launch. */
void operands_note(uint32_t correlation);

void operands_drain(struct trace_encoder *encoder);

#endif
