#include "cli/view/contexts.h"

#include "cli/view/phrases.h"
#include "common/text.h"

enum { LONGEST_NAME = 60 };

static const char *const states[THREAD_STATE_COUNT] = {
    [THREAD_UNKNOWN] = "not known",
    [THREAD_RUNNING] = "running",
    [THREAD_WAITING_FOR_GIL] = "waiting for the GIL",
    [THREAD_WAITING_FOR_CORE] = "waiting for a core",
    [THREAD_BLOCKED_ON_LOCK] = "blocked on a lock",
    [THREAD_SLEEPING] = "sleeping",
    [THREAD_BLOCKED_ON_DEVICE] = "waiting for a socket or a device",
    [THREAD_BLOCKED_ON_FILE] = "waiting for a file",
    [THREAD_BLOCKED_ON_CHILD] = "waiting for another process",
};

static const char *const activities[ACTIVITY_COUNT] = {
    [ACTIVITY_GARBAGE_COLLECTION] = "collecting garbage",
    [ACTIVITY_IMPORT] = "importing",
    [ACTIVITY_COMPILATION] = "compiling",
};

/* A C++ function's parameters seldom tell it from another, and are long. */
static int length_without_parameters(const char *name)
{
    const char *close = strrchr(name, ')');
    int depth = 0;
    for (const char *at = close; close && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return (int)(at - name);
    }
    return (int)strlen(name);
}

const char *phrase_idle(const struct context *node)
{
    return node->activity ? activities[node->activity] : states[node->state];
}

const char *phrase_context(struct prose *prose, const struct context *node)
{
    if (node->kind == CONTEXT_IDLE)
        return phrase_idle(node);
    if (node->kind != CONTEXT_FRAME)
        return node->name;
    if (!node->name[0] || text_equals(node->name, "<module>"))
        return text_base_name(node->file);
    int length = length_without_parameters(node->name);
    if (length > 2 * LONGEST_NAME)
        return say(prose, "%.*s...()", 2 * LONGEST_NAME, node->name);
    return say(prose, "%s%s%.*s()", node->module, node->module[0] ? "." : "", length, node->name);
}

const char *phrase_row(struct prose *prose, const struct breakdown_row *row, enum level level)
{
    const struct context *subject = row->subject;
    if (!subject && row->leaf->kind == CONTEXT_IDLE)
        return level == LEVEL_OPERATOR || !row->leaf->state
                   ? "GPU idle"
                   : say(prose, "GPU idle, in no known %s", level_name(level));
    if (!subject)
        return say(prose, "GPU work, from no known %s", level_name(level));
    if (level == LEVEL_MODULE)
        return subject->module;
    if (level == LEVEL_PACKAGE)
        return subject->is_own ? "your own code" : subject->package;
    return phrase_context(prose, subject);
}

static const char *phrase_at(struct prose *prose, const struct context *from)
{
    struct place place = {.site = context_site(context_frame(from))};
    return place.site.file ? say(prose, " %s", phrase_place(prose, &place)) : "";
}

const char *phrase_doing(struct prose *prose, const struct context *leaf)
{
    const struct context *operation = context_within(leaf, CONTEXT_OPERATOR);
    if (leaf->kind != CONTEXT_IDLE)
        return operation ? operation->name : leaf->name;
    const struct context *library = context_library(leaf);
    const struct context *waiter = context_within(leaf->parent, CONTEXT_IDLE);
    const char *text = say(prose, "%s%s%s", phrase_context(prose, leaf), library ? " in " : "",
                           library ? text_base_name(library->file) : "");
    if (!waiter)
        return text;
    if (leaf->is_worker)
        return say(prose, "%s in a worker, which the program waits for%s", text,
                   phrase_at(prose, waiter));
    return say(prose, "%s, while the launching thread is %s%s", text, states[waiter->state],
               phrase_at(prose, waiter));
}

static bool passes_through(const struct context *node, const char *file)
{
    while (node &&
           !(node->kind == CONTEXT_FRAME && text_starts_with(text_base_name(node->file), file)))
        node = node->parent;
    return node != NULL;
}

