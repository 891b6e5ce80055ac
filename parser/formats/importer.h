/* One importer a format. To add a format, write its file and give it a row in importers.c. */
#ifndef PARSER_FORMATS_IMPORTER_H
#define PARSER_FORMATS_IMPORTER_H

#include "parser/input/input.h"
#include "parser/load.h"

struct importer {
    /* Judges by input_head alone. */
    bool (*recognises)(const struct input *input);
    /*
     * Adds runs to the empty `runs`, or none where the file only looked like this format. It leaves
     * run_finish and naming the file to the caller.
     */
    bool (*import)(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err);
    /* Whether `import` heeds options->run_number. If not, the caller picks from what it added. */
    bool picks_run;
    /* Whether a folder does without a file that fails, which may be no profile or a spare copy. */
    bool is_dispensable;
    const char *lookalike; /* what a file is for which `import` adds no run; or NULL */
};

extern const struct importer native_importer;
extern const struct importer sqlite_importer;
extern const struct importer nsys_report_importer;
extern const struct importer onnxruntime_importer;
extern const struct importer kineto_importer;
extern const struct importer trtexec_json_importer;
extern const struct importer text_importer;

/* The first importer that recognises the input, or NULL. */
const struct importer *importer_for(const struct input *input);

/*
 * For a file of `count` runs: fails if there is none of that number, and warns `run` if it is the
 * first of several and no number was asked for.
 */
MUST_CHECK bool importer_note_runs(size_t count, unsigned run_number, struct run *run,
                                   struct error *err);

#endif
