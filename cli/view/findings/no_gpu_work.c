#include "cli/view/findings/wording.h"

struct finding_words word_no_gpu_work(const struct wording *wording)
{
    double launches = finding_number(wording->finding, "launch_calls");
    if (finding_is(wording->finding, "capture-failed"))
        return (struct finding_words){
            say(wording->prose,
                "The program made %s launch call%s, but no kernel was recorded: the capture "
                "failed.",
                figure_count(launches).text, plural(launches)),
            "Run 'cudelta doctor'. The usual causes are a CUPTI older than the GPU, and tracing "
            "without root on a Jetson.",
        };
    if (finding_is(wording->finding, "cut-short"))
        return (struct finding_words){
            "The run was cut short before any kernel was saved.",
            "Record that run again, and let it reach its loop and end by itself.",
        };
    if (finding_is(wording->finding, "dla"))
        return (struct finding_words){
            "No kernel ran on the GPU, but the DLA was active, and its work cannot be traced.",
            "Time the DLA's layers with trtexec --dumpProfile.",
        };
    return (struct finding_words){
        "No kernel was recorded: the program ran on the CPU, or the capture missed it.",
        "Check that the framework sees the GPU (torch.cuda.is_available(), or ONNX Runtime's "
        "providers), and that its build suits this CUDA or JetPack.",
    };
}
