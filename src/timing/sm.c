#include "timing/sm.h"

#include <stdlib.h>
#include <string.h>

enum {
    L1_WAYS = 8,
    SMALL_WAYS = 4,
    CONSTANT_LINE_BYTES = 64,
    CONSTANT_BACKING_LINES = 512,
};

static bool open_partitions(struct timing_sm *sm) {
    const struct timing_setting *setting = sm->setting;
    const uint64_t lines = (uint64_t)sm->figures->l0_instruction_size / TIMING_LINE_BYTES;
    for (uint32_t i = 0; i < setting->partition_count; i++) {
        struct timing_partition *partition = &sm->partitions[i];
        partition->next = TIMING_NEVER;
        partition->warps = (struct timing_warp **)calloc(setting->slot_count, sizeof(void *));
        if (!partition->warps || !timing_cache_open(&partition->instructions, lines, SMALL_WAYS)) {
            return false;
        }
    }
    return true;
}

static bool open_caches(struct timing_sm *sm) {
    const uint64_t code_lines = (uint64_t)sm->figures->l1_instruction_size / TIMING_LINE_BYTES;
    const uint64_t constant_lines = (uint64_t)sm->figures->constant_size / CONSTANT_LINE_BYTES;
    return timing_cache_open(&sm->l1, sm->setting->l1_bytes / TIMING_LINE_BYTES, L1_WAYS) &&
           timing_cache_open(&sm->instructions, code_lines, SMALL_WAYS) &&
           timing_cache_open(&sm->gpc_instructions,
                             (uint64_t)sm->figures->gpc_instruction_size / TIMING_LINE_BYTES,
                             L1_WAYS) &&
           timing_cache_open(&sm->immediate_constants, constant_lines, SMALL_WAYS) &&
           timing_cache_open(&sm->indexed_constants, constant_lines, SMALL_WAYS) &&
           timing_cache_open(&sm->constant_backing, CONSTANT_BACKING_LINES, L1_WAYS);
}

struct timing_sm *timing_open_sm(const struct timing_setting *setting, uint32_t id) {
    struct timing_sm *sm = calloc(1, sizeof *sm);
    if (!sm) {
        return NULL;
    }
    sm->setting = setting;
    sm->figures = setting->figures;
    sm->port.figures = setting->figures;
    sm->place.sm = id;
    sm->first_end = TIMING_NEVER;
    sm->partitions = calloc(setting->partition_count, sizeof *sm->partitions);
    sm->warps = calloc(setting->slot_count, sizeof *sm->warps);
    sm->blocks = calloc(setting->block_capacity, sizeof *sm->blocks);
    sm->fetched_lines = calloc(setting->code->count / 8 + 1, 1);
    if (!sm->fetched_lines || !sm->partitions || !sm->warps || !sm->blocks ||
        !open_partitions(sm) || !open_caches(sm)) {
        timing_close_sm(sm);
        return NULL;
    }
    return sm;
}

void timing_close_sm(struct timing_sm *sm) {
    for (uint32_t i = 0; sm->partitions && i < sm->setting->partition_count; i++) {
        free((void *)sm->partitions[i].warps);
        timing_cache_close(&sm->partitions[i].instructions);
    }
    for (uint32_t i = 0; sm->warps && i < sm->setting->slot_count; i++) {
        free(sm->warps[i].convergence.saved);
    }
    timing_cache_close(&sm->l1);
    timing_cache_close(&sm->instructions);
    timing_cache_close(&sm->gpc_instructions);
    timing_cache_close(&sm->immediate_constants);
    timing_cache_close(&sm->indexed_constants);
    timing_cache_close(&sm->constant_backing);
    timing_port_close(&sm->port);
    free(sm->partitions);
    free(sm->warps);
    free(sm->blocks);
    free(sm->fetched_lines);
    free(sm);
}

static void begin_activity(struct timing_activity *activity, uint64_t time) {
    if (activity->warps++ == 0) {
        activity->since = max_u64(time, activity->until);
    }
}

static void end_activity(struct timing_activity *activity, uint64_t time) {
    activity->until = max_u64(activity->until, time);
    if (--activity->warps == 0) {
        activity->total += activity->until - activity->since;
    }
}

