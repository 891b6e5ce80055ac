/*
 * 1. .eh_frame_hdr is a sorted index of functions. A binary search gives the function's entry
 * (FDE), which points to an entry that many share (CIE).
 * 2. Each holds a small program. Running both up to the address gives the rule. For example,
 *    "advance 1; the frame is at sp + 16; rbp is saved at frame - 16" describes `push rbp`.
 * Only three registers matter for finding callers, so all others are passed over.
 */
#include "tracer/sites/unwind_rule.h"

#include <string.h>

#include "tracer/sites/objects.h"
#include "tracer/sites/peek.h"

#ifdef __aarch64__
enum { DWARF_FP = 29, DWARF_RETURN = 30, DWARF_SP = 31 };
#else
enum { DWARF_FP = 6, DWARF_SP = 7, DWARF_RETURN = 16 };
#endif

enum { MAX_REMEMBERED = 8, MAX_ENTRY = 1 << 20, POINTER_IS_RELATIVE = 0x10, LOST = INT32_MIN };

struct reader {
    const char *at, *end;
    bool has_failed;
    const char *window_start;
    size_t window_size;
    uint8_t window[512];
};

static uint8_t read_byte(struct reader *reader)
{
    if ((uintptr_t)reader->at - (uintptr_t)reader->window_start >= reader->window_size) {
        reader->window_start = reader->at;
        reader->window_size =
            reader->has_failed ? 0 : peek_prefix(reader->window, reader->at, sizeof reader->window);
        reader->has_failed = reader->window_size == 0;
    }
    return reader->has_failed ? 0 : reader->window[reader->at++ - reader->window_start];
}

static uint64_t read_fixed(struct reader *reader, int size)
{
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value |= (uint64_t)read_byte(reader) << (8 * i);
    return value;
}

