#include "parser/formats/text/counters/metrics.h"

#include "common/array.h"
#include "parser/formats/text/number.h"
#include "parser/formats/text/scan.h"

enum { SECTOR_BYTES = 32 };

#define OF_ACTIVE ".avg.pct_of_peak_sustained_active"
#define OF_ELAPSED ".avg.pct_of_peak_sustained_elapsed"

static const struct term {
    const char *name;
    enum metric metric;
    enum quantity quantity;
    int factor; /* 0 stands for 1 */
} vocabulary[] = {
    {"Duration", METRIC_DURATION, QUANTITY_TIME, 0},
    {"gpu__time_duration.sum", METRIC_DURATION, QUANTITY_TIME, 0},
    {"gpu__time_duration.avg", METRIC_DURATION, QUANTITY_TIME, 0},
    {"dram__bytes.sum", METRIC_DRAM_BYTES, QUANTITY_SIZE, 0},
    {"dram__bytes_read.sum", METRIC_DRAM_READ, QUANTITY_SIZE, 0},
    {"dram__bytes_write.sum", METRIC_DRAM_WRITTEN, QUANTITY_SIZE, 0},
    {"dram__bytes_op_read.sum", METRIC_DRAM_READ, QUANTITY_SIZE, 0},
    {"dram__bytes_op_write.sum", METRIC_DRAM_WRITTEN, QUANTITY_SIZE, 0},
    {"dram__bytes.sum.per_second", METRIC_DRAM_RATE, QUANTITY_RATE, 0},
    {"Memory Throughput", METRIC_DRAM_RATE, QUANTITY_RATE, 0},
    {"lts__t_bytes.sum", METRIC_L2_BYTES, QUANTITY_SIZE, 0},
    {"lts__t_sectors.sum", METRIC_L2_BYTES, QUANTITY_NONE, SECTOR_BYTES},
    {"Executed Instructions", METRIC_INSTRUCTIONS, QUANTITY_NONE, 0},
    {"smsp__inst_executed.sum", METRIC_INSTRUCTIONS, QUANTITY_NONE, 0},
    {"sm__inst_executed.sum", METRIC_INSTRUCTIONS, QUANTITY_NONE, 0},
    {"Achieved Occupancy", METRIC_OCCUPANCY, QUANTITY_PERCENT, 0},
    {"sm__warps_active" OF_ACTIVE, METRIC_OCCUPANCY, QUANTITY_PERCENT, 0},
    {"sm__pipe_tensor_cycles_active" OF_ACTIVE, METRIC_TENSOR_USE, QUANTITY_PERCENT, 0},
    {"sm__pipe_tensor_cycles_active" OF_ELAPSED, METRIC_TENSOR_USE, QUANTITY_PERCENT, 0},
    {"Compute (SM) Throughput", METRIC_COMPUTE_THROUGHPUT, QUANTITY_PERCENT, 0},
    {"Compute (SM) [%]", METRIC_COMPUTE_THROUGHPUT, QUANTITY_PERCENT, 0},
    {"SM [%]", METRIC_COMPUTE_THROUGHPUT, QUANTITY_PERCENT, 0},
    {"sm__throughput" OF_ELAPSED, METRIC_COMPUTE_THROUGHPUT, QUANTITY_PERCENT, 0},
    {"Memory Throughput", METRIC_MEMORY_THROUGHPUT, QUANTITY_PERCENT, 0},
    {"Memory [%]", METRIC_MEMORY_THROUGHPUT, QUANTITY_PERCENT, 0},
    {"gpu__compute_memory_throughput" OF_ELAPSED, METRIC_MEMORY_THROUGHPUT, QUANTITY_PERCENT, 0},
    {"Registers Per Thread", METRIC_REGISTERS, QUANTITY_NONE, 0},
    {"launch__registers_per_thread", METRIC_REGISTERS, QUANTITY_NONE, 0},
    {"Static Shared Memory Per Block", METRIC_STATIC_SHARED, QUANTITY_SIZE, 0},
    {"launch__shared_mem_per_block_static", METRIC_STATIC_SHARED, QUANTITY_SIZE, 0},
    {"Dynamic Shared Memory Per Block", METRIC_DYNAMIC_SHARED, QUANTITY_SIZE, 0},
    {"launch__shared_mem_per_block_dynamic", METRIC_DYNAMIC_SHARED, QUANTITY_SIZE, 0},
    {"Grid Size", METRIC_BLOCKS, QUANTITY_NONE, 0},
    {"launch__grid_size", METRIC_BLOCKS, QUANTITY_NONE, 0},
    {"Block Size", METRIC_THREADS, QUANTITY_NONE, 0},
    {"launch__block_size", METRIC_THREADS, QUANTITY_NONE, 0},

    /* nvprof's, which have no units. */
    {"dram_read_bytes", METRIC_DRAM_READ, QUANTITY_NONE, 0},
    {"dram_write_bytes", METRIC_DRAM_WRITTEN, QUANTITY_NONE, 0},
    {"dram_read_transactions", METRIC_DRAM_READ, QUANTITY_NONE, SECTOR_BYTES},
    {"dram_write_transactions", METRIC_DRAM_WRITTEN, QUANTITY_NONE, SECTOR_BYTES},
    {"l2_read_transactions", METRIC_L2_READ, QUANTITY_NONE, SECTOR_BYTES},
    {"l2_write_transactions", METRIC_L2_WRITTEN, QUANTITY_NONE, SECTOR_BYTES},
    {"inst_executed", METRIC_INSTRUCTIONS, QUANTITY_NONE, 0},
    {"achieved_occupancy", METRIC_OCCUPANCY, QUANTITY_NONE, 0},
};

