/* A chunk's payload back into its tables. common/trace/packer.h is its inverse. */
#ifndef PARSER_FORMATS_NATIVE_UNPACKER_H
#define PARSER_FORMATS_NATIVE_UNPACKER_H

#include "common/trace/header.h"
#include "common/trace/tables.h"

/* All zeroes is ready for use. What it holds lasts until the next chunk. */
struct unpacker {
    struct trace_tables tables;
    ARRAY(const char *) strings; /* the first is "" */
    const char *defect;          /* why the chunk cannot be used; else NULL */
    bool skims; /* set by the caller: ops, calls and sites are then left without rows */
    size_t skimmed_ops;
    ARRAY(uint8_t) plain;
    ARRAY(uint32_t) unfinished;
    struct ZSTD_DCtx_s *zstd;
};

/*
 * Fails only for want of memory. Where it leaves no defect, there is one process row, every
 * reference is in range, and every time lies from 0 to TIME_LIMIT.
 */
MUST_CHECK bool unpack(struct unpacker *unpacker, const struct trace_header *header,
                       const uint8_t *payload, struct error *err);
void unpacker_free(struct unpacker *unpacker);

/* Whether its times lie from 0 to TIME_LIMIT. */
bool unpacker_header_is_sound(const struct trace_header *header);
/* The part of `unpack` that judges the tables. NULL where they are sound. */
const char *unpacker_find_defect(const struct unpacker *unpacker,
                                 const struct trace_header *header);

#endif
