// The load-store unit, with shared memory.
//
// A sub-partition works out addresses, and then the SM's one data stage takes the instruction for
// as many cycles as it has wavefronts or lookups.
#include "timing/sm.h"

#include "ops/memory.h"

#include <math.h>

// Where the interleaved local memory of all warps lies, far from any allocation.
#define LOCAL_MEMORY (UINT64_C(1) << 56)

enum {
    READ_CYCLES = 8,      // from leaving the queue to having read the registers
    CONFLICT_LATENCY = 2, // for each wavefront past the first
    QUICK_WAVEFRONTS = 4, // that L2's latency includes
    FENCE_OVERLAP_DIVISOR = 4,
    MBARRIER_BYTES = 8,
};

// The first of a run of counters: requests and then sectors and hits, or wavefronts and conflicts.
enum {
    REQUESTS,
    SECTORS,
    HITS,
    WAVEFRONTS = SECTORS,
    CONFLICTS = HITS,
};

// One instruction on its way through.
struct passage {
    struct timing_warp *warp;
    struct timing_sm *sm;
    uint64_t now;
    uint64_t addressed; // when its sub-partition is done with it
    uint64_t departure;
    struct timing_fence written;
    bool is_long;
};

static uint64_t use_data_stage(struct passage *passage, double cycles) {
    const uint64_t start = timing_reserve(&passage->sm->lsu_free_at, passage->now, cycles);
    passage->departure = max_u64(start, passage->addressed);
    return passage->departure;
}

static void finish_at(struct passage *passage, double time) {
    timing_extend(&passage->written, timing_at((uint64_t)time));
}

static enum timing_sharing sharing_of(const struct timing_op *op) {
    if (op->kind == KIND_ATOMIC || op->kind == KIND_REDUCTION) {
        return op->merges_lanes ? TIMING_BROADCASTS : TIMING_SERVES_APART;
    }
    return op->kind == KIND_LOAD && !op->is_matrix ? TIMING_BROADCASTS_WIDE : TIMING_BROADCASTS;
}

static void access_shared(struct passage *passage) {
    struct timing_sm *sm = passage->sm;
    const struct gpu_timing *figures = sm->figures;
    const struct timing_op *op = passage->warp->op;
    const bool is_atomic = op->kind == KIND_ATOMIC || op->kind == KIND_REDUCTION;
    const struct timing_wavefronts wavefronts =
        timing_count_wavefronts(&sm->capture.shared, sharing_of(op));
    const unsigned conflicts = wavefronts.actual - wavefronts.ideal;
    uint64_t *counters = &sm->counters[is_atomic               ? TIMING_SHARED_ATOMIC_REQUESTS
                                       : op->kind == KIND_LOAD ? TIMING_SHARED_LOAD_REQUESTS
                                                               : TIMING_SHARED_STORE_REQUESTS];
    if (op->kind != KIND_COPY) {
        counters[REQUESTS]++;
        counters[WAVEFRONTS] += wavefronts.actual;
        counters[CONFLICTS] += conflicts;
    }
    sm->counters[TIMING_SHARED_WAVEFRONTS] += wavefronts.actual;
    sm->counters[TIMING_SHARED_CONFLICTS] += conflicts;
    sm->counters[TIMING_L1_WAVEFRONTS] += wavefronts.actual;
    timing_tally_of(passage->warp)->wavefronts += wavefronts.actual;
    timing_tally_of(passage->warp)->ideal_wavefronts += wavefronts.ideal;

    if (op->kind == KIND_LOAD) {
        const double returning = wavefronts.ideal * figures->shared_return_cycles;
        passage->warp->partition->free_at[UNIT_LSU] +=
            timing_later(returning - figures->address_cycles, 0);
    }
    const double each =
        is_atomic ? figures->shared_atomic_cycles * (1 + op->compares) : figures->wavefront_cycles;
    const uint64_t start = use_data_stage(passage, wavefronts.actual * each);
    finish_at(passage,
              (double)start + (wavefronts.actual - 1) * CONFLICT_LATENCY + figures->shared_latency);
}

