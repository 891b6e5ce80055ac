#include "analyzer/rules/finding.h"

#include <math.h>

#include "common/text.h"

bool finding_is(const struct finding *finding, const char *variant)
{
    return finding->variant && text_equals(finding->variant, variant);
}

static struct finding_value value_named(const struct finding *finding, const char *name)
{
    for (size_t i = 0; i < MOST_FINDING_VALUES && finding->values[i].name; i++)
        if (text_equals(finding->values[i].name, name))
            return finding->values[i];
    return (struct finding_value){name, NAN, NULL};
}

double finding_number(const struct finding *finding, const char *name)
{
    return value_named(finding, name).number;
}

const char *finding_text(const struct finding *finding, const char *name)
{
    return value_named(finding, name).text;
}
