#include "tracer/code/code.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "common/interner.h"
#include "tracer/base/clock.h"
#include "tracer/base/loaded.h"
#include "tracer/code/architecture.h"
#include "tracer/code/cubin.h"
#include "tracer/code/fatbin.h"
#include "tracer/code/hash.h"
#include "tracer/code/jit.h"
#include "tracer/output/journal.h"

enum {
    MAX_KERNELS = 200000, /* about 24 MB; without lazy loading a process has most of that unused */
    RECENT_COUNT = 1024,
};

/* One name can have different code in several modules. */
struct variant {
    struct code_facts code;
    int64_t loaded_at;
    const char *name; /* only once it has run */
    uint32_t earlier; /* the one before it with this name, or NO_ID */
    uint32_t launch_registers;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct interner hashes; /* of names, which would take ten times the memory */
    ARRAY(uint32_t) latest; /* a variant for each of those */
    ARRAY(struct variant) variants;
    struct arena names;
    struct jit_log jit;
    bool has_new_jit;
} loaded;
static atomic_uint module_count;
static bool is_wanted;

static void report(const struct error *err)
{
    static atomic_flag has_reported = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_reported))
        journal_add_fact("not_checked.code", "a module was not read: %s", err->message);
}

static bool add_variant(uint64_t name, const struct code_facts *code, int64_t time,
                        struct error *err)
{
    uint32_t id;
    if (loaded.variants.count == MAX_KERNELS)
        return FAIL(err, "the program has loaded over %d kernels", MAX_KERNELS);
    if (!ARRAY_RESERVE(&loaded.latest, 1, err) ||
        !interner_add(&loaded.hashes, &name, sizeof name, &id, err))
        return false;
    if (id == loaded.latest.count)
        loaded.latest.items[loaded.latest.count++] = NO_ID;
    uint32_t latest = loaded.latest.items[id];
    for (uint32_t i = latest; i != NO_ID; i = loaded.variants.items[i].earlier)
        if (loaded.variants.items[i].code.hash == code->hash)
            return true;
    if (!ARRAY_PUSH(&loaded.variants, err,
                    (struct variant){.code = *code, .loaded_at = time, .earlier = latest}))
        return false;
    loaded.latest.items[id] = (uint32_t)loaded.variants.count - 1;
    return true;
}

static void add_kernel(void *time, const char *name, const struct code_facts *code)
{
    struct error err;
    uint64_t hash = hash_bytes(name, strlen(name));
    pthread_mutex_lock(&lock);
    bool ok = add_variant(hash, code, *(int64_t *)time, &err);
    pthread_mutex_unlock(&lock);
    if (!ok)
        report(&err);
}

void code_prepare(const struct recording_options *options)
{
    is_wanted = !options->no_code;
    if (!is_wanted)
        return;
    int (*get_version)(int *) = loaded_symbol("libcuda.so", "cuDriverGetVersion");
    if (get_version)
        get_version(&loaded.jit.driver_release);
    architecture_prepare();
}

bool code_is_wanted(void)
{
    return is_wanted;
}

void code_on_module(const void *cubin, size_t size)
{
    struct error err;
    int64_t now = clock_event_now();
    if (!cubin_read(cubin, size, add_kernel, &now, &err))
        report(&err);
    module_count++;
}

/* The runtime passes a small record that points to the fatbin. Its version 2 lists several. */
static const void *unwrapped(const void *image)
{
    static const uint32_t wrapper_head[] = {0x466243b1, 1};
    const void *fatbin = image;
    if (memcmp(image, wrapper_head, sizeof wrapper_head) == 0)
        memcpy(&fatbin, (const char *)image + sizeof wrapper_head, sizeof fatbin);
    return fatbin;
}

bool code_on_library(const void *image)
{
    struct error ignored; /* CUPTI then shows the module */
    int64_t now = clock_event_now();
    uint32_t sm = architecture_in_use();
    if (sm == 0)
        return false;
    image = unwrapped(image);
    size_t size = cubin_size(image, sm);
    bool ok = size ? cubin_read(image, size, add_kernel, &now, &ignored)
                   : fatbin_read(image, fatbin_size(image), sm, add_kernel, &now, &ignored);
    module_count++;
    return ok;
}

/* A launch reports at least 16 registers, so the cubin's count need not equal it. */
static uint32_t distance(const struct variant *variant, uint32_t registers)
{
    uint32_t own = variant->code.registers;
    return own > registers ? own - registers : registers - own;
}

static void write_variant(struct trace_encoder *encoder, struct variant *variant)
{
    if (jit_made(&loaded.jit, &variant->code, variant->loaded_at))
        variant->code.origin = CODE_JIT;
    struct code_facts code = variant->code;
    code.registers = variant->launch_registers;
    trace_add_code(encoder, variant->name, &code);
}

/* A launch does not name its module: all variants that fit its registers best may be the one. */
static void write_variants(struct trace_encoder *encoder, const struct trace_op *op)
{
    size_t length = strlen(op->name);
    uint64_t hash = hash_bytes(op->name, length);
    uint32_t id = interner_find(&loaded.hashes, &hash, sizeof hash);
    uint32_t latest = id == NO_ID ? NO_ID : loaded.latest.items[id], least = UINT32_MAX;
    struct variant *variants = loaded.variants.items;
    for (uint32_t i = latest; i != NO_ID; i = variants[i].earlier)
        if (distance(&variants[i], op->registers) < least)
            least = distance(&variants[i], op->registers);
    for (uint32_t i = latest; i != NO_ID; i = variants[i].earlier) {
        struct error err;
        if (variants[i].name || distance(&variants[i], op->registers) != least)
            continue;
        variants[i].launch_registers = op->registers;
        variants[i].name = arena_copy(&loaded.names, op->name, length, &err);
        if (variants[i].name)
            write_variant(encoder, &variants[i]);
        else
            report(&err);
    }
}

void code_on_op(struct trace_encoder *encoder, const struct trace_op *op)
{
    /* CUPTI gives all launches of a kernel one copy of its name, so most need no look at it. */
    static struct recent {
        const char *name;
        uint32_t registers, module_count;
    } recent[RECENT_COUNT];
    struct recent launch = {op->name, op->registers, module_count};
    struct recent *slot = &recent[(uintptr_t)op->name / 16 % RECENT_COUNT];
    if (op->kind != TRACE_KERNEL || !op->name || memcmp(slot, &launch, sizeof launch) == 0)
        return;
    *slot = launch;
    pthread_mutex_lock(&lock);
    write_variants(encoder, op);
    pthread_mutex_unlock(&lock);
}

void code_on_jit(int64_t time)
{
    pthread_mutex_lock(&lock);
    jit_note(&loaded.jit, time);
    loaded.has_new_jit = true;
    pthread_mutex_unlock(&lock);
}

/* A kernel's record can come before that of its compilation. A reader prefers the row with JIT. */
void code_drain(struct trace_encoder *encoder)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; loaded.has_new_jit && i < loaded.variants.count; i++) {
        struct variant *variant = &loaded.variants.items[i];
        if (variant->name && variant->code.origin != CODE_JIT &&
            jit_made(&loaded.jit, &variant->code, variant->loaded_at))
            write_variant(encoder, variant);
    }
    loaded.has_new_jit = false;
    pthread_mutex_unlock(&lock);
}

void code_restate(struct trace_encoder *encoder)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < loaded.variants.count; i++)
        if (loaded.variants.items[i].name)
            write_variant(encoder, &loaded.variants.items[i]);
    pthread_mutex_unlock(&lock);
}
