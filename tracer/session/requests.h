/* Serves `cudelta capture`, with a window on demand or from the flight recorder. For the control
 * thread. */
#ifndef TRACER_SESSION_REQUESTS_H
#define TRACER_SESSION_REQUESTS_H

#include "tracer/session/setup.h"

/* Call ten times a second, and at the steady time that it returns. */
int64_t requests_tick(const struct setup *setup, bool cupti_is_taken);

/* Answers the request in hand with what there is, since the process may be about to end. */
void requests_finish(bool lives_on);

#endif
