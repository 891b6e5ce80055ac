/* choose_metrics LIBCUPTI CHIP: the counters that --deep would sample there. It needs no GPU. */
#include <stdio.h>

#include "tracer/cupti/library.h"
#include "tracer/deep/metrics.h"

int main(int argc, char **argv)
{
    struct error err = {"usage: choose_metrics LIBCUPTI CHIP"};
    struct metrics metrics = {0};
    bool ok =
        argc == 3 && cupti_load(argv[1], &err) && metrics_choose(argv[2], NULL, &metrics, &err);
    for (size_t i = 0; ok && i < metrics.count; i++)
        puts(metrics.names[i]);
    if (!ok)
        puts(err.message);
    metrics_free(&metrics);
    return !ok;
}
