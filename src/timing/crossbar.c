#include "timing/crossbar.h"

#include <math.h>
#include <stdlib.h>

bool timing_crossbar_open(struct timing_crossbar *crossbar, const struct gpu_timing *figures,
                          double share) {
    const double partitions = floor(figures->l2_partitions);
    const double count = fmax(round(figures->gpcs * share / partitions), 1) * partitions;
    *crossbar = (struct timing_crossbar){
        .figures = figures,
        .gpc_count = (uint32_t)count,
        .gpc_scale = count / (figures->gpcs * share),
        .share = share,
        .gpcs = calloc((size_t)count, sizeof *crossbar->gpcs),
    };
    return crossbar->gpcs;
}

void timing_crossbar_close(struct timing_crossbar *crossbar) {
    free(crossbar->gpcs);
}

double timing_cross(struct timing_crossbar *crossbar, const struct timing_request *request,
                    uint32_t gpc, double now) {
    struct timing_gpc *links = &crossbar->gpcs[gpc];
    const struct gpu_timing *figures = crossbar->figures;
    const double local = request->is_local && !request->has_reply ? figures->local_write_bytes : 0;
    const double out = (timing_outward_bytes(request) + local) * crossbar->gpc_scale;
    const double back = timing_reply_bytes(request) * crossbar->gpc_scale;
    const double sent = timing_take(&links->write_free_at, now, out / figures->gpc_write_bytes);
    if (!request->has_reply) {
        return sent;
    }
    return timing_later(sent,
                        timing_take(&links->read_free_at, now, back / figures->gpc_read_bytes));
}

double timing_leave_partition(struct timing_crossbar *crossbar, uint32_t partition, unsigned bytes,
                              double now) {
    return timing_take(&crossbar->partitions_free_at[partition], now,
                       bytes / (crossbar->figures->l2_far_bytes * crossbar->share));
}

static struct timing_recent_read *recent_read(const struct timing_crossbar *crossbar, uint64_t line,
                                              uint32_t gpc) {
    return &crossbar->gpcs[gpc].reads[timing_spread(line, TIMING_RECENT_READS)];
}

// Reads of half a line or less are joined half as often.
static double most_readers(const struct gpu_timing *figures, unsigned sectors) {
    return figures->gpc_joined_reads / (timing_count_sectors(sectors) > 2 ? 1 : 2);
}

// Times leave out L2's latency, about half of which is spent beyond the GPC.
const struct timing_recent_read *timing_join_read(struct timing_crossbar *crossbar,
                                                  const struct timing_request *request,
                                                  uint32_t gpc, double now) {
    const struct gpu_timing *figures = crossbar->figures;
    struct timing_recent_read *read = recent_read(crossbar, request->line, gpc);
    if (request->is_single || read->line != request->line || (request->sectors & ~read->sectors) ||
        read->readers >= most_readers(figures, read->sectors) ||
        now > read->answered_at + figures->l2_latency / 2) {
        return NULL;
    }
    read->readers++;
    return read;
}

void timing_note_read(struct timing_crossbar *crossbar, const struct timing_request *request,
                      uint32_t gpc, double answered_at) {
    *recent_read(crossbar, request->line, gpc) =
        (struct timing_recent_read){request->line, answered_at, request->sectors, 1};
}
