#include "tracer/host/settings.h"

#include "common/text.h"
#include "tracer/base/loaded.h"
#include "tracer/machine/files.h"

enum { MAX_VALUES = 4 };

struct tally {
    struct line values[MAX_VALUES];
    uint64_t counts[MAX_VALUES];
};

/* Each of these methods of at::Context returns a member, and can neither lock nor throw. */
static const struct {
    const char *key, *symbol;
} switches[] = {
    {"cudnn.enabled", "_ZNK2at7Context16userEnabledCuDNNEv"},
    {"cudnn.benchmark", "_ZNK2at7Context14benchmarkCuDNNEv"},
    {"cudnn.deterministic", "_ZNK2at7Context18deterministicCuDNNEv"},
    {"deterministic_algorithms", "_ZNK2at7Context23deterministicAlgorithmsEv"},
    {"flash_sdp", "_ZNK2at7Context19userEnabledFlashSDPEv"},
    {"mem_efficient_sdp", "_ZNK2at7Context26userEnabledMemEfficientSDPEv"},
    {"cudnn_sdp", "_ZNK2at7Context19userEnabledCuDNNSDPEv"},
    {"math_sdp", "_ZNK2at7Context18userEnabledMathSDPEv"},
    {"matmul.allow_tf32", "_ZNK2at7Context15allowTF32CuBLASEv"},
    {"cudnn.allow_tf32", "_ZNK2at7Context14allowTF32CuDNNEv"},
};

enum { MATMUL_TF32 = COUNT_OF(switches) - 2, CUDNN_TF32 };

static struct {
    const void *(*context)(void);
    bool (*methods[COUNT_OF(switches)])(const void *context);
    int (*precision)(const void *context, int backend, int operation);
    struct tally tallies[COUNT_OF(switches)];
} torch;

static struct tally affinity;

/* A new value takes the place of the rarest. */
static void count(struct tally *tally, const char *value)
{
    size_t slot = 0;
    for (size_t i = 0; i < MAX_VALUES; i++) {
        if (text_equals(tally->values[i].text, value)) {
            tally->counts[i]++;
            return;
        }
        slot = tally->counts[i] < tally->counts[slot] ? i : slot;
    }
    snprintf(tally->values[slot].text, LINE_SIZE, "%s", value);
    tally->counts[slot] = 1;
}

static const char *commonest(const struct tally *tally)
{
    size_t best = 0;
    for (size_t i = 1; i < MAX_VALUES; i++)
        best = tally->counts[i] >= tally->counts[best] ? i : best;
    return tally->values[best].text;
}

void settings_prepare(void)
{
    static const char library[] = "libtorch_cpu.so";
    torch.context = loaded_symbol(library, "_ZN2at13globalContextEv");
    if (!torch.context)
        return;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        torch.methods[i] = loaded_symbol(library, switches[i].symbol);
    /* From 2.9, which lacks the second of these, the first can throw. */
    if (!torch.methods[CUDNN_TF32])
        torch.methods[MATMUL_TF32] = NULL;
    torch.precision = loaded_symbol(
        library, "_ZNK2at7Context16float32PrecisionENS_14Float32BackendENS_9Float32OpE");
}

static void look_at_pytorch(void)
{
    enum { CUDA = 1, CONVOLUTION = 1, MATMUL = 3, TF32 = 2 }; /* as at::Context numbers them */

    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        bool is_on;
        if (torch.methods[i])
            is_on = torch.methods[i](torch.context());
        else if (i >= MATMUL_TF32 && torch.precision)
            is_on = torch.precision(torch.context(), CUDA,
                                    i == MATMUL_TF32 ? MATMUL : CONVOLUTION) == TF32;
        else
            continue;
        count(&torch.tallies[i], is_on ? "on" : "off");
    }
}

void settings_look(bool at_pytorch)
{
    count(&affinity, file_field(path_join("/proc/self/status", ""), "Cpus_allowed_list").text);
    if (at_pytorch)
        look_at_pytorch();
}

void settings_describe(struct fact_book *book)
{
    fact_book_add(book, FACT_CPU_AFFINITY, commonest(&affinity));
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        fact_book_add(book, path_join(FACT_PREFIX_SETTING "torch.", switches[i].key).text,
                      commonest(&torch.tallies[i]));
}
