#include "cli/view/findings/wording.h"
#include "common/text.h"

static const char *effect_of(const char *memory)
{
    if (text_equals(memory, memory_kind_name(MEMORY_MANAGED)))
        return "Kernels stall on its page faults, in place of a copy beforehand.";
    if (text_equals(memory, memory_kind_name(MEMORY_MAPPED)))
        return "Kernels read it in place, more slowly, in place of a copy beforehand.";
    return "Copies from other host memory go through a staging buffer.";
}

struct finding_words word_memory_mode_change(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    const char *memory = finding->subject;
    int user = text_equals(finding_text(finding, "used_by"), "a") ? SIDE_A : SIDE_B;
    bool can_prefetch = text_equals(memory, memory_kind_name(MEMORY_MANAGED)) &&
                        user == wording->worse_side &&
                        !info_is_jetson(&wording->view->digests[!user]->info);
    return (struct finding_words){
        say(prose, "%s uses %s memory, and %s does not. %s", side_letter(user), memory,
            side_letter(!user), effect_of(memory)),
        say(prose, "Allocate those buffers as %s does%s.", side_letter(!wording->worse_side),
            can_prefetch ? ", or prefetch them (cudaMemPrefetchAsync)" : ""),
    };
}
