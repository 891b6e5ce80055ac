/*
 * What the machine is, and how it is doing. Nothing here fails its caller or prints: what cannot be
 * read becomes a not_checked fact, or an UNKNOWN reading. One thread at a time may use a machine.
 */
#ifndef TRACER_MACHINE_MACHINE_H
#define TRACER_MACHINE_MACHINE_H

#include "common/error.h"
#include "common/gauge.h"

enum { MACHINE_UUID_SIZE = 16 };

struct machine;

struct machine_options {
    const char *root; /* the folder that holds sys, proc and etc; NULL for "/" */
    bool anonymous;   /* cut paths to their base names */
};

/* Keys are those of common/facts.h. The strings last only for the call. */
typedef void machine_fact_sink(void *context, const char *key, const char *value);

/*
 * Copies the allowed variables and reads no file. Call it on the program's own thread, where getenv
 * cannot race with that thread's setenv; the rest belongs on a thread that may block, on the
 * loader's lock too.
 */
MUST_CHECK struct machine *machine_open(const struct machine_options *options, struct error *err);
void machine_close(struct machine *machine);

/* Names a GPU that the process runs work on. NVML's readings are of the first one named. */
void machine_use_gpu(struct machine *machine, const uint8_t uuid[MACHINE_UUID_SIZE]);

/* Gives the facts that are new since the last call. Cheap when there are none: call it each chunk.
 */
void machine_facts(struct machine *machine, machine_fact_sink *sink, void *context);

/* Looks again, since a power mode can change while a service runs, and gives all facts. */
void machine_restate(struct machine *machine, machine_fact_sink *sink, void *context);

/* For a few times a second. CPU loads are means since the last call. */
struct reading machine_read(struct machine *machine);

#endif
