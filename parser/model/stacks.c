#include "parser/model/stacks.h"

/* run_finish refuses the time that this gives on overflow. */
static int64_t shifted(int64_t time, int64_t shift)
{
    int64_t result;
    return __builtin_add_overflow(time, shift, &result) ? TIME_LIMIT : result;
}

bool stacks_copy(struct run *into, const struct run *from, struct stack_translation to,
                 struct error *err)
{
    uint32_t *frames = array_new(interner_count(&from->frames), sizeof *frames, err);
    bool ok = frames != NULL;
    for (uint32_t id = 0; ok && id < interner_count(&from->frames); id++) {
        struct frame frame = *run_frame(from, id);
        frame.file = to.strings[frame.file];
        frame.function = to.strings[frame.function];
        frame.module = to.strings[frame.module];
        frame.package = to.strings[frame.package];
        frame.caller = frame.caller == NO_ID ? NO_ID : frames[frame.caller];
        ok = run_intern_frame(into, frame, &frames[id], err);
    }
    for (size_t i = 0; ok && i < from->stack_marks.count; i++) {
        struct stack_mark mark = from->stack_marks.items[i];
        mark.time = shifted(mark.time, to.shift);
        mark.process += to.first_process;
        mark.frame = frames[mark.frame];
        ok = ARRAY_PUSH(&into->stack_marks, err, mark);
    }
    for (size_t i = 0; ok && i < from->host_samples.count; i++) {
        struct host_sample sample = from->host_samples.items[i];
        sample.time = shifted(sample.time, to.shift);
        sample.thread = to.threads[sample.thread];
        sample.frame = sample.frame == NO_ID ? NO_ID : frames[sample.frame];
        ok = ARRAY_PUSH(&into->host_samples, err, sample);
    }
    free(frames);
    return ok;
}