// Through the cluster's addresses, memory is reached by sectors, over a link between the SMs.
static void access_cluster(struct passage *passage) {
    struct timing_sm *sm = passage->sm;
    const struct gpu_timing *figures = sm->figures;
    struct timing_footprint footprint;
    timing_coalesce(&sm->capture.shared, &footprint);
    const unsigned sectors = timing_sectors_in(&footprint);
    sm->counters[TIMING_L1_WAVEFRONTS] += footprint.count;
    const uint64_t start = use_data_stage(passage, footprint.count * figures->wavefront_cycles);
    passage->departure = timing_reserve(&sm->cluster_free_at, start,
                                        sectors * TIMING_SECTOR_BYTES / figures->cluster_bytes);
    finish_at(passage, sm->cluster_free_at + figures->cluster_latency);
    passage->is_long = true;
}

static enum timing_counter first_counter(enum timing_kind kind, bool is_local) {
    switch (kind) {
    case KIND_ATOMIC:
        return TIMING_GLOBAL_ATOMIC_REQUESTS;
    case KIND_REDUCTION:
        return TIMING_GLOBAL_REDUCTION_REQUESTS;
    case KIND_STORE:
        return is_local ? TIMING_LOCAL_STORE_REQUESTS : TIMING_GLOBAL_STORE_REQUESTS;
    default:
        return is_local ? TIMING_LOCAL_LOAD_REQUESTS : TIMING_GLOBAL_LOAD_REQUESTS;
    }
}

struct traffic {
    unsigned requests, wavefronts, sectors, hits, bytes;
    unsigned passes; // the sectors that counters show, which differ for atomics and copies
};

static void count_traffic(const struct passage *passage, struct traffic traffic, bool is_local) {
    struct timing_sm *sm = passage->sm;
    uint64_t *counters = &sm->counters[first_counter(passage->warp->op->kind, is_local)];
    counters[REQUESTS] += traffic.requests;
    counters[SECTORS] += traffic.passes;
    if (traffic.hits) { // atomics have none, and no such counter
        counters[HITS] += traffic.hits;
    }
    sm->counters[TIMING_L1_SECTORS] += traffic.passes;
    sm->counters[TIMING_L1_HITS] += traffic.hits;
    sm->counters[TIMING_L1_WAVEFRONTS] += traffic.wavefronts;
    struct timing_tally *tally = timing_tally_of(passage->warp);
    tally->sectors += traffic.sectors;
    tally->ideal_sectors += divide_up(traffic.bytes, TIMING_SECTOR_BYTES);
    tally->bytes += is_local ? 0 : traffic.bytes;
}

static struct traffic access_lines(struct passage *passage,
                                   const struct timing_footprint *footprint, unsigned wavefronts,
                                   bool is_local) {
    const struct gpu_timing *figures = passage->sm->figures;
    const enum timing_kind kind = passage->warp->op->kind;
    const double lookups =
        1 + (timing_count_lookups(footprint) - 1) * TIMING_TAG_BANKS * figures->l1_tag_cycles;
    const double data = wavefronts * figures->wavefront_cycles;
    const double cycles = timing_later(lookups, data);
    const uint64_t start = use_data_stage(passage, cycles);
    finish_at(passage, (double)start + figures->l1_latency + (cycles - 1) * CONFLICT_LATENCY);
    passage->is_long = true;

    struct timing_warp *warp = passage->warp;
    unsigned late_lines = 0;
    // Each word of a local access lies in a row of its own, and is a request.
    struct traffic traffic = {.requests = is_local ? wavefronts : 1, .wavefronts = wavefronts};
    for (unsigned i = 0; i < footprint->count; i++) {
        const struct timing_touch *touch = &footprint->touches[i];
        struct timing_request request = {.line = touch->line,
                                         .time = start,
                                         .sectors = (uint8_t)timing_sectors_of(touch),
                                         .is_local = is_local,
                                         .is_single = footprint->has_repeats};
        unsigned hits = 0;
        if (kind == KIND_LOAD || kind == KIND_COPY) {
            struct timing_fence loaded = {0};
            hits = timing_load_line(warp, request, &loaded);
            late_lines += loaded.data_ticket || loaded.time > start;
            timing_extend(&passage->written, loaded);
        } else if (kind == KIND_STORE) {
            hits = timing_store_line(warp, request, touch);
        } else {
            timing_update_line(warp, &request, touch, &passage->written);
        }
        traffic.sectors += timing_count_sectors(request.sectors);
        traffic.passes += timing_count_passes(&request);
        traffic.hits += timing_count_sectors(hits);
        lanes_each (sector, request.sectors) {
            traffic.bytes += (unsigned)__builtin_popcount(touch->bytes[sector]);
        }
    }
    // Lines that have to be waited for pass the data stage as they come, a few at a time.
    if (late_lines && kind == KIND_LOAD) {
        if (wavefronts > QUICK_WAVEFRONTS) {
            timing_port_delay(&passage->sm->port, &passage->written, warp->slot, (uint32_t)data,
                              passage->now);
        }
        const double late =
            ceil(late_lines * figures->l1_miss_wavefronts) + (late_lines < footprint->count);
        traffic.wavefronts = (unsigned)timing_later(wavefronts, late);
        passage->sm->lsu_free_at += timing_later(late * figures->wavefront_cycles - cycles, 0);
    }
    return traffic;
}

