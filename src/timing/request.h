// What an SM asks of L2.
#pragma once

#include "timing/cache.h"

enum {
    TIMING_BULK_QUEUE = UINT8_MAX
};

enum timing_request_kind {
    TIMING_READ,
    TIMING_WRITE,
    TIMING_UPDATE, // an atomic or a reduction
};

enum timing_operand {
    TIMING_INTEGERS,
    TIMING_FLOATS,
    TIMING_DOUBLES,
};

// Some sectors of one line.
struct timing_request {
    uint64_t line;
    uint64_t time;   // when it leaves the SM
    uint32_t delay;  // of its answer, beyond that of a load's
    uint8_t kind;    // enum timing_request_kind
    uint8_t sectors; // a bit for each
    bool has_reply;  // with data
    uint8_t operand; // enum timing_operand, of an update
    bool is_local;
    bool is_single; // a read that cannot join another
    uint8_t queue;  // its warp's slot, or TIMING_BULK_QUEUE
    bool is_dense;  // an update that changes every word of its sectors equally often
    // For each sector: the bytes of a write, or the passes of an update.
    uint8_t amounts[TIMING_LINE_SECTORS];
};

static inline bool timing_is_partial_write(const struct timing_request *request) {
    const uint8_t *bytes = request->amounts;
    return request->kind == TIMING_WRITE &&
           (bytes[0] | bytes[1] | bytes[2] | bytes[3]) % TIMING_SECTOR_BYTES;
}

// The rounds that an update takes: each changes any one word once.
static inline unsigned timing_count_rounds(const struct timing_request *request) {
    const uint8_t *repeats = request->amounts;
    return (unsigned)max_u64(max_u64(repeats[0], repeats[1]), max_u64(repeats[2], repeats[3]));
}

// A sector counts in each round of an update that it takes part in.
static inline unsigned timing_count_passes(const struct timing_request *request) {
    const uint8_t *repeats = request->amounts;
    return request->kind == TIMING_UPDATE
               ? (unsigned)(repeats[0] + repeats[1] + repeats[2] + repeats[3])
               : timing_count_sectors(request->sectors);
}

// What it takes of a link on its way out. Only a write of whole sectors needs no header.
static inline unsigned timing_outward_bytes(const struct timing_request *request) {
    if (request->kind == TIMING_READ) {
        return TIMING_SECTOR_BYTES;
    }
    const unsigned headers = request->kind == TIMING_UPDATE
                                 ? timing_count_rounds(request) * TIMING_SECTOR_BYTES / 2
                                 : timing_is_partial_write(request) * TIMING_SECTOR_BYTES;
    return timing_count_passes(request) * TIMING_SECTOR_BYTES + headers;
}

static inline unsigned timing_reply_bytes(const struct timing_request *request) {
    return request->has_reply ? timing_count_passes(request) * TIMING_SECTOR_BYTES : 0;
}