// The sub-partitions take turns, but one that has more warps than another is passed over.
static uint32_t find_slot(struct timing_sm *sm) {
    const uint32_t count = sm->setting->partition_count;
    uint32_t best = sm->next_partition;
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t other = (sm->next_partition + i) % count;
        best = sm->partitions[other].warp_count < sm->partitions[best].warp_count ? other : best;
    }
    sm->next_partition = (best + 1) % count;
    while (sm->warps[best].state != WARP_VACANT) {
        best += count;
    }
    return best;
}

static struct timing_warp *start_warp(struct timing_sm *sm, struct timing_block *block,
                                      struct interp_warp *stepped, uint64_t start) {
    const uint32_t slot = find_slot(sm);
    struct timing_warp *warp = &sm->warps[slot];
    struct timing_partition *partition = &sm->partitions[slot % sm->setting->partition_count];
    // The long tails of the struct count their own items, and need no clearing.
    memset(warp, 0, offsetof(struct timing_warp, convergence.saved));
    for (unsigned i = 0; i < COUNT_OF(warp->groups); i++) {
        warp->groups[i].count = 0;
    }
    warp->slot = (uint8_t)slot;
    warp->sm = sm;
    warp->partition = partition;
    warp->block = block;
    warp->stepped = stepped;
    warp->op = sm->setting->code->ops;
    warp->accounted = start;
    warp->stall_end = start;
    warp->code_line = UINT32_MAX;
    partition->warps[partition->warp_count++] = warp;
    begin_activity(&partition->activity, start);
    begin_activity(&sm->activity, start);

    // Its thread ids are written through the data stage, and are counted as shared memory's.
    sm->counters[TIMING_WARPS]++;
    sm->counters[TIMING_SHARED_WAVEFRONTS]++;
    sm->counters[TIMING_L1_WAVEFRONTS]++;
    return warp;
}

void timing_start_block(struct timing_sm *sm, struct timing_block *block,
                        struct timing_resident *resident, uint32_t rank, uint64_t start) {
    struct ops_block *ops = &resident->cluster->ops.blocks[rank];
    const struct ir_dim grid = ops->grid->blocks;
    ops->place = &sm->place;
    resident->blocks[rank] = block;
    block->resident = resident;
    block->room_at = TIMING_NEVER;
    block->number = ((uint64_t)ops->id.z * grid.y + ops->id.y) * grid.x + ops->id.x;
    block->end = start;
    block->live_warps = ops->warp_count;
    memset(block->mbarriers, 0, sizeof block->mbarriers);
    if (sm->counters[TIMING_BLOCKS]++ == 0) {
        sm->code_at = start + (uint64_t)sm->figures->first_instruction_latency;
        sm->arguments_at = start + (uint64_t)sm->figures->argument_latency;
    }
    for (uint32_t i = 0; i < ops->warp_count; i++) {
        start = max_u64(start, sm->warp_launch_at);
        sm->warp_launch_at = start + (uint64_t)sm->figures->warp_launch_cycles;
        struct timing_warp *warp =
            start_warp(sm, block, resident->cluster->blocks[rank].warps[i], start);
        block->warps[i] = warp;
        // What the lifter has put before the first instruction.
        resident->stepping = sm;
        sm->capture.warp = warp;
        interp_step_instruction(warp->stepped, 0);
        timing_advance(warp);
    }
}

void timing_retire_warp(struct timing_warp *warp) {
    struct timing_sm *sm = warp->sm;
    struct timing_partition *partition = warp->partition;
    if (!timing_port_resolve(&sm->port, &warp->drained)) {
        warp->state = WARP_AWAITING;
        warp->ready_at = TIMING_NEVER;
        return;
    }
    timing_account(warp, TIMING_STALL_WAIT, warp->stall_end);
    timing_account(warp, warp->hold_reason, warp->hold.time);
    timing_account(warp, TIMING_STALL_DRAIN, warp->drained.time);
    end_activity(&partition->activity, warp->accounted);
    end_activity(&sm->activity, warp->accounted);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < partition->warp_count; i++) {
        if (partition->warps[i] != warp) {
            partition->warps[kept++] = partition->warps[i];
        }
    }
    partition->warp_count = kept;
    partition->current = NULL;
    warp->state = WARP_VACANT;
    warp->block->end = max_u64(warp->block->end, warp->accounted);
    if (--warp->block->live_warps == 0) {
        sm->first_end = min_u64(sm->first_end, warp->block->end);
    }
}