static uint64_t local_base(const struct timing_warp *warp) {
    const struct timing_sm *sm = warp->sm;
    const uint64_t index = (uint64_t)sm->place.sm * sm->setting->slot_count + (warp - sm->warps);
    return LOCAL_MEMORY + index * warp->stepped->ops->block->local_limit * WARP_LANES;
}

static void access_global(struct passage *passage) {
    const struct timing_access *access = &passage->sm->capture.global;
    const enum timing_kind kind = passage->warp->op->kind;
    struct timing_footprint footprint;
    if (kind == KIND_ATOMIC || kind == KIND_REDUCTION) {
        timing_coalesce_atomics(access, &footprint);
    } else {
        timing_coalesce(access, &footprint);
    }
    // A copy's bytes pass the banks only on their way into shared memory.
    const unsigned wavefronts =
        kind == KIND_COPY ? 0 : timing_count_wavefronts(access, TIMING_BROADCASTS).actual;
    count_traffic(passage, access_lines(passage, &footprint, wavefronts, false), false);
}

// Its bytes go from the crossbar straight into shared memory.
static void copy_past_l1(struct passage *passage) {
    const struct timing_capture *capture = &passage->sm->capture;
    struct timing_footprint footprint;
    const unsigned fills = timing_coalesce_copy(&capture->global, &capture->shared, &footprint);
    struct traffic traffic = access_lines(passage, &footprint, 0, false);
    traffic.passes = fills;
    count_traffic(passage, traffic, false);
}

static void access_local(struct passage *passage) {
    const struct timing_access *access = &passage->sm->capture.local;
    struct timing_footprint footprint;
    timing_coalesce_local(access, local_base(passage->warp), &footprint);
    const unsigned words = (unsigned)divide_up(access->size, TIMING_WORD_BYTES);
    count_traffic(passage, access_lines(passage, &footprint, words, true), true);
}

// A wavefront that reaches no memory is counted as shared memory's.
static void count_idle_wavefront(struct timing_sm *sm) {
    sm->counters[TIMING_SHARED_WAVEFRONTS]++;
    sm->counters[TIMING_L1_WAVEFRONTS]++;
}

static void access_memory(struct passage *passage) {
    const struct timing_capture *capture = &passage->sm->capture;
    const struct timing_op *op = passage->warp->op;
    if (op->kind == KIND_COPY && op->bypasses_l1 && capture->global.lanes) {
        copy_past_l1(passage);
        return;
    }
    if (capture->global.lanes) {
        access_global(passage);
    }
    if (capture->local.lanes) {
        access_local(passage);
    }
    if (capture->shared.lanes) {
        (capture->is_remote ? access_cluster : access_shared)(passage);
    }
    if (!(capture->global.lanes | capture->local.lanes | capture->shared.lanes)) {
        const struct gpu_timing *figures = passage->sm->figures;
        const uint64_t start = use_data_stage(passage, figures->wavefront_cycles);
        finish_at(passage, (double)start + figures->shared_latency);
        count_idle_wavefront(passage->sm);
    }
}

static struct timing_fence *mbarrier_at(struct timing_block *block, uint32_t address) {
    return &block->mbarriers[address / MBARRIER_BYTES % TIMING_MBARRIERS];
}

