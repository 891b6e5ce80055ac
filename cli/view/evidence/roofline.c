#include "cli/view/evidence/evidence.h"

/* Orin and Thor count no traffic to memory, so there the bytes are L2's. */
struct roofline roofline_of(const struct usage *usage)
{
    bool is_of_l2 = isnan(usage->shares[UNIT_MEMORY]);
    double bytes = usage->amounts[is_of_l2 ? AMOUNT_L2 : AMOUNT_MEMORY];
    double instructions = usage->amounts[AMOUNT_INSTRUCTIONS];
    double rate = instructions / usage->measured_ns;
    struct roofline point = {
        .is_of_l2 = is_of_l2,
        .intensity = instructions / bytes,
        .rate = rate,
        .peak_rate = rate / usage->shares[UNIT_INSTRUCTIONS],
        .peak_bandwidth =
            bytes / usage->measured_ns / usage->shares[is_of_l2 ? UNIT_L2 : UNIT_MEMORY],
    };
    point.is_known = isnormal(point.intensity * point.peak_rate * point.peak_bandwidth) &&
                     point.intensity > 0 && point.peak_bandwidth > 0 && point.peak_rate > 0;
    return point;
}
