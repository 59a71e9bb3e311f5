// L1, which the load-store and texture units share. It writes through, and misses go to the port.
#include "timing/sm.h"

#include <string.h>

static uint64_t send(const struct timing_warp *warp, struct timing_request request) {
    request.queue = warp->slot;
    return timing_port_send(&warp->sm->port, request, warp->sm->capture.now);
}

static struct timing_line *claim(const struct timing_warp *warp,
                                 const struct timing_request *request) {
    struct timing_victim victim;
    struct timing_line *line = timing_cache_claim(&warp->sm->l1, request->line, &victim);
    if (victim.line.dirty) {
        struct timing_request write = {.line = victim.number,
                                       .time = request->time,
                                       .kind = TIMING_WRITE,
                                       .sectors = victim.line.dirty};
        lanes_each (sector, write.sectors) {
            write.amounts[sector] = TIMING_SECTOR_BYTES;
        }
        send(warp, write);
    }
    return line;
}

// A line's `ready` is the ticket of its latest fill.
unsigned timing_load_line(struct timing_warp *warp, struct timing_request request,
                          struct timing_fence *loaded) {
    struct timing_line uncached = {0};
    struct timing_line *line = warp->op->bypasses_l1 ? &uncached : claim(warp, &request);
    const unsigned hits = request.sectors & line->valid;
    if (hits) {
        timing_extend(loaded, timing_port_follow(&warp->sm->port, line->ready, warp->slot,
                                                 warp->sm->capture.now));
    }
    if (hits != request.sectors) {
        line->valid |= request.sectors;
        request.sectors &= ~hits;
        request.has_reply = true;
        line->ready = send(warp, request);
        timing_extend(loaded, (struct timing_fence){.data_ticket = line->ready});
    }
    return hits;
}

// A store hits if its line has a place, whatever that holds.
unsigned timing_store_line(struct timing_warp *warp, struct timing_request request,
                           const struct timing_touch *touch) {
    struct timing_sm *sm = warp->sm;
    const unsigned hits = timing_cache_find(&sm->l1, request.line) ? request.sectors : 0;
    struct timing_line *line = claim(warp, &request);
    const bool is_held = !(request.sectors & ~line->valid);
    request.kind = TIMING_WRITE;
    for (unsigned i = 0; i < TIMING_LINE_SECTORS; i++) {
        request.amounts[i] = (uint8_t)__builtin_popcount(touch->bytes[i]);
        line->valid |= (touch->bytes[i] == UINT32_MAX) << i;
    }
    if (sm->figures->local_write_back != 0 && request.is_local) {
        line->dirty |= request.sectors;
        return hits;
    }
    const double reach = is_held ? sm->figures->l1_joined_hits : sm->figures->l1_joined_writes;
    if (!hits || !timing_port_join(&sm->port, &request, (uint64_t)reach)) {
        send(warp, request);
    }
    return hits;
}

void timing_update_line(struct timing_warp *warp, struct timing_request *request,
                        const struct timing_touch *touch, struct timing_fence *loaded) {
    struct timing_sm *sm = warp->sm;
    const struct timing_access *access = &sm->capture.global;
    struct timing_line *line = timing_cache_find(&sm->l1, request->line);
    if (line) {
        line->valid &= ~request->sectors;
    }
    request->kind = TIMING_UPDATE;
    request->has_reply = warp->op->kind == KIND_ATOMIC;
    request->operand = warp->op->operand;
    memcpy(request->amounts, touch->passes, sizeof request->amounts);
    request->is_dense =
        touch->lanes * access->size == timing_count_passes(request) * TIMING_SECTOR_BYTES;
    const uint64_t ticket = send(warp, *request);
    if (request->has_reply) {
        timing_extend(loaded, (struct timing_fence){.data_ticket = ticket});
    }
}
