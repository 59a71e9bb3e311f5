// The tags of a set-associative cache that evicts the line used longest ago. It holds no data.
#pragma once

#include "base/util.h"

enum {
    TIMING_LINE_BYTES = 128,
    TIMING_SECTOR_BYTES = 32,
    TIMING_LINE_SECTORS = TIMING_LINE_BYTES / TIMING_SECTOR_BYTES,
};

struct timing_line {
    uint64_t ready;       // when its latest fill arrives
    uint8_t valid, dirty; // a bit for each sector
    // Bytes of each sector that stores have given. A sector is valid once they make it whole.
    uint8_t written[TIMING_LINE_SECTORS];
    uint8_t dirtyings; // requests that have made more of it dirty
};

// A line that has just been evicted.
struct timing_victim {
    uint64_t number;
    struct timing_line line;
};

struct timing_cache {
    uint32_t sets, ways;
    uint64_t uses;
    uint64_t *tags; // a line's number plus one, or zero
    uint64_t *last_uses;
    struct timing_line *lines;
};

// False if memory ran out. A cache must be closed either way, as may one that is all zeros.
bool timing_cache_open(struct timing_cache *cache, uint64_t line_count, uint32_t ways);
void timing_cache_close(struct timing_cache *cache);
void timing_cache_clear(struct timing_cache *cache);

// Keeps the lines for a launch whose time starts again at zero.
void timing_cache_finish_fills(struct timing_cache *cache);

// NULL if the line is absent.
struct timing_line *timing_cache_find(struct timing_cache *cache, uint64_t number);

// Finds the line, or else makes an empty one. `victim` may be NULL, and is all zeros if no line had
// to go.
struct timing_line *timing_cache_claim(struct timing_cache *cache, uint64_t number,
                                       struct timing_victim *victim);

// If the set of line `number` has over `most` dirty lines, returns the one used longest ago, whose
// number goes to `found`. `only_partial` counts just those with a sector that is written in part.
struct timing_line *timing_cache_excess_dirty(struct timing_cache *cache, uint64_t number,
                                              bool only_partial, uint32_t most, uint64_t *found);

// One of `count` places. Any `count` numbers that follow a multiple of it get a place each, and no
// stride favours a place, as with the hardware's address hashes.
static inline uint32_t timing_spread(uint64_t number, uint32_t count) {
    uint64_t hash = number / count * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    const uint64_t place = number % count + ((hash >> 32) * count >> 32);
    return (uint32_t)(place < count ? place : place - count);
}

static inline unsigned timing_count_sectors(unsigned sectors) {
    return (sectors & 1) + (sectors >> 1 & 1) + (sectors >> 2 & 1) + (sectors >> 3);
}
