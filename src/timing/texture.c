// The texture unit. It takes a quad of lanes in a cycle, and more if their texels are wide or
// conflict in its banks. Its misses go through L1.
#include "timing/sm.h"

#include "ops/texel.h"

#include <math.h>

enum {
    QUAD_LANES = 4,
    BANKS = 8,
    WIDEST_TEXEL = 16,   // bytes; such texels are read in halves, and filtered a lane at a time
    RETURNED_BYTES = 32, // of a group's texels, in a cycle
    LATENCY_PER_CYCLE = 2,
    READ_CYCLES = 4,
    TILE_BYTES = 64, // in a row
    TILE_ROWS = 8,
};

// An array lies in tiles, of which a sector has two rows of 16 bytes and a line four of 32.
static uint64_t address_of(const struct ops_texel_access *access) {
    const struct ops_level *level = access->level;
    const uint64_t x = access->x_bytes, y = access->y;
    if (access->image->flags & OPS_IMAGE_PLAIN || level->size[1] == 1) {
        return level->address + ops_texel_offset(level, x, y, access->slice);
    }
    const uint64_t across = divide_up(level->pitch, TILE_BYTES);
    const uint64_t down = divide_up(level->size[1], TILE_ROWS);
    const uint64_t tile = (access->slice * down + y / TILE_ROWS) * across + x / TILE_BYTES;
    return level->address + tile * TILE_BYTES * TILE_ROWS + x % 64 / 32 * 256 + y % 8 / 2 * 64 +
           x % 32 / 16 * 32 + y % 2 * 16 + x % 16;
}

// A bank holds 16 bytes of every fourth row, or of every second in an array of the widest texels.
// It gives one such place in a cycle. Returns how many the group has asked of it, or zero for a
// place that it has already.
static unsigned use_bank(struct timing_texels *texels, const struct ops_texel_access *access) {
    const unsigned rows =
        access->size == WIDEST_TEXEL && !(access->image->flags & OPS_IMAGE_PLAIN) ? 2 : 4;
    const uint64_t bank = (access->x_bytes / 16 * rows + access->y % rows) % BANKS;
    const uint64_t row =
        access->level->address + ops_texel_offset(access->level, 0, access->y, access->slice);
    const uint64_t place = (row + access->x_bytes) / 16 * BANKS + bank;
    unsigned others = 0;
    for (unsigned i = 0; i < texels->place_count; i++) {
        if (texels->places[i] == place) {
            return 0;
        }
        others += texels->places[i] % BANKS == bank;
    }
    if (texels->place_count < COUNT_OF(texels->places)) {
        texels->places[texels->place_count++] = place;
    }
    return others + 1;
}

// Fetches from a buffer go two quads at once, and never conflict.
void timing_note_texel(struct timing_sm *sm, const struct ops_texel_access *access) {
    struct timing_texels *texels = &sm->capture.texels;
    const struct ops_image *image = access->image;
    const bool is_buffer = image->flags & OPS_IMAGE_BUFFER;
    const unsigned lanes = is_buffer ? 2 * QUAD_LANES : QUAD_LANES;
    if (texels->group != access->lane / lanes + 1) {
        texels->group = access->lane / lanes + 1;
        texels->place_count = 0;
        texels->group_cycles = 0;
    }
    const uint64_t address = address_of(access) - sm->setting->memory_base;
    timing_touch_bytes(&texels->footprint, address, access->size);
    const bool filters = image->sampler.flags & OPS_SAMPLER_FILTERS;
    const bool is_widest = filters && access->size == WIDEST_TEXEL;
    const unsigned lookups = is_buffer ? 1 : use_bank(texels, access) * (is_widest ? 2 : 1);
    const unsigned data = is_widest ? QUAD_LANES
                          : filters ? 1
                                    : access->size * QUAD_LANES / RETURNED_BYTES;
    const unsigned cycles = (unsigned)max_u64(max_u64(lookups, data), texels->group_cycles);
    texels->cycles += cycles - texels->group_cycles;
    texels->group_cycles = cycles;
    texels->are_written = access->kind != OPS_READ;
}

static void access_lines(struct timing_warp *warp, uint64_t start, struct timing_fence *loaded) {
    struct timing_sm *sm = warp->sm;
    const struct timing_texels *texels = &sm->capture.texels;
    for (unsigned i = 0; i < texels->footprint.count; i++) {
        const struct timing_touch *touch = &texels->footprint.touches[i];
        const struct timing_request request = {
            .line = touch->line,
            .time = start,
            .delay =
                (uint32_t)timing_later(sm->figures->texture_latency - sm->figures->l1_latency, 0),
            .sectors = (uint8_t)timing_sectors_of(touch)};
        const unsigned hits = texels->are_written ? timing_store_line(warp, request, touch)
                                                  : timing_load_line(warp, request, loaded);
        sm->counters[TIMING_L1_SECTORS] += timing_count_sectors(request.sectors);
        sm->counters[TIMING_L1_HITS] += timing_count_sectors(hits);
        if (!texels->are_written) {
            sm->counters[TIMING_TEXTURE_LOAD_SECTORS] += timing_count_sectors(request.sectors);
            sm->counters[TIMING_TEXTURE_LOAD_HITS] += timing_count_sectors(hits);
        }
    }
}

struct timing_outcome timing_use_texture_unit(struct timing_warp *warp, uint64_t now) {
    struct timing_sm *sm = warp->sm;
    const struct gpu_timing *figures = sm->figures;
    struct timing_texels *texels = &sm->capture.texels;
    const double cycles =
        (double)max_u64(texels->cycles, 1) * figures->texture_cycles * QUAD_LANES / WARP_LANES;
    const uint64_t start = timing_reserve(&sm->tex_free_at, now, cycles);
    const double filtering = figures->texture_latency + cycles * LATENCY_PER_CYCLE;
    struct timing_fence loaded = timing_at(start + (uint64_t)filtering);
    access_lines(warp, start, &loaded);
    sm->counters[TIMING_TEXTURE_REQUESTS] += texels->cycles != 0;
    sm->counters[TIMING_TEXTURE_CYCLES] += (uint64_t)round(cycles);
    texels->footprint.count = 0;
    texels->group = 0;
    texels->cycles = 0;

    struct timing_fence departure = timing_at(start);
    timing_extend(&departure, timing_port_room(&sm->port, (uint64_t)figures->texture_requests));
    timing_enqueue(warp, UNIT_TEX, departure);
    return (struct timing_outcome){timing_at(start + READ_CYCLES), loaded, true};
}
