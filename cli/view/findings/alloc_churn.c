#include "cli/view/findings/wording.h"

struct finding_words word_alloc_churn(const struct wording *wording)
{
    double calls = finding_number(wording->finding, "calls");
    return (struct finding_words){
        say(wording->prose,
            "Memory is allocated or freed in the steady state: %s such call%s in a run of %s "
            "steps.",
            figure_count(calls).text, plural(calls),
            figure_count(finding_number(wording->finding, "steps")).text),
        "Allocate buffers once and reuse them, or use a pool (cudaMallocAsync). In PyTorch, drop "
        "empty_cache() and keep input shapes fixed.",
    };
}
