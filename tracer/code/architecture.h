/* The architecture whose cubins the driver loads just as the program gave them. */
#ifndef TRACER_CODE_ARCHITECTURE_H
#define TRACER_CODE_ARCHITECTURE_H

#include <stdint.h>

/* On the thread that starts CUDA. */
void architecture_prepare(void);

/* 87 for sm_87, or 0 where there is no single one. CUDA must have started. */
uint32_t architecture_in_use(void);

#endif
