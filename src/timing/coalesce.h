// How the addresses of a warp's lanes fall into lines, sectors and banks.
#pragma once

#include "ir/ir.h"
#include "timing/cache.h"

enum {
    TIMING_WORD_BYTES = 4,
    TIMING_TAG_BANKS = 4,
    // A local access of 16 bytes reaches four rows of the interleaved memory in each lane.
    TIMING_MOST_LINES = 4 * WARP_LANES,
};

// What the lanes of one instruction did in one space. An address is a multiple of `size`.
struct timing_access {
    uint32_t lanes;
    uint32_t size;
    uint64_t addresses[WARP_LANES];
};

struct timing_touch {
    uint64_t line;
    uint32_t bytes[TIMING_LINE_SECTORS];        // a bit for each byte of each sector
    uint8_t lanes, passes[TIMING_LINE_SECTORS]; // of atomics
};

// Lines, in the order of the lanes that first reach them.
struct timing_footprint {
    unsigned count;
    bool has_repeats; // of lines
    struct timing_touch touches[TIMING_MOST_LINES];
};

// Adds bytes of one sector, and returns their line. NULL means that the footprint is full.
struct timing_touch *timing_touch_bytes(struct timing_footprint *footprint, uint64_t address,
                                        unsigned size);

void timing_coalesce(const struct timing_access *access, struct timing_footprint *footprint);

// Also counts how often each sector is gone through, since a pass updates a word only once.
void timing_coalesce_atomics(const struct timing_access *access,
                             struct timing_footprint *footprint);

// For a copy that bypasses L1. A line is listed twice if some of its sectors must be read twice.
// Returns the sectors that L1's counters show.
unsigned timing_coalesce_copy(const struct timing_access *from, const struct timing_access *to,
                              struct timing_footprint *footprint);

// Word `w` of lane `l` lies at `base + 128 * w + 4 * l`.
void timing_coalesce_local(const struct timing_access *access, uint64_t base,
                           struct timing_footprint *footprint);

// A bit for each.
unsigned timing_sectors_of(const struct timing_touch *touch);

// How many.
unsigned timing_sectors_in(const struct timing_footprint *footprint);

// The lines in the busiest bank of L1's tags.
unsigned timing_count_lookups(const struct timing_footprint *footprint);

// How a bank treats lanes that have the same address.
enum timing_sharing {
    TIMING_SERVES_APART,
    TIMING_BROADCASTS,
    // It also serves twice as many lanes of a wide load at once, if neighbours read the same.
    TIMING_BROADCASTS_WIDE,
};

struct timing_wavefronts {
    unsigned actual, ideal;
};

// Passes through 32 banks of one word each.
struct timing_wavefronts timing_count_wavefronts(const struct timing_access *access,
                                                 enum timing_sharing sharing);