static int64_t read_leb(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;
    int shift = 0;
    uint8_t byte;
    do {
        byte = read_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while ((byte & 0x80) && shift < 28);
    return is_signed && (byte & 0x40) ? (int64_t)value - (INT64_C(1) << shift) : (int64_t)value;
}

static uintptr_t read_pointer(struct reader *reader, uint8_t encoding)
{
    enum { NATIVE = 0, U32 = 3, U64 = 4, S32 = 11, S64 = 12 };
    uintptr_t base = (encoding & 0x70) == POINTER_IS_RELATIVE ? (uintptr_t)reader->at : 0;
    int format = encoding & 0x0f;
    if (format == U32 || format == S32) {
        uint32_t value = (uint32_t)read_fixed(reader, 4);
        return base + (format == S32 ? (uintptr_t)(intptr_t)(int32_t)value : value);
    }
    reader->has_failed |= format != NATIVE && format != U64 && format != S64;
    return base + read_fixed(reader, 8);
}

static void open_entry(struct reader *reader, const char *entry)
{
    reader->at = entry;
    reader->window_start = NULL;
    reader->window_size = 0;
    reader->has_failed = false;
    uint64_t length = read_fixed(reader, 4);
    reader->has_failed |= length > MAX_ENTRY;
    reader->end = reader->has_failed ? entry : reader->at + length;
}

/* The entry of the last function that begins at or before the address. */
static const char *find_entry(const char *index, uintptr_t address)
{
    static const uint8_t usual[] = {1, 0x1b, 0x03, 0x3b}; /* every linker's version and encodings */
    struct {
        uint8_t format[4];
        int32_t frames;
        uint32_t count;
    } header;
    if (!peek(&(struct memory){0}, &header, index, sizeof header) ||
        memcmp(header.format, usual, sizeof usual) != 0)
        return NULL;
    const char *entry = NULL;
    for (size_t low = 0, high = header.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int32_t row[2];
        if (!peek(&(struct memory){0}, row, index + sizeof header + middle * sizeof row,
                  sizeof row))
            return NULL;
        if ((uintptr_t)(index + row[0]) > address) {
            high = middle;
        } else {
            entry = index + row[1];
            low = middle + 1;
        }
    }
    return entry;
}

struct machine {
    int64_t code_unit, data_unit;
    uint8_t pointer_encoding;
    bool has_extras;
    uintptr_t place, target;
    struct unwind_rule rule, initial, remembered[MAX_REMEMBERED];
    size_t depth;
};

static void read_common(struct reader *reader, struct machine *machine)
{
    char extras[8] = "";
    reader->at += 4 + 1; /* its ID and version */
    for (size_t i = 0; i < sizeof extras - 1 && (extras[i] = (char)read_byte(reader));)
        i++;
    machine->code_unit = read_leb(reader, false);
    machine->data_unit = read_leb(reader, true);
    read_byte(reader); /* the column of the return address */
    machine->has_extras = extras[0] == 'z';
    if (!machine->has_extras)
        return;
    int64_t size = read_leb(reader, false);
    const char *program = reader->at + size;
    for (const char *letter = extras + 1; *letter; letter++) {
        uint8_t encoding = strchr("LPR", *letter) ? read_byte(reader) : 0;
        if (*letter == 'R')
            machine->pointer_encoding = encoding;
        if (*letter == 'P')
            read_pointer(reader, encoding);
    }
    reader->at = program;
}

static void set_saved(struct machine *machine, int64_t column, int64_t offset)
{
    if (column == DWARF_RETURN)
        machine->rule.return_address = (int32_t)offset;
    if (column == DWARF_FP)
        machine->rule.frame_pointer = (int32_t)offset;
}

static void restore(struct machine *machine, int64_t column)
{
    const struct unwind_rule *initial = &machine->initial;
    set_saved(machine, column,
              column == DWARF_FP ? initial->frame_pointer : initial->return_address);
}

static void set_base(struct machine *machine, int64_t column)
{
    machine->rule.base = column == DWARF_SP   ? UNWIND_FROM_SP
                         : column == DWARF_FP ? UNWIND_FROM_FP
                                              : UNWIND_STOP;
}

enum operation {
    NOTHING,
    SET_PLACE,
    ADVANCE_1,
    ADVANCE_2,
    ADVANCE_4,
    SAVED,
    RESTORE,
    UNDEFINED,
    SAME_VALUE,
    IN_REGISTER,
    REMEMBER,
    RECALL,
    FRAME,
    FRAME_BASE,
    FRAME_OFFSET,
    FRAME_EXPRESSION,
    SAVED_EXPRESSION,
    SAVED_SIGNED,
    FRAME_SIGNED,
    FRAME_OFFSET_SIGNED,
    SIGN_RETURN_ADDRESS = 0x2d,
    ARGUMENTS_SIZE,
};

/* The operations whose first operand is a register. */
static void run_on_column(struct reader *reader, struct machine *machine, enum operation operation)
{
    int64_t column = read_leb(reader, false);
    bool is_signed = operation == SAVED_SIGNED || operation == FRAME_SIGNED;
    bool has_operand = operation != RESTORE && operation != UNDEFINED && operation != SAME_VALUE &&
                       operation != FRAME_BASE;
    int64_t operand = has_operand ? read_leb(reader, is_signed) : 0;
    if (operation == SAVED_EXPRESSION)
        reader->at += operand;
    if (operation == FRAME || operation == FRAME_SIGNED)
        machine->rule.offset = (int32_t)(is_signed ? operand * machine->data_unit : operand);
    if (operation == FRAME || operation == FRAME_SIGNED || operation == FRAME_BASE)
        set_base(machine, column);
    else if (operation == SAVED || operation == SAVED_SIGNED)
        set_saved(machine, column, operand * machine->data_unit);
    else if (operation == RESTORE)
        restore(machine, column);
    else
        set_saved(machine, column, operation == SAME_VALUE ? 0 : LOST);
}

/*
 * Two are known: gcc's for a function that aligns its stack, as many of cuBLAS's do, and the
 * linker's for the stubs of the PLT, each of which pushes a word near its end.
 */
static void read_frame_expression(struct reader *reader, struct machine *machine)
{
    enum { REGISTER_PLUS = 0x70, LOAD = 0x06, STUB_SIZE = 16, STUB_PUSHED = 11 };
    struct unwind_rule *rule = &machine->rule;
    int64_t size = read_leb(reader, false);
    const char *end = reader->at + size;
    int base = read_byte(reader) - REGISTER_PLUS;
    rule->offset = (int32_t)read_leb(reader, true);
    uint8_t next = read_byte(reader);
    rule->base = UNWIND_STOP;
    if (base == DWARF_FP && next == LOAD && reader->at == end)
        rule->base = UNWIND_REALIGNED;
    if (base == DWARF_SP && next == REGISTER_PLUS + DWARF_RETURN) {
        rule->base = UNWIND_FROM_SP;
        rule->offset += machine->target % STUB_SIZE >= STUB_PUSHED ? (int32_t)sizeof(void *) : 0;
    }
    reader->at = end;
}

static void run_operation(struct reader *reader, struct machine *machine, uint8_t operation)
{
    switch (operation) {
    case NOTHING:
    case SIGN_RETURN_ADDRESS:
        break;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        machine->place += read_fixed(reader, 1 << (operation - ADVANCE_1)) * machine->code_unit;
        break;
    case REMEMBER:
        reader->has_failed |= machine->depth == MAX_REMEMBERED;
        machine->remembered[machine->depth++ % MAX_REMEMBERED] = machine->rule;
        break;
    case RECALL:
        reader->has_failed |= machine->depth == 0;
        machine->rule = machine->remembered[--machine->depth % MAX_REMEMBERED];
        break;
    case FRAME_OFFSET:
        machine->rule.offset = (int32_t)read_leb(reader, false);
        break;
    case FRAME_OFFSET_SIGNED:
        machine->rule.offset = (int32_t)(read_leb(reader, true) * machine->data_unit);
        break;
    case FRAME_EXPRESSION:
        read_frame_expression(reader, machine);
        break;
    case ARGUMENTS_SIZE:
        read_leb(reader, false);
        break;
    default:
        reader->has_failed |= operation == SET_PLACE || operation > FRAME_SIGNED;
        run_on_column(reader, machine, operation);
    }
}

/* Three operations hold their first operand in their low bits. */
static void run(struct reader *reader, struct machine *machine)
{
    enum { SHORT_ADVANCE = 1, SHORT_SAVED, SHORT_RESTORE };
    while (!reader->has_failed && reader->at < reader->end && machine->place <= machine->target) {
        uint8_t byte = read_byte(reader);
        int operand = byte & 0x3f;
        if (byte >> 6 == SHORT_ADVANCE)
            machine->place += (uintptr_t)(operand * machine->code_unit);
        else if (byte >> 6 == SHORT_SAVED)
            set_saved(machine, operand, read_leb(reader, false) * machine->data_unit);
        else if (byte >> 6 == SHORT_RESTORE)
            restore(machine, operand);
        else
            run_operation(reader, machine, byte);
    }
}

struct unwind_rule unwind_rule_find(uintptr_t address)
{
    const struct unwind_rule none = {.function = address};
    struct object object;
    const char *entry =
        objects_find(address, &object) ? find_entry(object.unwind_index, address) : NULL;
    if (!entry)
        return none;
    struct reader own, common;
    struct machine machine = {.target = address, .rule.base = UNWIND_STOP};
    open_entry(&own, entry);
    const char *common_entry = own.at;
    common_entry -= read_fixed(&own, 4);
    open_entry(&common, common_entry);
    read_common(&common, &machine);
    uintptr_t function = read_pointer(&own, machine.pointer_encoding);
    uintptr_t size = read_pointer(&own, machine.pointer_encoding & 0x0f);
    int64_t extras = machine.has_extras ? read_leb(&own, false) : 0;
    own.at += extras;
    if (own.has_failed || common.has_failed || address - function >= size)
        return none;
    machine.place = function;
    run(&common, &machine);
    machine.initial = machine.rule;
    run(&own, &machine);
    struct unwind_rule rule = machine.rule;
    rule.function = function;
    if (own.has_failed || common.has_failed || rule.return_address == LOST)
        rule.base = UNWIND_STOP;
    return rule;
}
