/* Seeds: tests/fixtures/kineto tests/fixtures/trtexec-json tests/fixtures/onnxruntime */
#include "parser/load_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Every ID must lead somewhere, which the sanitizers check as this follows them. */
static void follow_ids(const struct run *run)
{
    for (size_t op = 0; op < run->ops.count; op++) {
        const struct stream *stream = run_stream(run, run->ops.stream[op]);
        if (stream->device >= run->devices.count || stream->process >= run->processes.count ||
            !run_string(run, run_work(run, run->ops.work[op])->name))
            abort();
    }
    for (size_t i = 0; i < run->summary.work.count; i++)
        if (run->summary.work.items[i].timing.total < 0)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct run_set runs = {0};
    struct input *input = input_open_memory("fuzz", data, size, &err);
    const struct importer *importer = input ? importer_for(input) : NULL;
    if ((importer == &kineto_importer || importer == &trtexec_json_importer ||
         importer == &onnxruntime_importer) &&
        load_input(input, &(struct load_options){.run_number = size % 8 ? 0 : 2}, &runs, &err) &&
        run_finish(runs.items[0], &err))
        follow_ids(runs.items[0]);
    input_close(input);
    run_set_free(&runs);
    return 0;
}
