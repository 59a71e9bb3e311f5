// An SM's port to the crossbar: its requests, in order, and what is known of their answers.
//
// SMs run apart for a stretch of cycles shorter than L2's latency, and then their requests are
// served together. So whatever waits for memory first holds a ticket, the number of a request, and
// learns the time later. A warp's data comes back in the order that it asked for it.
#pragma once

#include "timing/memory.h"

#define TIMING_NEVER UINT64_MAX

// A time that may still depend on answers. A ticket of zero stands for none.
struct timing_fence {
    uint64_t time;
    uint64_t data_ticket; // its data must have arrived
    uint64_t done_ticket; // it and all before it must be complete, writes too
};

struct timing_ticket {
    struct timing_request request;
    uint64_t followed; // unless it is zero, this asks for nothing and waits for that ticket's data
    uint64_t arrival, completion; // once it is answered
};

// Zero-initialise, and set the figures and `tpc`.
struct timing_port {
    const struct gpu_timing *figures;
    struct timing_ticket *ring;
    uint64_t capacity;       // a power of two
    uint64_t sent, answered; // the latest tickets
    double send_free_at, read_free_at;
    double arrivals[TIMING_BULK_QUEUE + 1]; // the latest of each queue
    double tpc_free_at, *tpc; // the link that a pair of SMs shares is kept by the first
    uint64_t completion;
    bool is_out_of_memory;
};

void timing_port_close(struct timing_port *port);

// Queues a request that may leave at its `time`, and returns its ticket.
uint64_t timing_port_send(struct timing_port *port, struct timing_request request, uint64_t now);

// Adds a write to one of the `reach` latest requests, if that writes to its line and has not left.
// Returns that one's ticket, or zero.
uint64_t timing_port_join(struct timing_port *port, const struct timing_request *write,
                          uint64_t reach);

// When the first request that has no answer leaves.
uint64_t timing_port_next(const struct timing_port *port);

// Has memory answer the requests that leave before `end`.
void timing_port_serve(struct timing_port *port, struct timing_memory *memory, uint32_t gpc,
                       uint64_t end);

// Turns the fence's tickets into its time. False if an answer is still missing.
bool timing_port_resolve(const struct timing_port *port, struct timing_fence *fence);

// When the ticket's data arrives, in a form that may be joined with the tickets of `queue`.
struct timing_fence timing_port_follow(struct timing_port *port, uint64_t ticket, uint8_t queue,
                                       uint64_t now);

// The data that a fence waits for takes so many cycles more, and so does what follows in its queue.
void timing_port_delay(struct timing_port *port, struct timing_fence *fence, uint8_t queue,
                       uint32_t cycles, uint64_t now);

// When the port has taken all that was sent, if it can have `most` requests under way.
struct timing_fence timing_port_room(const struct timing_port *port, uint64_t most);

static inline void timing_extend(struct timing_fence *fence, struct timing_fence other) {
    fence->time = max_u64(fence->time, other.time);
    fence->data_ticket = max_u64(fence->data_ticket, other.data_ticket);
    fence->done_ticket = max_u64(fence->done_ticket, other.done_ticket);
}
