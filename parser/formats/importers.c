#include "parser/formats/importer.h"

#include "parser/input/archive.h"

/* In the order tried: formats with a magic number, then JSON, then text, which can be anything. */
static const struct importer *const importers[] = {
    &native_importer, &sqlite_importer,       &nsys_report_importer, &onnxruntime_importer,
    &kineto_importer, &trtexec_json_importer, &text_importer,        NULL,
};

const struct importer *importer_for(const struct input *input)
{
    /* A tar holds its files as they are, and would pass for a damaged one of them. */
    if (archive_kind(input))
        return NULL;
    for (const struct importer *const *importer = importers; *importer; importer++)
        if ((*importer)->recognises(input))
            return *importer;
    return NULL;
}

bool importer_note_runs(size_t count, unsigned run_number, struct run *run, struct error *err)
{
    if (run_number > count)
        return FAIL(err, "it holds %zu run%s, so there is no run %u", count, count == 1 ? "" : "s",
                    run_number);
    return count < 2 || run_number > 0 ||
           run_warn(run, err, "the file holds %zu runs; this is the first (--run N picks another)",
                    count);
}
