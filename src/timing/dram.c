#include "timing/dram.h"

#include "timing/turns.h"

#include <math.h>
#include <stdlib.h>

enum {
    LOAD_CYCLES = 1000 // over which a channel's load is averaged
};

double timing_cycles_per_ns(const struct gpu_model *model) {
    return model->attributes[GPU_CLOCK_RATE] / 1e6;
}

// Both edges of the clock carry data.
double timing_dram_bytes_per_ns(const struct gpu_model *model) {
    const double peak = model->attributes[GPU_MEMORY_CLOCK_RATE] / 1e6 * 2 *
                        model->attributes[GPU_GLOBAL_MEMORY_BUS_WIDTH] / 8;
    return fmax(peak, 1);
}

bool timing_dram_open(struct timing_dram *dram, const struct gpu_model *model, double share) {
    const struct gpu_timing *figures = &model->timing;
    const double cycles_per_ns = timing_cycles_per_ns(model);
    const double count = fmax(round(figures->dram_channels * share), 1);
    const double row_cycles =
        count / share / figures->dram_channels * figures->dram_row_ns * cycles_per_ns;
    *dram = (struct timing_dram){
        .figures = figures,
        .latency = figures->dram_latency_ns * cycles_per_ns,
        .load_latency = figures->dram_load_ns * cycles_per_ns,
        .byte_cycles = count / share * cycles_per_ns / timing_dram_bytes_per_ns(model) /
                       figures->dram_efficiency,
        .row_cycles = {row_cycles, row_cycles * figures->dram_write_row_factor},
        .batch_cycles = figures->dram_write_batch_ns * cycles_per_ns,
        .refresh_period = figures->dram_refresh_ns * cycles_per_ns,
        .refresh_cycles = figures->dram_refresh_pause_ns * cycles_per_ns,
        .channel_count = (uint32_t)count,
        .interleave_lines = (uint32_t)figures->l2_interleave / TIMING_LINE_BYTES,
        .channels = calloc((size_t)count, sizeof *dram->channels),
    };
    return dram->channels;
}

void timing_dram_close(struct timing_dram *dram) {
    free(dram->channels);
}

// The banks take turns. While one is away, its channel serves the others.
static double after_refresh(const struct timing_dram *dram, uint32_t channel, uint32_t bank,
                            double now) {
    const double period = dram->refresh_period;
    const double turn = (bank + (double)channel / dram->channel_count) / TIMING_DRAM_BANKS;
    const double periods = now / period + turn;
    const double into = (periods - (double)(uint64_t)periods) * period;
    return now + timing_later(dram->refresh_cycles - into, 0);
}

// Turning the bus around costs time only where there are reads between the batches.
static double hold_write(const struct timing_dram *dram, struct timing_channel *channel,
                         double cycles) {
    const struct gpu_timing *figures = dram->figures;
    channel->held_writes += cycles;
    if (channel->held_writes < dram->batch_cycles) {
        return 0;
    }
    cycles = channel->held_writes *
             (channel->has_read ? figures->dram_efficiency / figures->dram_write_efficiency : 1);
    channel->held_writes = 0;
    channel->has_read = false;
    return cycles;
}

// The busier a channel has been, the more often a read finds its bank at another row.
static double wait_for_bank(const struct timing_dram *dram, struct timing_channel *channel,
                            double cycles, double now) {
    const double past = timing_later(now - channel->loaded_at, 0);
    const double load = channel->load * LOAD_CYCLES / (LOAD_CYCLES + past);
    channel->load = load + cycles / LOAD_CYCLES;
    channel->loaded_at += past;
    return now + fmin(load, 1) * dram->load_latency;
}

double timing_dram_access(struct timing_dram *dram, struct timing_dram_access access, double now) {
    const bool is_write = access.is_write;
    const uint64_t chunk = access.line / dram->interleave_lines;
    const uint32_t index = timing_spread(chunk, dram->channel_count);
    struct timing_channel *channel = &dram->channels[index];
    const uint64_t row = chunk / dram->channel_count * dram->interleave_lines * TIMING_LINE_BYTES /
                         (uint64_t)dram->figures->dram_row_bytes;
    const uint32_t bank = timing_spread(row, TIMING_DRAM_BANKS);

    const unsigned openings = access.trips - (channel->rows[is_write][bank] == row + 1);
    channel->rows[is_write][bank] = row + 1;
    const double cycles =
        timing_later(access.bytes * dram->byte_cycles, openings * dram->row_cycles[is_write]);
    const double bank_at = wait_for_bank(dram, channel, cycles, now);
    if (is_write) {
        return timing_take(&channel->free_at, now, hold_write(dram, channel, cycles));
    }
    channel->has_read = true;
    return timing_later(timing_take(&channel->free_at, now, cycles),
                        after_refresh(dram, index, bank, bank_at));
}
