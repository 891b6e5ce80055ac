#include "parser/formats/unread.h"

#include <string.h>

#include "common/array.h"

#define RECORD "; run the program under `cudelta record`"
#define SMI_LOG                                                                                    \
    "; log with `nvidia-smi --query-gpu=name,utilization.gpu,clocks.sm,clocks.mem "                \
    "--format=csv -l 1`"

/* The head of such a file holds both marks. The first row that fits applies. */
static const struct {
    const char *marks[2];
    const char *message;
} formats[] = {
    {{"cudelta digest", "info"},
     "a digest, which holds no events; give it by itself to report, diff, compare or history"},
    {{"\"traceEvents\"", "/job:"}, "a TensorFlow timeline, which cudelta does not read" RECORD},
    {{"\"traceEvents\"", "\"DataFlow\""},
     "a TensorFlow timeline, which cudelta does not read" RECORD},
    {{"\"traceEvents\"", "\"highres-ticks\""},
     "a trace of the TensorFlow or JAX profiler, which cudelta does not read" RECORD},
    {{"\"traceEvents\"", "\"/device:GPU:"},
     "a trace of the TensorFlow or JAX profiler, which cudelta does not read" RECORD},
    {{"\"ph\"", "\"CPU functions\""},
     "a trace of PyTorch's legacy autograd profiler, which holds no kernels; give its printed "
     "table, or use torch.profiler"},
    {{"\"traceEvents\"", "\"viztracer_metadata\""}, "a VizTracer trace, with no GPU work" RECORD},
    {{"speedscope.app", "\"frames\""}, "a speedscope profile, with no GPU work" RECORD},
    {{"/device:GPU:", "Stream #"},
     "an XPlane file of the TensorFlow or JAX profiler, which cudelta does not read" RECORD},
    {{"\"Layers\"", "\"LayerType\""},
     "TensorRT's description of an engine, with no times; use `trtexec --exportProfile`"},
    {{"\"Layers\"", "\"Bindings\""},
     "TensorRT's description of an engine, with no times; use `trtexec --exportProfile`"},
    {{"\"data\":[", "\"type\":\"String\""},
     "nsys's JSON export, which cudelta does not read; use `nsys export --type sqlite`"},
    {{"TotalDurationNs", "AverageNs"}, "a summary of AMD's rocprof, which cudelta does not read"},
    {{"ncalls", "tottime"}, "a table of Python's cProfile, with no GPU work" RECORD},
    {{"NVIDIA-SMI", "Driver Version"}, "nvidia-smi's table of one moment" SMI_LOG},
    {{"NVSMI LOG", "Driver Version"}, "the listing of `nvidia-smi -q`" SMI_LOG},
    {{"# gpu ", "# Idx "}, "a log of `nvidia-smi dmon` or `pmon`" SMI_LOG},
    {{"time,uptime,", "nvp"}, "a log of jtop, which cudelta does not read; log with `tegrastats`"},
    {{"| model ", " t/s |"}, "a table of llama-bench, with no kernels" RECORD},
    {{"Session creation time cost", "inference time"},
     "the output of onnxruntime_perf_test; give the profile that its option -p writes"},
};

const char *unread_format(const struct input *input)
{
    size_t size;
    const char *head = input_head(input, &size);
    if (size >= 4 && memcmp(head, "NVR\0", 4) == 0)
        return "a report of Nsight Compute; convert it with `ncu --import FILE --csv --page raw`";
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *const *marks = formats[i].marks;
        if (memmem(head, size, marks[0], strlen(marks[0])) &&
            memmem(head, size, marks[1], strlen(marks[1])))
            return formats[i].message;
    }
    return NULL;
}
