#include "timing/coalesce.h"

#include "ops/ops.h"

#include <string.h>

enum {
    BANKS = 32,
    WIDEST_ACCESS = 16,
    NO_LANE = WARP_LANES,
};

static void clear(struct timing_footprint *footprint) {
    footprint->count = 0;
    footprint->has_repeats = false;
}

struct timing_touch *timing_touch_bytes(struct timing_footprint *footprint, uint64_t address,
                                        unsigned size) {
    const uint64_t line = address / TIMING_LINE_BYTES;
    unsigned index = footprint->count;
    while (index && footprint->touches[index - 1].line != line) {
        index--;
    }
    if (!index && footprint->count == TIMING_MOST_LINES) {
        return NULL;
    }
    if (!index) {
        footprint->touches[footprint->count] = (struct timing_touch){.line = line};
        index = ++footprint->count;
    }
    struct timing_touch *touch = &footprint->touches[index - 1];
    touch->bytes[address % TIMING_LINE_BYTES / TIMING_SECTOR_BYTES] |=
        (uint32_t)(low_bits(size) << address % TIMING_SECTOR_BYTES);
    return touch;
}

void timing_coalesce(const struct timing_access *access, struct timing_footprint *footprint) {
    clear(footprint);
    lanes_each (lane, access->lanes) {
        timing_touch_bytes(footprint, access->addresses[lane], access->size);
    }
}

void timing_coalesce_local(const struct timing_access *access, uint64_t base,
                           struct timing_footprint *footprint) {
    const unsigned size = (unsigned)min_u64(access->size, WIDEST_ACCESS);
    clear(footprint);
    for (unsigned offset = 0; offset < size; offset += TIMING_WORD_BYTES) {
        lanes_each (lane, access->lanes) {
            const uint64_t address = access->addresses[lane] + offset;
            const uint64_t word = address / TIMING_WORD_BYTES * WARP_LANES + lane;
            timing_touch_bytes(footprint,
                               base + word * TIMING_WORD_BYTES + address % TIMING_WORD_BYTES,
                               (unsigned)min_u64(size, TIMING_WORD_BYTES));
        }
    }
}

unsigned timing_sectors_of(const struct timing_touch *touch) {
    unsigned sectors = 0;
    for (unsigned i = 0; i < TIMING_LINE_SECTORS; i++) {
        sectors |= (unsigned)(touch->bytes[i] != 0) << i;
    }
    return sectors;
}

unsigned timing_sectors_in(const struct timing_footprint *footprint) {
    unsigned sectors = 0;
    for (unsigned i = 0; i < footprint->count; i++) {
        sectors += timing_count_sectors(timing_sectors_of(&footprint->touches[i]));
    }
    return sectors;
}

// Each bit of the bank is the parity of some of the line's, as measured on an H100 within 512 MiB.
static unsigned tag_bank(uint64_t line) {
    return __builtin_parityll(line & 0x2f7ab5) + 2 * __builtin_parityll(line & 0x3ad5da);
}

unsigned timing_count_lookups(const struct timing_footprint *footprint) {
    uint8_t counts[TIMING_TAG_BANKS] = {0};
    unsigned most = 0;
    for (unsigned i = 0; i < footprint->count; i++) {
        most = (unsigned)max_u64(most, ++counts[tag_bank(footprint->touches[i].line)]);
    }
    return most;
}

// A pass takes the line of the first lane that is left. A lane of that line must wait if an earlier
// one is left that has the same offset and bank of tags, even in another line.
void timing_coalesce_atomics(const struct timing_access *access,
                             struct timing_footprint *footprint) {
    clear(footprint);
    uint8_t touch_of[WARP_LANES], bank_of[WARP_LANES];
    uint32_t in_bank[TIMING_TAG_BANKS] = {0};
    lanes_each (lane, access->lanes) {
        struct timing_touch *touch =
            timing_touch_bytes(footprint, access->addresses[lane], access->size);
        touch->lanes++;
        touch_of[lane] = (uint8_t)(touch - footprint->touches);
        bank_of[lane] = (uint8_t)tag_bank(touch->line);
        in_bank[bank_of[lane]] |= 1u << lane;
    }
    for (uint32_t left = access->lanes; left;) {
        const unsigned first = ops_first_lane(left);
        uint64_t taken = 0; // a bit for each pair of bytes
        unsigned sectors = 0;
        lanes_each (lane, left & in_bank[bank_of[first]]) {
            const unsigned offset = access->addresses[lane] % TIMING_LINE_BYTES;
            if (touch_of[lane] == touch_of[first] && !(taken >> offset / 2 & 1)) {
                sectors |= 1u << offset / TIMING_SECTOR_BYTES;
                left &= ~(1u << lane);
            }
            taken |= UINT64_C(1) << offset / 2;
        }
        lanes_each (sector, sectors) {
            footprint->touches[touch_of[first]].passes[sector]++;
        }
    }
}