const char *advice_for_activity(enum thread_activity activity)
{
    static const char *const advice[ACTIVITY_COUNT] = {
        [ACTIVITY_GARBAGE_COLLECTION] = "Collect garbage less often: drop calls of gc.collect(), "
                                        "or call gc.freeze() after start-up.",
        [ACTIVITY_IMPORT] = "Import those modules before the loop.",
        [ACTIVITY_COMPILATION] =
            "Code is compiled again after start-up. Warm up with every shape and setting, or keep "
            "them "
            "the same; for torch.compile, TORCH_LOGS=recompiles gives the reason.",
    };
    return advice[activity];
}

static const char *advice_for_wait(struct prose *prose, const struct context *waiter,
                                   const struct context *leaf, const char *name)
{
    bool is_loader = passes_through(waiter, "dataloader.py");
    if (waiter->state == THREAD_BLOCKED_ON_CHILD && waiter != leaf)
        return say(prose, "The workers cannot keep up: make %s cheaper, or use more of them%s.",
                   name, is_loader ? " (num_workers)" : "");
    switch (waiter->state) {
    case THREAD_BLOCKED_ON_CHILD:
        return is_loader
                   ? "The DataLoader's workers cannot keep up: use more of them (num_workers), or "
                     "make each item cheaper."
                   : say(prose,
                         "%s waits for a pipe or another process: find out what slows that one.",
                         name);
    case THREAD_BLOCKED_ON_LOCK:
        return waiter != leaf
                   ? say(prose,
                         "The launching thread waits for another one, which is in %s. If that "
                         "holds a lock there, release it first.",
                         name)
                   : say(prose, "Find out what holds the lock or the queue that %s waits for.",
                         name);
    case THREAD_WAITING_FOR_GIL:
        return say(prose, "Another thread keeps the GIL%s%s: move its work to another process.",
                   waiter != leaf ? " in " : "", waiter != leaf ? name : "");
    case THREAD_WAITING_FOR_CORE:
        return "The launching thread waits for a core: give the process more cores, or run fewer "
               "threads and other programs.";
    case THREAD_SLEEPING:
        return say(prose, "%s sleeps while the GPU idles: see whether it must.", name);
    case THREAD_BLOCKED_ON_FILE:
        return say(
            prose,
            "%s waits for the disk: read and write on another thread, or from faster storage.",
            name);
    case THREAD_BLOCKED_ON_DEVICE:
        return say(prose,
                   "%s waits for a socket or a device. If that is the program's input, nothing "
                   "needs fixing.",
                   name);
    default:
        return NULL;
    }
}

double idle_ns_in_cudnn(const struct contexts *contexts)
{
    double ns = 0;
    for (const struct context *it = contexts->items; it < ARRAY_END(contexts); it++)
        ns += it->kind == CONTEXT_IDLE && passes_through(it, "libcudnn") ? it->ns : 0;
    return ns;
}

const char *advice_for_host(struct prose *prose, const struct context *leaf,
                            const struct context *frame)
{
    const struct context *library = context_library(leaf);
    const struct context *waiter = context_within(leaf->parent, CONTEXT_IDLE);
    const char *name = frame ? phrase_context(prose, frame) : "the host's code";
    if (!waiter && passes_through(leaf, "libcudnn"))
        return say(prose,
                   "cuDNN plans or compiles in %s for each new shape. Pad the inputs to a few "
                   "shapes, or for "
                   "attention turn it off: torch.backends.cuda.enable_cudnn_sdp(False).",
                   name);
    if (leaf->activity && !waiter)
        return advice_for_activity(leaf->activity);
    if (waiter || leaf->state != THREAD_RUNNING)
        return advice_for_wait(prose, waiter ? waiter : leaf, leaf, name);
    if (!frame)
        return NULL;
    if (passes_through(leaf, "dataloader.py"))
        return say(prose,
                   "The DataLoader runs %s in the main process: give it workers (num_workers).",
                   name);
    return say(
        prose,
        "The GPU waits while %s runs%s%s: make that cheaper, or run it beside the GPU's work.",
        name, library ? " in " : "", library ? text_base_name(library->file) : "");
}
