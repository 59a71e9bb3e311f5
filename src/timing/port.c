#include "timing/port.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 64,
    BUFFERED_CYCLES = 64, // of requests that have yet to leave
};

static struct timing_ticket *ticket_at(const struct timing_port *port, uint64_t number) {
    return &port->ring[number & (port->capacity - 1)];
}

// One that has left the ring was complete long ago.
static bool is_in_ring(const struct timing_port *port, uint64_t number) {
    return number && number + port->capacity > port->sent;
}

void timing_port_close(struct timing_port *port) {
    free(port->ring);
}

static bool must_grow(const struct timing_port *port, uint64_t now) {
    if (port->sent < port->capacity || !port->capacity) {
        return !port->capacity;
    }
    const uint64_t oldest = port->sent + 1 - port->capacity;
    return oldest > port->answered || ticket_at(port, oldest)->completion > now;
}

static bool grow(struct timing_port *port) {
    const uint64_t capacity = max_u64(port->capacity * 2, FIRST_CAPACITY);
    struct timing_ticket *ring = calloc(capacity, sizeof *ring);
    if (!ring) {
        return false;
    }
    for (uint64_t number = port->sent; is_in_ring(port, number); number--) {
        ring[number & (capacity - 1)] = *ticket_at(port, number);
    }
    free(port->ring);
    port->ring = ring;
    port->capacity = capacity;
    return true;
}

static uint64_t add(struct timing_port *port, struct timing_ticket ticket, uint64_t now) {
    if (must_grow(port, now) && !grow(port)) {
        port->is_out_of_memory = true;
        return 0;
    }
    *ticket_at(port, ++port->sent) = ticket;
    return port->sent;
}

uint64_t timing_port_send(struct timing_port *port, struct timing_request request, uint64_t now) {
    const double cycles = timing_outward_bytes(&request) / port->figures->sm_write_bytes;
    request.time =
        (uint64_t)timing_take(&port->send_free_at, (double)request.time, timing_later(cycles, 1));
    return add(port, (struct timing_ticket){.request = request}, now);
}

static uint64_t find_open_write(const struct timing_port *port, const struct timing_request *write,
                                uint64_t reach) {
    for (uint64_t number = port->sent; number > port->answered && number + reach > port->sent;
         number--) {
        const struct timing_request *earlier = &ticket_at(port, number)->request;
        if (earlier->time + (uint64_t)port->figures->l1_joining_cycles < write->time) {
            return 0;
        }
        if (earlier->line == write->line) {
            return earlier->kind == TIMING_WRITE ? number : 0;
        }
    }
    return 0;
}

uint64_t timing_port_join(struct timing_port *port, const struct timing_request *write,
                          uint64_t reach) {
    const uint64_t ticket = find_open_write(port, write, reach);
    if (!ticket) {
        return 0;
    }
    struct timing_request *earlier = &ticket_at(port, ticket)->request;
    const double before = timing_outward_bytes(earlier);
    earlier->sectors |= write->sectors;
    for (unsigned i = 0; i < TIMING_LINE_SECTORS; i++) {
        earlier->amounts[i] =
            (uint8_t)min_u64(earlier->amounts[i] + write->amounts[i], TIMING_SECTOR_BYTES);
    }
    port->send_free_at += (timing_outward_bytes(earlier) - before) / port->figures->sm_write_bytes;
    return ticket;
}

uint64_t timing_port_next(const struct timing_port *port) {
    return port->answered < port->sent ? ticket_at(port, port->answered + 1)->request.time
                                       : TIMING_NEVER;
}

struct timing_fence timing_port_follow(struct timing_port *port, uint64_t ticket, uint8_t queue,
                                       uint64_t now) {
    struct timing_fence fence = {.data_ticket = ticket};
    if (!timing_port_resolve(port, &fence) && ticket_at(port, ticket)->request.queue != queue) {
        const uint64_t time = ticket_at(port, port->sent)->request.time;
        fence.data_ticket = add(
            port,
            (struct timing_ticket){.request = {.time = time, .queue = queue}, .followed = ticket},
            now);
    }
    return fence;
}

void timing_port_delay(struct timing_port *port, struct timing_fence *fence, uint8_t queue,
                       uint32_t cycles, uint64_t now) {
    if (fence->data_ticket) {
        const uint64_t time = ticket_at(port, port->sent)->request.time;
        const struct timing_request request = {.time = time, .delay = cycles, .queue = queue};
        fence->data_ticket = add(
            port, (struct timing_ticket){.request = request, .followed = fence->data_ticket}, now);
    }
}

// Returns when the request is complete.
static uint64_t serve(struct timing_port *port, struct timing_memory *memory,
                      const struct timing_request *request, uint32_t gpc) {
    const struct gpu_timing *figures = port->figures;
    const unsigned bytes = timing_reply_bytes(request);
    const double cycles = bytes / figures->sm_read_bytes;
    const uint64_t linked =
        max_u64(timing_reserve(&port->read_free_at, request->time, cycles),
                timing_reserve(port->tpc, request->time, bytes / figures->tpc_read_bytes));
    const uint64_t reply =
        max_u64(linked, request->time + timing_memory_serve(memory, request, gpc)) +
        (uint64_t)figures->l2_latency + request->delay;
    if (request->has_reply) {
        timing_take(&port->arrivals[request->queue], (double)reply, cycles);
    }
    return reply;
}

void timing_port_serve(struct timing_port *port, struct timing_memory *memory, uint32_t gpc,
                       uint64_t end) {
    while (timing_port_next(port) < end) {
        struct timing_ticket *ticket = ticket_at(port, ++port->answered);
        double *arrival = &port->arrivals[ticket->request.queue];
        if (!ticket->followed) {
            port->completion =
                max_u64(port->completion, serve(port, memory, &ticket->request, gpc));
        } else if (is_in_ring(port, ticket->followed)) {
            *arrival = timing_later(*arrival, (double)ticket_at(port, ticket->followed)->arrival) +
                       ticket->request.delay;
        }
        ticket->arrival = (uint64_t)*arrival;
        port->completion = max_u64(port->completion, ticket->arrival);
        ticket->completion = port->completion;
    }
}

bool timing_port_resolve(const struct timing_port *port, struct timing_fence *fence) {
    if (fence->data_ticket > port->answered || fence->done_ticket > port->answered) {
        return false;
    }
    if (is_in_ring(port, fence->data_ticket)) {
        fence->time = max_u64(fence->time, ticket_at(port, fence->data_ticket)->arrival);
    }
    if (is_in_ring(port, fence->done_ticket)) {
        fence->time = max_u64(fence->time, ticket_at(port, fence->done_ticket)->completion);
    }
    fence->data_ticket = 0;
    fence->done_ticket = 0;
    return true;
}

struct timing_fence timing_port_room(const struct timing_port *port, uint64_t most) {
    const uint64_t free_at = (uint64_t)port->send_free_at;
    return (struct timing_fence){.time = free_at - min_u64(BUFFERED_CYCLES, free_at),
                                 .done_ticket = port->sent - min_u64(most, port->sent)};
}
