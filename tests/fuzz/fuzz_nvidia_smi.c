/* Seeds: tests/fixtures/nvidia-smi */
#include "tests/fuzz/text_harness.h"
