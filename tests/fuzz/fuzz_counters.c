/* Seeds: tests/fixtures/counters */
#include "tests/fuzz/text_harness.h"
