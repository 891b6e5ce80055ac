#ifndef TRACER_CODE_HASH_H
#define TRACER_CODE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Traces store the result, and compare it with other releases': it must never change. */
uint64_t hash_bytes(const void *bytes, size_t size);

#endif
