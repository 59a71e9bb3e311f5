// A warp's convergence barriers, which decide the lanes that issue together.
//
// A barrier is a mask of members. BSSY sets it, BSYNC holds the members that arrive while others
// are on their way, and BREAK takes members out. All lanes of a warp share the barriers, so lanes
// that have got ahead, or are in a callee, may overwrite one at which others wait.
#pragma once

#include "base/util.h"

enum {
    TIMING_CONVERGENCE_BARRIERS = 16
};

struct timing_saved_barrier {
    uint32_t savers, members;
    uint8_t barrier;
};

// Zero-initialise, and free `saved` in the end. Clearing what lies before that starts afresh.
struct timing_convergence {
    uint32_t held; // lanes that wait at any barrier
    uint32_t members[TIMING_CONVERGENCE_BARRIERS], waiting[TIMING_CONVERGENCE_BARRIERS];
    uint16_t restored; // a bit for each barrier that BMOV has written since its BSSY
    uint32_t saved_count;
    struct timing_saved_barrier *saved; // the latest last
    uint32_t saved_capacity;
};

struct timing_arrival {
    uint32_t lanes;
    uint32_t beside; // held lanes that wait at the same instruction
    uint32_t coming; // lanes that are worth waiting for
};

void timing_plan_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes);

// Returns the lanes that go on. Those that are no members never wait.
uint32_t timing_join_meeting(struct timing_convergence *state, unsigned barrier,
                             struct timing_arrival arrival);

// Each returns the held lanes that now wait for nobody.
uint32_t timing_leave_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes);
uint32_t timing_forget_lanes(struct timing_convergence *state, uint32_t lanes);

// Held lanes go on without those that they wait for, which then wait for nobody either.
void timing_abandon_meeting(struct timing_convergence *state, uint32_t lanes);

// For BMOV. Saving clears the barrier, and fails if memory runs out.
bool timing_save_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes);
void timing_restore_meeting(struct timing_convergence *state, unsigned barrier, uint32_t lanes);
