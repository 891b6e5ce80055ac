#include "analyzer/plan/parameters.h"

#define PARAMETER_VALUE(name, value) .name = (value),

const struct parameters default_parameters = {PARAMETERS(PARAMETER_VALUE)};