// Each sector of shared memory is filled by itself, from each line that has bytes for it.
unsigned timing_coalesce_copy(const struct timing_access *from, const struct timing_access *to,
                              struct timing_footprint *footprint) {
    struct timing_footprint again;
    clear(footprint);
    clear(&again);
    unsigned fills = 0;
    lanes_each (lane, from->lanes) {
        const uint64_t source = from->addresses[lane];
        bool has_line = false, has_sector = false, is_read = false;
        lanes_each (other, from->lanes & (uint32_t)low_bits(lane)) {
            const uint64_t distance = source ^ from->addresses[other];
            const bool is_beside =
                (to->addresses[lane] ^ to->addresses[other]) < TIMING_SECTOR_BYTES;
            has_line |= is_beside && distance < TIMING_LINE_BYTES;
            has_sector |= is_beside && distance < TIMING_SECTOR_BYTES;
            is_read |= distance < TIMING_SECTOR_BYTES;
        }
        fills += !has_line;
        timing_touch_bytes(is_read && !has_sector ? &again : footprint, source, from->size);
    }
    memcpy(footprint->touches + footprint->count, again.touches,
           again.count * sizeof *again.touches);
    footprint->count += again.count;
    footprint->has_repeats = again.count;
    return fills;
}

// Whether each lane has the address of the lane whose number differs in one bit, if that is active.
static bool has_equal_pairs(const struct timing_access *access, unsigned bit) {
    lanes_each (lane, access->lanes) {
        const unsigned other = lane ^ bit;
        if ((access->lanes >> other & 1) && access->addresses[other] != access->addresses[lane]) {
            return false;
        }
    }
    return true;
}

// An element is as wide as the access, and so takes several banks at once.
static unsigned busiest_bank(const struct timing_access *access, uint32_t lanes, unsigned shift,
                             bool broadcasts) {
    const unsigned groups = BANKS * TIMING_WORD_BYTES >> shift;
    uint8_t counts[BANKS] = {0};
    uint8_t latest[BANKS], earlier[WARP_LANES]; // chains of the lanes that each bank serves
    memset(latest, NO_LANE, sizeof latest);
    unsigned most = 0;
    lanes_each (lane, lanes) {
        const uint64_t element = access->addresses[lane] >> shift;
        const unsigned bank = element & (groups - 1);
        unsigned other = broadcasts ? latest[bank] : NO_LANE;
        while (other != NO_LANE && access->addresses[other] >> shift != element) {
            other = earlier[other];
        }
        if (other == NO_LANE) {
            earlier[lane] = latest[bank];
            latest[bank] = (uint8_t)lane;
            most = (unsigned)max_u64(most, ++counts[bank]);
        }
    }
    return most;
}

// A wavefront carries 128 bytes, so wide accesses go by halves or quarters of the warp.
struct timing_wavefronts timing_count_wavefronts(const struct timing_access *access,
                                                 enum timing_sharing sharing) {
    const unsigned shift = access->size >= WIDEST_ACCESS ? 4 : access->size >= 8 ? 3 : 2;
    unsigned width = BANKS * TIMING_WORD_BYTES >> shift;
    if (width < WARP_LANES && sharing == TIMING_BROADCASTS_WIDE &&
        (has_equal_pairs(access, 1) || has_equal_pairs(access, 2))) {
        width *= 2;
    }
    struct timing_wavefronts wavefronts = {0};
    for (unsigned first = 0; first < WARP_LANES; first += width) {
        const uint32_t lanes = access->lanes & (uint32_t)(low_bits(width) << first);
        if (lanes) {
            wavefronts.actual += busiest_bank(access, lanes, shift, sharing != TIMING_SERVES_APART);
            wavefronts.ideal++;
        }
    }
    return wavefronts;
}