size_t metric_name_length(const char *text)
{
    size_t longest = 0;
    for (const struct term *term = vocabulary; term < vocabulary + COUNT_OF(vocabulary); term++) {
        size_t length = strlen(term->name);
        if (length > longest && strncasecmp(text, term->name, length) == 0 &&
            (!text[length] || is_blank(text[length])))
            longest = length;
    }
    return longest;
}

/* "usecond", "ms", "Kbyte/block", "Gbyte/s" or "%". Any other counts something, such as "inst". */
static struct unit parse_unit(const char *text)
{
    static const char prefixes[] = "KMGT";
    const char *at = text, *prefix = *text ? strchr(prefixes, *text) : NULL;
    double scale = 1;
    for (const char *step = prefixes; prefix && step <= prefix; step++)
        scale *= 1000;
    at += prefix != NULL;
    if (scan_text(&at, "byte")) {
        bool is_rate = text_equals(at, "/s") || text_equals(at, "/second");
        return (struct unit){text, is_rate ? QUANTITY_RATE : QUANTITY_SIZE, scale, scale};
    }
    at = text;
    const struct unit *unit = unit_scan(&at);
    return unit ? *unit : (struct unit){text, QUANTITY_NONE, 1, 1};
}

/*
 * Both tools follow the locale. A lone mark before three digits groups them in a base unit, and is
 * the decimal mark in a larger one, which is chosen to keep the number short.
 */
static char decimal_mark_of(const struct numeral *numeral)
{
    char mark = numeral_decimal_mark(numeral, false);
    if (mark)
        return mark;
    return memchr(numeral->text, '.', numeral->length) ? ',' : '.';
}

bool metric_read(double *values, const char *name, const char *unit_name, const char *value,
                 struct error *err)
{
    struct unit unit = parse_unit(unit_name);
    const struct term *term = vocabulary, *end = vocabulary + COUNT_OF(vocabulary);
    while (term < end && !(term->quantity == unit.quantity && strcasecmp(term->name, name) == 0))
        term++;
    if (term == end || !*value || strchr("-nN(", *value)) /* "n/a", "nan" or "(!) n/a" */
        return true;
    const char *at = value;
    struct numeral numeral;
    struct number number;
    if (!numeral_scan(&at, true, &numeral) || numeral.is_cut ||
        (*at && !text_starts_with(at, " (")))
        return FAIL(err, "\"%.40s\" for %s is not a number", value, name);
    numeral.unit = &unit;
    int64_t in_range;
    if (!numeral_value(&numeral, decimal_mark_of(&numeral), &number, err))
        return false;
    number.value *= unit.scale * (term->factor ? term->factor : 1);
    values[term->metric] = (double)number.value / (unit.quantity == QUANTITY_PERCENT ? 100 : 1);
    return number_round(number.value, &in_range, err);
}
