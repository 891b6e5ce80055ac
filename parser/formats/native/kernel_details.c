/* A chunk's codes, operands and counts, into the model. */
#include <string.h>

#include "parser/formats/native/image.h"

static bool intern(struct run *run, const struct unpacker *chunk, int64_t number, uint32_t *id,
                   struct error *err)
{
    const char *text = chunk->strings.items[number];
    return run_intern_string(run, text, strlen(text), id, err);
}

static bool add_codes(struct run *run, const struct unpacker *chunk, struct error *err)
{
    const struct code_row *rows = trace_rows(&chunk->tables, TABLE_CODES);
    for (size_t i = 0; i < trace_row_count(&chunk->tables, TABLE_CODES); i++) {
        const struct code_row *row = &rows[i];
        struct kernel_code code = {.facts = {
                                       .hash = (uint64_t)row->hash,
                                       .spills = row->spills,
                                       .bytes = row->bytes,
                                       .registers = row->registers,
                                       .register_cap = row->register_cap,
                                       .frame_bytes = row->frame_bytes,
                                       .sm = row->sm,
                                       .ptx_sm = row->ptx_sm,
                                       .toolkit = row->toolkit,
                                   }};
        if ((uint64_t)row->origin <= CODE_JIT)
            code.facts.origin = row->origin;
        if (!intern(run, chunk, row->name, &code.name, err) ||
            !ARRAY_PUSH(&run->kernels.codes, err, code))
            return false;
    }
    return true;
}

/* The count of numbers in "8,1,2160"; -1 for other text, or for too many. */
static int parse_numbers(const char *text, int64_t numbers[OPERAND_MAX_RANK])
{
    int count = 0;
    for (char *end; *text; text = end + (*end == ',')) {
        if (count == OPERAND_MAX_RANK)
            return -1;
        numbers[count++] = strtoll(text, &end, 10);
        if (end == text)
            return -1;
    }
    return count;
}

/* A tensor that the model has no room for is left out. */
static bool add_operand(struct run *run, const struct unpacker *chunk,
                        const struct operand_row *row, struct operand_list *list, struct error *err)
{
    struct operand operand = {.position = row->position, .has_strides = true};
    int rank = parse_numbers(chunk->strings.items[row->sizes], operand.sizes);
    if (list->count == OPERAND_MAX_COUNT || rank < 0 ||
        rank != parse_numbers(chunk->strings.items[row->strides], operand.strides))
        return true;
    operand.rank = rank;
    list->items[list->count] = operand;
    return intern(run, chunk, row->type, &list->items[list->count++].type, err);
}

static bool add_operands(struct image *image, const struct unpacker *chunk, struct error *err)
{
    const struct operand_row *rows = trace_rows(&chunk->tables, TABLE_OPERANDS);
    size_t count = trace_row_count(&chunk->tables, TABLE_OPERANDS);
    struct operand_list list = {0};
    for (size_t i = 0; i < count; i++) {
        if (!add_operand(image->run, chunk, &rows[i], &list, err))
            return false;
        if (i + 1 < count && rows[i + 1].correlation == rows[i].correlation)
            continue;
        if (!intern(image->run, chunk, rows[i].operator_name, &list.operator_name, err) ||
            !run_add_operands(image->run, image->process, rows[i].correlation, &list, err))
            return false;
        list.count = 0;
    }
    return true;
}

static bool add_counts(struct image *image, const struct unpacker *chunk, struct error *err)
{
    const struct count_row *rows = trace_rows(&chunk->tables, TABLE_COUNTS);
    for (size_t i = 0; i < trace_row_count(&chunk->tables, TABLE_COUNTS); i++) {
        const struct count_row *row = &rows[i];
        struct trace_span span = {row->start, row->start + row->duration};
        if ((uint64_t)row->counter >= TRACE_COUNTER_COUNT || row->value < 0 || row->peak < 0 ||
            !event_clock_place(&image->clock, &span))
            continue;
        struct trace_count count = {span.start, span.end, row->value, row->peak, 0, row->counter};
        if (!image_device(image, row->device, &count.device, err) ||
            !ARRAY_PUSH(&image->run->kernels.counts, err, count))
            return false;
    }
    return true;
}

bool image_add_kernel_details(struct image *image, const struct unpacker *chunk, struct error *err)
{
    return add_codes(image->run, chunk, err) && add_operands(image, chunk, err) &&
           add_counts(image, chunk, err);
}
