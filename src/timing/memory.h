// What lies beyond the SMs: the crossbar, the slices of a partitioned write-back L2, and DRAM.
//
// An address has a home in one partition. An SM asks its own partition, which passes on what it
// lacks and keeps a copy of what is read. Requests are served in the order of their times, and each
// is answered at once: every slice and channel knows when it is next free.
#pragma once

#include "timing/crossbar.h"
#include "timing/dram.h"
#include "timing/result.h"

// The contents of L2, which may outlast a launch.
struct timing_l2 {
    uint32_t partition_count; // zero until it is opened
    struct timing_cache partitions[TIMING_MOST_L2_PARTITIONS];
};

enum {
    TIMING_SLICE_BANKS = 2
};

struct timing_slice {
    double free_at, banks_free_at[TIMING_SLICE_BANKS];
};

struct timing_atomic_unit {
    double free_at;
    uint64_t line;                       // that it has last updated
    double sums_at[TIMING_LINE_SECTORS]; // when that line's floats can be added to again
};

struct timing_memory {
    const struct gpu_timing *figures;
    struct timing_l2 *l2;
    uint64_t *counters;

    uint32_t slice_count, atomic_count; // in each partition
    uint32_t interleave_lines;
    uint32_t dirty_ways, partial_ways; // the most that a set keeps
    // A sample has fewer units, and each takes so much longer that they make up its share.
    double share, slice_scale;
    uint64_t near_writes;
    uint64_t opens_at; // zero before the first request

    struct timing_crossbar crossbar;
    struct timing_slice *slices;
    struct timing_atomic_unit *atomic_units;
    struct timing_dram dram;
};

// The opening functions return false if memory ran out. Close either way.
bool timing_l2_open(struct timing_l2 *l2, const struct gpu_model *model);
void timing_l2_close(struct timing_l2 *l2);

// `share` is the part of the bandwidth that the modelled SMs may use.
bool timing_memory_open(struct timing_memory *memory, const struct gpu_model *model,
                        struct timing_l2 *l2, double share, uint64_t *counters);
void timing_memory_close(struct timing_memory *memory);

// Returns the cycles that the request takes beyond those of a hit in an idle L2.
uint64_t timing_memory_serve(struct timing_memory *memory, const struct timing_request *request,
                             uint32_t gpc);
