/* A Jetson's identity and gauges. Paths move between L4T releases, so each is probed for. */
#ifndef TRACER_MACHINE_JETSON_H
#define TRACER_MACHINE_JETSON_H

#include "tracer/machine/fact_book.h"
#include "tracer/machine/files.h"

struct path_set {
    struct path items[8];
    size_t count;
};

/* The files that a reading opens. Any can be "". */
struct jetson {
    struct path gpu_clock, gpu_max, gpu_load;
    struct path emc_clock, emc_max, emc_cap, emc_activity;
    struct path temperature;
    struct path_set dla_states, cooling_states, over_current_counts;
    bool has_raw_activity;       /* emc_activity has proved not to be in kHz */
    int64_t over_current_events; /* at the last reading */
};

/* jetson_board.c: adds the board's facts. False where the machine is no Jetson. */
bool jetson_describe_board(const char *root, struct fact_book *book);

/* The devfreq folder of the GPU, or "". */
struct path jetson_find_gpu(const char *root);
/* Finds the files, and adds the clocks' limits or the reasons why they cannot be read. */
void jetson_probe(struct jetson *jetson, const char *root, struct fact_book *book);
/* The GPU's files appear when it is first powered, which can be after jetson_probe. */
void jetson_probe_gpu(struct jetson *jetson, const char *root, struct fact_book *book);
void jetson_read(struct jetson *jetson, struct reading *reading);

#endif
