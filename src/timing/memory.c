#include "timing/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    L2_WAYS = 16,
    HOME_LINES = 4096 / TIMING_LINE_BYTES, // adjacent lines that have the same home
    GROUP_LINES = 2 * HOME_LINES,
    RUN_PAIRS = 4, // of pages, which go to different groups; longer runs are spread less evenly
    FAR_READ_BYTES = 8, // that the request takes between partitions
    ALL_SECTORS = (1 << TIMING_LINE_SECTORS) - 1,
};

bool timing_l2_open(struct timing_l2 *l2, const struct gpu_model *model) {
    l2->partition_count = (uint32_t)model->timing.l2_partitions;
    const uint64_t lines = (uint64_t)model->attributes[GPU_L2_CACHE_SIZE] / TIMING_LINE_BYTES;
    for (uint32_t i = 0; i < l2->partition_count; i++) {
        if (!timing_cache_open(&l2->partitions[i], lines / l2->partition_count, L2_WAYS)) {
            return false;
        }
    }
    return true;
}

void timing_l2_close(struct timing_l2 *l2) {
    for (uint32_t i = 0; i < l2->partition_count; i++) {
        timing_cache_close(&l2->partitions[i]);
    }
    l2->partition_count = 0;
}

static uint32_t at_least_one(double count) {
    return (uint32_t)fmax(round(count), 1);
}

bool timing_memory_open(struct timing_memory *memory, const struct gpu_model *model,
                        struct timing_l2 *l2, double share, uint64_t *counters) {
    const struct gpu_timing *figures = &model->timing;
    const double slices = figures->l2_slices / l2->partition_count;
    *memory = (struct timing_memory){
        .figures = figures,
        .l2 = l2,
        .counters = counters,
        .slice_count = at_least_one(slices * share),
        .atomic_count = at_least_one(slices),
        .interleave_lines = (uint32_t)figures->l2_interleave / TIMING_LINE_BYTES,
        .dirty_ways = at_least_one(L2_WAYS * figures->l2_dirty_share),
        .partial_ways = at_least_one(L2_WAYS * figures->l2_partial_share),
        .share = share,
    };
    memory->slice_scale = memory->slice_count / (slices * share);

    const size_t partitions = l2->partition_count;
    memory->slices = calloc(partitions * memory->slice_count, sizeof *memory->slices);
    memory->atomic_units = calloc(partitions * memory->atomic_count, sizeof *memory->atomic_units);
    return memory->slices && memory->atomic_units &&
           timing_crossbar_open(&memory->crossbar, figures, share) &&
           timing_dram_open(&memory->dram, model, share);
}

void timing_memory_close(struct timing_memory *memory) {
    timing_crossbar_close(&memory->crossbar);
    free(memory->slices);
    free(memory->atomic_units);
    timing_dram_close(&memory->dram);
}

// A request on its way. It holds a place in several queues, and is as late as the longest makes it.
struct journey {
    struct timing_memory *memory;
    const struct timing_request *request;
    double start;
    uint32_t slice; // the same in every partition
};

static double use_dram(const struct journey *journey, uint64_t line, unsigned sectors,
                       unsigned trips, bool is_write) {
    struct timing_memory *memory = journey->memory;
    const unsigned bytes = timing_count_sectors(sectors) * TIMING_SECTOR_BYTES;
    memory->counters[is_write ? TIMING_DRAM_WRITE_BYTES : TIMING_DRAM_READ_BYTES] += bytes;
    return timing_dram_access(
        &memory->dram, (struct timing_dram_access){line, bytes, trips, is_write}, journey->start);
}

// Adds the sectors that DRAM gives along with the wanted ones.
static unsigned widen(const struct timing_memory *memory, unsigned sectors) {
    if (memory->figures->dram_access_bytes >= TIMING_LINE_BYTES) {
        return ALL_SECTORS;
    }
    if (memory->figures->dram_access_bytes >= 2 * TIMING_SECTOR_BYTES) {
        return sectors | (sectors & 0x5) << 1 | (sectors & 0xa) >> 1;
    }
    return sectors;
}

// A sector that was written only in part is read first, apart from those of other requests.
// Returns when the line is on its way out.
static double write_back(const struct journey *journey, uint64_t number, struct timing_line *line) {
    const unsigned partial = line->dirty & ~line->valid, dirty = line->dirty;
    const unsigned trips = partial ? line->dirtyings : 1;
    line->valid |= dirty;
    line->dirty = 0;
    line->dirtyings = 0;
    const double filled = partial ? use_dram(journey, number, partial, trips, false) : 0;
    return timing_later(filled, use_dram(journey, number, dirty, trips, true));
}

