#include "timing/convergence.h"

#include <stdlib.h>
#include <string.h>

static void release(struct timing_convergence *state, unsigned barrier, uint32_t lanes) {
    state->waiting[barrier] &= ~lanes;
    state->held &= ~lanes;
}

void timing_plan_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes) {
    if (lanes) {
        state->members[barrier] = lanes;
        state->restored &= ~(1u << barrier);
    }
}

uint32_t timing_join_meeting(struct timing_convergence *state, unsigned barrier,
                             struct timing_arrival arrival) {
    const uint32_t members = state->members[barrier], staying = arrival.lanes & members;
    if (staying && (members & arrival.coming)) {
        release(state, barrier, arrival.lanes);
        state->waiting[barrier] |= staying;
        state->held |= staying;
        return arrival.lanes & ~staying;
    }
    const uint32_t going = arrival.lanes | (arrival.beside & (staying ? members : ~members));
    state->members[barrier] = staying ? 0 : members;
    release(state, barrier, going);
    return going;
}

uint32_t timing_leave_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes) {
    const uint32_t members = state->members[barrier] &= ~lanes;
    if (members & ~state->waiting[barrier]) {
        return 0;
    }
    state->members[barrier] = 0;
    release(state, barrier, members);
    return members;
}

uint32_t timing_forget_lanes(struct timing_convergence *state, uint32_t lanes) {
    uint32_t released = 0;
    for (unsigned barrier = 0; barrier < TIMING_CONVERGENCE_BARRIERS; barrier++) {
        released |= timing_leave_meeting(state, barrier, lanes);
    }
    for (unsigned i = 0; i < state->saved_count; i++) {
        state->saved[i].members &= ~lanes;
    }
    return released;
}

void timing_abandon_meeting(struct timing_convergence *state, uint32_t lanes) {
    for (unsigned barrier = 0; barrier < TIMING_CONVERGENCE_BARRIERS; barrier++) {
        if (lanes & state->waiting[barrier] & state->members[barrier]) {
            state->members[barrier] = 0;
        }
        release(state, barrier, lanes);
    }
}

static void drop_saved(struct timing_convergence *state, unsigned index) {
    state->saved_count--;
    memmove(&state->saved[index], &state->saved[index + 1],
            (state->saved_count - index) * sizeof *state->saved);
}

bool timing_save_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes) {
    if (!lanes) {
        return true;
    }
    if (state->saved_count == state->saved_capacity) {
        const uint32_t capacity = state->saved_capacity * 2 + 8;
        struct timing_saved_barrier *saved = realloc(state->saved, capacity * sizeof *saved);
        if (!saved) {
            return false;
        }
        state->saved = saved;
        state->saved_capacity = capacity;
    }
    state->saved[state->saved_count++] =
        (struct timing_saved_barrier){lanes, state->members[barrier], (uint8_t)barrier};
    state->members[barrier] = 0;
    return true;
}

// Lanes may come from different calls. The lowest one's value counts.
void timing_restore_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes) {
    if (!lanes) {
        return;
    }
    const uint32_t leader = lanes & -lanes;
    state->members[barrier] = 0;
    state->restored |= 1u << barrier;
    for (unsigned i = state->saved_count; lanes && i-- > 0;) {
        struct timing_saved_barrier *saved = &state->saved[i];
        const uint32_t restorers = saved->barrier == barrier ? saved->savers & lanes : 0;
        if (restorers & leader) {
            state->members[barrier] = saved->members;
        }
        lanes &= ~restorers;
        saved->savers &= ~restorers;
        if (!saved->savers) {
            drop_saved(state, i);
        }
    }
}