// The data has been copied already, so a wait on the mbarrier succeeds, and must take this long.
// Another block's SM cannot follow this one's tickets.
void timing_delay_mbarriers(struct timing_warp *warp, struct timing_fence until) {
    const struct timing_capture *capture = &warp->sm->capture;
    const struct gpu_timing *figures = warp->sm->figures;
    const uint64_t remote =
        capture->now +
        (uint64_t)(figures->cluster_latency + (until.data_ticket ? figures->l2_latency : 0));
    for (uint32_t i = 0; i < capture->signal_count; i++) {
        const uint32_t address = capture->signals[i];
        struct timing_block *block = warp->block->resident->blocks[(address >> OPS_RANK_SHIFT) - 1];
        timing_extend(mbarrier_at(block, address),
                      block == warp->block ? until : timing_at(remote));
    }
}

// Beyond the block a fence goes to L2, behind the SM's requests. The next may set out only when it
// is nearly back, and all that come meanwhile go together. Returns when it is back.
static uint64_t send_fence(struct timing_sm *sm, uint64_t now) {
    const struct gpu_timing *figures = sm->figures;
    if (now > sm->fence_at) {
        const uint64_t latest_trip = sm->fenced_at - sm->fence_at;
        sm->fence_at = max_u64(now, sm->fenced_at - latest_trip / FENCE_OVERLAP_DIVISOR);
    }
    const double trip = figures->fence_latency * (sm->has_written ? 1 : figures->idle_fence_share);
    sm->has_written = false;
    return sm->fenced_at = max_u64(sm->fenced_at, sm->fence_at + (uint64_t)trip);
}

static void synchronise(struct passage *passage) {
    struct timing_warp *warp = passage->warp;
    struct timing_sm *sm = passage->sm;
    const struct gpu_timing *figures = sm->figures;
    const uint64_t start = use_data_stage(passage, figures->wavefront_cycles);
    finish_at(passage, (double)start + warp->op->latency);
    switch (warp->op->kind) {
    case KIND_COMMIT_COPIES:
        timing_extend(&passage->written, warp->copies);
        passage->is_long = true;
        break;
    case KIND_TRACK_COPIES:
        timing_delay_mbarriers(warp, warp->copies);
        break;
    case KIND_MEMBAR:
        timing_hold(warp, TIMING_STALL_MEMBAR,
                    timing_at(max_u64(start, (uint64_t)sm->cluster_free_at)));
        if (!warp->op->is_local_fence) {
            const uint64_t end = send_fence(sm, start);
            timing_hold(warp, TIMING_STALL_MEMBAR, (struct timing_fence){end, 0, sm->port.sent});
        }
        break;
    case KIND_INVALIDATE:
        timing_cache_clear(&sm->l1);
        break;
    case KIND_MBARRIER:
        if (sm->capture.has_passed) {
            timing_extend(&passage->written, *mbarrier_at(warp->block, sm->capture.passed));
            passage->is_long = true;
        }
        break;
    default: // a shuffle
        count_idle_wavefront(sm);
    }
}

struct timing_outcome timing_use_lsu(struct timing_warp *warp, uint64_t now) {
    struct timing_sm *sm = warp->sm;
    const enum timing_kind kind = warp->op->kind;
    struct passage passage = {.warp = warp, .sm = sm, .now = now};
    passage.addressed =
        timing_reserve(&warp->partition->free_at[UNIT_LSU], now, sm->figures->address_cycles);
    passage.departure = passage.addressed;
    passage.written = timing_at(passage.addressed + READ_CYCLES);
    if (kind >= KIND_LOAD && kind <= KIND_COPY) {
        access_memory(&passage);
    } else {
        synchronise(&passage);
    }
    const bool writes = kind == KIND_STORE || kind == KIND_REDUCTION;
    struct timing_fence departure = timing_at(passage.departure);
    if (sm->capture.global.lanes | sm->capture.local.lanes) {
        const double most = writes ? sm->figures->l1_writes : sm->figures->l1_requests;
        sm->has_written |= writes || kind == KIND_ATOMIC;
        timing_extend(&departure, timing_port_room(&sm->port, (uint64_t)most));
    }
    timing_enqueue(warp, warp->op->unit, departure);
    if (kind == KIND_COPY) {
        timing_extend(&warp->copies, passage.written);
    } else if (writes) {
        timing_extend(&warp->drained, departure);
        timing_extend(&warp->drained,
                      timing_at(departure.time + (uint64_t)sm->figures->drain_cycles));
    }
    departure.time += READ_CYCLES;
    return (struct timing_outcome){departure, passage.written, passage.is_long};
}