static struct timing_line *claim(const struct journey *journey, uint32_t partition, double *time) {
    struct timing_victim victim;
    struct timing_line *line = timing_cache_claim(&journey->memory->l2->partitions[partition],
                                                  journey->request->line, &victim);
    if (victim.line.dirty) {
        *time = timing_later(*time, write_back(journey, victim.number, &victim.line));
    }
    return line;
}

// A set keeps only so many dirty lines, and fewer that are written in part.
static double clean_set(const struct journey *journey, uint32_t home, bool only_partial) {
    struct timing_memory *memory = journey->memory;
    uint64_t number;
    struct timing_line *line = timing_cache_excess_dirty(
        &memory->l2->partitions[home], journey->request->line, only_partial,
        only_partial ? memory->partial_ways : memory->dirty_ways, &number);
    return line ? write_back(journey, number, line) : 0;
}

// One of `count`. Numbers that are near each other get one each, and no stride favours one.
static uint32_t deal(uint64_t number, uint32_t count) {
    return timing_spread(number / count / count * count + (number + number / count) % count, count);
}

// One of a partition's `count`. Two adjacent pages, which have different homes, share a group.
// Two adjacent chunks share two slices, half and half.
static uint32_t slice_of(const struct timing_memory *memory, uint64_t line, uint32_t count) {
    const uint64_t chunk = line / memory->interleave_lines ^ (line >> 1 & 1);
    const uint32_t size = (uint32_t)memory->figures->l2_group_slices;
    if (count % size) {
        return deal(chunk, count);
    }
    const uint64_t pair = line / GROUP_LINES;
    const uint32_t groups = count / size;
    const uint32_t group = (deal(pair / RUN_PAIRS, groups) + pair % RUN_PAIRS) % groups;
    return group * size + deal(chunk, size);
}

static struct timing_slice *slice_in(const struct journey *journey, uint32_t partition) {
    const struct timing_memory *memory = journey->memory;
    return &memory->slices[partition * memory->slice_count + journey->slice];
}

static double use_slice(const struct journey *journey, struct timing_slice *slice, unsigned sectors,
                        double least_cycles) {
    struct timing_memory *memory = journey->memory;
    const double cycles = sectors * TIMING_SECTOR_BYTES / memory->figures->l2_slice_bytes;
    memory->counters[TIMING_L2_REQUESTS]++;
    memory->counters[TIMING_L2_SECTORS] += sectors;
    return timing_take(&slice->free_at, journey->start,
                       timing_later(cycles, least_cycles) * memory->slice_scale);
}

// A bank takes a sector at a time, and must first read one of those `held` to change a part.
static double change_in_slice(const struct journey *journey, uint32_t partition, unsigned held) {
    const struct timing_memory *memory = journey->memory;
    const struct gpu_timing *figures = memory->figures;
    const struct timing_request *request = journey->request;
    struct timing_slice *slice = slice_in(journey, partition);
    const double time =
        use_slice(journey, slice, timing_count_passes(request),
                  timing_is_partial_write(request) ? figures->l2_partial_write_cycles
                                                   : figures->l2_request_cycles);
    if (request->kind != TIMING_WRITE) {
        return time;
    }
    unsigned accesses = 0;
    for (unsigned i = 0; i < TIMING_LINE_SECTORS; i++) {
        const bool is_merged = (held >> i & 1) && request->amounts[i] % TIMING_SECTOR_BYTES;
        accesses += (request->amounts[i] != 0) + is_merged;
    }
    const uint64_t pages = request->line / GROUP_LINES;
    double *bank =
        &slice->banks_free_at[timing_spread(pages * TIMING_SLICE_BANKS, TIMING_SLICE_BANKS)];
    return timing_later(
        time, timing_take(bank, journey->start,
                          accesses * figures->l2_bank_write_cycles * memory->slice_scale));
}

// Between partitions, a write's header costs nothing beside a second sector.
static unsigned far_bytes(const struct timing_request *request) {
    switch (request->kind) {
    case TIMING_READ:
        return FAR_READ_BYTES;
    case TIMING_WRITE:
        return (unsigned)max_u64(timing_count_passes(request),
                                 1 + timing_is_partial_write(request)) *
               TIMING_SECTOR_BYTES;
    default:
        return timing_outward_bytes(request);
    }
}

