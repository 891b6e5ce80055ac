#include "tracer/nvtx/handlers.h"

#include <pthread.h>
#include <wchar.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "common/array.h"
#include "common/utf8.h"
#include "tracer/nvtx/ranges.h"

/* Handles of domains and of registered strings are their interned texts. */

struct utf8 {
    char text[2048];
};

/* Whatever the locale. A text that is too long is cut. */
static const char *narrow(const wchar_t *wide, struct utf8 *utf8)
{
    char *out = utf8->text;
    for (; wide && *wide && out + 4 < utf8->text + sizeof utf8->text; wide++)
        out += utf8_encode(out, (uint32_t)*wide <= 0x10FFFF ? (uint32_t)*wide : '?');
    *out = '\0';
    return utf8->text;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *message_of(const nvtxEventAttributes_t *attributes, struct utf8 *utf8)
{
    switch (attributes ? attributes->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return or_empty(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(attributes->message.unicode, utf8);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return or_empty((const char *)attributes->message.registered);
    default:
        return "";
    }
}

static int push_in_domain(const char *domain, const nvtxEventAttributes_t *attributes)
{
    struct utf8 utf8;
    return ranges_push(domain, message_of(attributes, &utf8));
}

static int push_described(const nvtxEventAttributes_t *attributes)
{
    return push_in_domain(NULL, attributes);
}

static int push(const char *name)
{
    return ranges_push(NULL, or_empty(name));
}

static int push_wide(const wchar_t *name)
{
    struct utf8 utf8;
    return push(narrow(name, &utf8));
}

static int pop(void)
{
    return ranges_pop(NULL);
}

static uint64_t start_in_domain(const char *domain, const nvtxEventAttributes_t *attributes)
{
    struct utf8 utf8;
    return ranges_start(domain, message_of(attributes, &utf8));
}

static uint64_t start_described(const nvtxEventAttributes_t *attributes)
{
    return start_in_domain(NULL, attributes);
}

static uint64_t start(const char *name)
{
    return ranges_start(NULL, or_empty(name));
}

static uint64_t start_wide(const wchar_t *name)
{
    struct utf8 utf8;
    return start(narrow(name, &utf8));
}

static void end_in_domain(const char *domain, uint64_t id)
{
    (void)domain;
    ranges_end(id);
}

static const char *create_domain(const char *name)
{
    return name && *name ? ranges_intern(name) : NULL;
}

static const char *create_domain_wide(const wchar_t *name)
{
    struct utf8 utf8;
    return create_domain(narrow(name, &utf8));
}

static const char *register_string(const char *domain, const char *text)
{
    (void)domain;
    return ranges_intern(or_empty(text));
}

static const char *register_string_wide(const char *domain, const wchar_t *text)
{
    struct utf8 utf8;
    return register_string(domain, narrow(text, &utf8));
}

#define CORE(call, handler)                                                                        \
    {                                                                                              \
        NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_##call, (NvtxFunctionPointer)(handler)                 \
    }
#define DOMAIN(call, handler)                                                                      \
    {                                                                                              \
        NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_Domain##call, (NvtxFunctionPointer)(handler)         \
    }

/* NVTX makes the calls that are not here do nothing. */
static const struct {
    NvtxCallbackModule module;
    unsigned slot;
    NvtxFunctionPointer handler;
} handlers[] = {
    CORE(RangePushA, push),
    CORE(RangePushW, push_wide),
    CORE(RangePushEx, push_described),
    CORE(RangePop, pop),
    CORE(RangeStartA, start),
    CORE(RangeStartW, start_wide),
    CORE(RangeStartEx, start_described),
    CORE(RangeEnd, ranges_end),
    DOMAIN(RangePushEx, push_in_domain),
    DOMAIN(RangePop, ranges_pop),
    DOMAIN(RangeStartEx, start_in_domain),
    DOMAIN(RangeEnd, end_in_domain),
    DOMAIN(CreateA, create_domain),
    DOMAIN(CreateW, create_domain_wide),
    DOMAIN(RegisterStringA, register_string),
    DOMAIN(RegisterStringW, register_string_wide),
};

bool nvtx_install_handlers(nvtx_get_table *get_table)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const NvtxExportTableCallbacks *callbacks = get_table ? get_table(NVTX_ETID_CALLBACKS) : NULL;
    if (!callbacks)
        return false;
    pthread_once(&once, ranges_init);
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        NvtxFunctionTable slots = NULL;
        unsigned count = 0;
        if (callbacks->GetModuleFunctionTable(handlers[i].module, &slots, &count) && slots &&
            handlers[i].slot < count && slots[handlers[i].slot])
            *slots[handlers[i].slot] = handlers[i].handler;
    }
    return true;
}
