// DRAM: channels that serve in order, with open rows, writes in batches, and banks that pause for
// refresh.
#pragma once

#include "gpu/model.h"
#include "timing/cache.h"

enum {
    TIMING_DRAM_BANKS = 16 // of a channel, each with one open row
};

struct timing_channel {
    double free_at;
    bool has_read;                       // since its last batch of writes
    double load, loaded_at;              // the share of the recent past in which it was busy
    double held_writes;                  // the cycles that they will take
    uint64_t rows[2][TIMING_DRAM_BANKS]; // plus one; of reads, and of the batch of writes
};

// Times are cycles of the SM's clock.
struct timing_dram {
    const struct gpu_timing *figures;
    double latency, load_latency, byte_cycles, batch_cycles, refresh_period, refresh_cycles;
    double row_cycles[2]; // of reads, and of writes
    uint32_t channel_count, interleave_lines;
    struct timing_channel *channels;
};

// `share` is the part of the bandwidth that it has. False if memory ran out; close either way.
bool timing_dram_open(struct timing_dram *dram, const struct gpu_model *model, double share);
void timing_dram_close(struct timing_dram *dram);

struct timing_dram_access {
    uint64_t line;
    unsigned bytes;
    unsigned trips; // in which they are moved; all but the first find another row open
    bool is_write;
};

// Returns when the line's channel takes the access. Accesses come in the order of their times.
double timing_dram_access(struct timing_dram *dram, struct timing_dram_access access, double now);

double timing_cycles_per_ns(const struct gpu_model *model);
double timing_dram_bytes_per_ns(const struct gpu_model *model);