// To the home and back.
static double go_far(const struct journey *journey, uint32_t partition, uint32_t home,
                     unsigned reply_bytes) {
    struct timing_crossbar *crossbar = &journey->memory->crossbar;
    const double sent =
        timing_leave_partition(crossbar, partition, far_bytes(journey->request), journey->start);
    return reply_bytes ? timing_later(sent, timing_leave_partition(crossbar, home, reply_bytes,
                                                                   journey->start))
                       : sent;
}

static uint32_t home_of(const struct journey *journey) {
    return timing_spread(journey->request->line / HOME_LINES, journey->memory->l2->partition_count);
}

// Makes sectors valid at their home, and returns when they are.
static double fill_from_dram(const struct journey *journey, struct timing_line *line,
                             unsigned sectors) {
    struct timing_memory *memory = journey->memory;
    memory->counters[TIMING_L2_HITS] += timing_count_sectors(sectors & line->valid);
    if (sectors & ~line->valid) {
        const unsigned fetched = widen(memory, sectors & ~line->valid) & ~line->valid;
        const double start = use_dram(journey, journey->request->line, fetched, 1, false);
        line->ready = max_u64(line->ready, (uint64_t)(start + memory->dram.latency));
        line->valid |= fetched;
    }
    return (double)line->ready;
}

static double read_sectors(const struct journey *journey, uint32_t partition) {
    struct timing_memory *memory = journey->memory;
    const double least_cycles = memory->figures->l2_request_cycles;
    const unsigned sectors = journey->request->sectors;
    const uint32_t home = home_of(journey);
    double time = use_slice(journey, slice_in(journey, partition), timing_count_sectors(sectors),
                            least_cycles);
    struct timing_line *line = claim(journey, partition, &time);
    const unsigned hits = timing_count_sectors(sectors & line->valid);
    memory->counters[TIMING_L2_READ_SECTORS] += timing_count_sectors(sectors);
    memory->counters[TIMING_L2_READ_HITS] += hits;
    if (partition == home) {
        return timing_later(time, fill_from_dram(journey, line, sectors));
    }
    memory->counters[TIMING_L2_HITS] += hits;
    if (sectors & ~line->valid) {
        const unsigned missing = widen(memory, sectors & ~line->valid) & ~line->valid;
        const unsigned count = timing_count_sectors(missing);
        time = timing_later(time, go_far(journey, partition, home, count * TIMING_SECTOR_BYTES));
        time = timing_later(time, use_slice(journey, slice_in(journey, home), count, least_cycles));
        struct timing_line *original = claim(journey, home, &time);
        time = timing_later(time, fill_from_dram(journey, original, missing));
        line->ready = max_u64(line->ready, (uint64_t)(time + memory->figures->l2_far_latency));
        line->valid |= missing;
    }
    return timing_later(time, (double)line->ready);
}

// A write never waits for DRAM's old bytes, and so counts as a hit.
static void write_sectors(const struct journey *journey, struct timing_line *line) {
    const struct timing_request *request = journey->request;
    for (unsigned i = 0; i < TIMING_LINE_SECTORS; i++) {
        line->written[i] =
            (uint8_t)min_u64(line->written[i] + request->amounts[i], TIMING_SECTOR_BYTES);
        line->valid |= (line->written[i] == TIMING_SECTOR_BYTES) << i;
    }
    const unsigned count = timing_count_sectors(request->sectors);
    journey->memory->counters[TIMING_L2_WRITE_SECTORS] += count;
    journey->memory->counters[TIMING_L2_HITS] += count;
}

// The unit takes a sector at a time, and floats must wait for the sum before theirs.
static double update_sectors(const struct journey *journey, uint32_t home) {
    struct timing_memory *memory = journey->memory;
    const struct gpu_timing *figures = memory->figures;
    const struct timing_request *request = journey->request;
    const uint32_t index = slice_of(memory, request->line, memory->atomic_count);
    struct timing_atomic_unit *unit = &memory->atomic_units[home * memory->atomic_count + index];
    const double dense = figures->l2_request_cycles * (request->operand == TIMING_DOUBLES ? 2 : 1);
    const double cycles = (request->is_dense ? dense : figures->atomic_cycles) / memory->share;
    const double sum_cycles =
        request->operand == TIMING_INTEGERS ? 0 : figures->float_atomic_cycles / memory->share;
    if (unit->line != request->line) {
        *unit = (struct timing_atomic_unit){.free_at = unit->free_at, .line = request->line};
    }
    for (unsigned round = 0, rounds = timing_count_rounds(request); round < rounds; round++) {
        for (unsigned i = 0; i < TIMING_LINE_SECTORS; i++) {
            if (round < request->amounts[i]) {
                const double ready = timing_later(journey->start, unit->sums_at[i]);
                unit->sums_at[i] = timing_take(&unit->free_at, ready, cycles) + sum_cycles;
            }
        }
    }
    memory->counters[TIMING_L2_ATOMIC_SECTORS] += timing_count_passes(request);
    return unit->free_at;
}

