#include "cli/view/findings/wording.h"

static const char *fix_for(const struct digest *digest, const struct finding *finding)
{
    if (info_is_jetson(&digest->info))
        return "CPU and GPU share memory on a Jetson, so the copy can go altogether: use mapped "
               "(cudaHostAllocMapped) or managed memory, or at least a pinned buffer.";
    if (info_lacks_python(&digest->info))
        return "Allocate the host buffer with cudaMallocHost, once, and copy with cudaMemcpyAsync.";
    if (2 * finding_number(finding, "upload_ns") >= finding_number(finding, "copy_ns"))
        return "Keep the source in pinned memory (pin_memory(), cudaMallocHost) and copy it "
               "asynchronously (non_blocking=True).";
    return "Copy into a pinned buffer that you reuse (pin_memory=True, cudaMallocHost).";
}

struct finding_words word_pageable_copy(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    double copies = finding_number(finding, "copies");
    double bytes = finding_number(finding, "bytes");
    double ns = finding_number(finding, "copy_ns");
    const char *volume = bytes > 0 && ns > 0 ? say(prose, ": %s at %s/s", figure_bytes(bytes).text,
                                                   figure_bytes(bytes / ns * 1e9).text)
                                             : "";
    return (struct finding_words){
        say(prose, "%s cop%s %s from or to pageable memory%s.", figure_count(copies).text,
            copies == 1 ? "y" : "ies", per_unit_of_run(wording->digest), volume),
        fix_for(wording->digest, finding),
    };
}
