#include "parser/load_file.h"

#include "common/text.h"
#include "parser/formats/unread.h"
#include "parser/input/archive.h"

bool load_pick_run(struct run_set *runs, unsigned number, struct error *err)
{
    if (number > runs->count)
        return FAIL(err, "there is no run %u: it holds %zu", number, runs->count);
    if (number == 0)
        return true;
    for (size_t i = 0; i < runs->count; i++)
        if (i != number - 1)
            run_free(runs->items[i]);
    runs->items[0] = runs->items[number - 1];
    runs->count = 1;
    return true;
}

bool load_refuse(const struct input *input, struct error *err)
{
    size_t size;
    const char *head = input_head(input, &size);
    if (size == 0)
        return FAIL(err, input_is_cut(input) ? "its compressed data is cut off" : "it is empty");
    const char *archive = archive_kind(input);
    if (archive)
        return FAIL(err, "it is packed as %s; unpack it, and give the file or the folder", archive);
    const char *unread = unread_format(input);
    if (unread)
        return FAIL(err, "%s", unread);
    const struct importer *importer = importer_for(input);
    if (importer && importer->lookalike)
        return FAIL(err, "%s", importer->lookalike);
    if (text_contains(head, "\"traceEvents\"") || text_contains(head, "\"timeMs\"") ||
        text_contains(head, "\"computeMs\"") || text_contains(head, "\"model_run\""))
        return FAIL(err,
                    "its JSON does not begin at the start of the file; remove what is around it");
    return FAIL(err, "not a cudelta trace, nor output of nsys, nvprof, ncu, the PyTorch "
                     "profiler, trtexec, ONNX Runtime, nvidia-smi or a Jetson tool");
}

bool load_if_profile(struct input *input, const struct load_options *options, struct run_set *runs,
                     struct error *err)
{
    const struct importer *importer = importer_for(input);
    if (!importer)
        return true;
    input_watch(input, options->progress);
    if (!importer->import(input, options, runs, err))
        return input_is_cut(input) ? FAIL_WITHIN(err, "its compressed data is cut off") : false;
    for (size_t i = 0; input_is_cut(input) && i < runs->count; i++) {
        if (!runs->items[i]->cut_short &&
            !run_warn(runs->items[i], err,
                      "its compressed data is cut off; what came before was read"))
            return false;
        runs->items[i]->cut_short = true;
    }
    return runs->count == 0 || importer->picks_run || load_pick_run(runs, options->run_number, err);
}

bool load_input(struct input *input, const struct load_options *options, struct run_set *runs,
                struct error *err)
{
    return load_if_profile(input, options, runs, err) &&
           (runs->count > 0 || load_refuse(input, err));
}

bool load_file(const char *path, const struct load_options *options, struct run_set *runs,
               struct error *err)
{
    struct input *input = input_open(path, err);
    bool ok = input && load_input(input, options, runs, err);
    input_close(input);
    return ok;
}