// The writer's partition keeps its copy up to date, and the others lose theirs.
static void drop_copies(const struct journey *journey, uint32_t writer, uint32_t home) {
    struct timing_l2 *l2 = journey->memory->l2;
    for (uint32_t partition = 0; partition < l2->partition_count; partition++) {
        if (partition != home && partition != writer) {
            struct timing_line *copy =
                timing_cache_find(&l2->partitions[partition], journey->request->line);
            if (copy) {
                copy->valid &= ~journey->request->sectors;
            }
        }
    }
}

// A home tells the other partitions of about every second write from its own side, as a filter
// that cannot rule out a copy would.
static double announce_write(const struct journey *journey, uint32_t home) {
    struct timing_memory *memory = journey->memory;
    if (memory->l2->partition_count == 1 || memory->near_writes++ % 2) {
        return 0;
    }
    memory->counters[TIMING_L2_REQUESTS]++;
    memory->counters[TIMING_L2_SECTORS]++;
    memory->counters[TIMING_L2_HITS]++;
    return timing_leave_partition(&memory->crossbar, home, TIMING_SECTOR_BYTES, journey->start);
}

static double change_at_home(const struct journey *journey, uint32_t home, struct timing_line *line,
                             double time) {
    const struct timing_request *request = journey->request;
    const bool was_dirty = line->dirty, was_partial = line->dirty & ~line->valid;
    line->dirtyings += (request->sectors & ~line->dirty) != 0;
    if (request->kind == TIMING_WRITE) {
        write_sectors(journey, line);
    } else {
        journey->memory->counters[TIMING_L2_HITS] +=
            timing_count_passes(request) - timing_count_sectors(request->sectors);
        time = timing_later(time, fill_from_dram(journey, line, request->sectors));
        time = timing_later(time, update_sectors(journey, home));
    }
    line->dirty |= request->sectors;
    if (!was_partial && (line->dirty & ~line->valid)) {
        time = timing_later(time, clean_set(journey, home, true));
    }
    return was_dirty ? time : timing_later(time, clean_set(journey, home, false));
}

static double change_sectors(const struct journey *journey, uint32_t partition) {
    struct timing_memory *memory = journey->memory;
    const struct gpu_timing *figures = memory->figures;
    const struct timing_request *request = journey->request;
    const unsigned passes = timing_count_passes(request);
    const uint32_t home = home_of(journey);
    double time = 0;
    struct timing_line *line = claim(journey, home, &time);
    const unsigned held = line->valid;
    time = change_at_home(journey, home, line,
                          timing_later(time, change_in_slice(journey, home, held)));
    drop_copies(journey, partition, home);
    if (partition == home) {
        return timing_later(time,
                            request->kind == TIMING_WRITE ? announce_write(journey, home) : 0);
    }
    memory->counters[TIMING_L2_HITS] += passes;
    time = timing_later(time, change_in_slice(journey, partition, held));
    return timing_later(time, go_far(journey, partition, home, timing_reply_bytes(request))) +
           figures->l2_far_latency;
}

static double answer(const struct journey *journey, uint32_t gpc) {
    struct timing_crossbar *crossbar = &journey->memory->crossbar;
    const struct timing_request *request = journey->request;
    const uint32_t partition = gpc % journey->memory->l2->partition_count;
    if (request->kind != TIMING_READ) {
        return timing_later(change_sectors(journey, partition),
                            timing_cross(crossbar, request, gpc, journey->start));
    }
    const struct timing_recent_read *joined =
        timing_join_read(crossbar, request, gpc, journey->start);
    if (joined) {
        return timing_later(joined->answered_at, journey->start);
    }
    const double time = timing_later(read_sectors(journey, partition),
                                     timing_cross(crossbar, request, gpc, journey->start));
    timing_note_read(crossbar, request, gpc, time);
    return time;
}

uint64_t timing_memory_serve(struct timing_memory *memory, const struct timing_request *request,
                             uint32_t gpc) {
    if (!memory->opens_at) {
        memory->opens_at = request->time + (uint64_t)memory->figures->first_access_latency;
    }
    const struct journey journey = {memory, request,
                                    (double)max_u64(request->time, memory->opens_at),
                                    slice_of(memory, request->line, memory->slice_count)};
    return (uint64_t)answer(&journey, gpc) - request->time;
}
