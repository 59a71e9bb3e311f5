// The state of one SM, and what its parts ask of each other.
//
// An instruction takes effect when it issues, through the stepper. Its time is settled then too:
// each unit serves in order and knows when it is next free. Only answers from L2 come later.
#pragma once

#include "interp/resident.h"
#include "ops/observer.h"
#include "timing/coalesce.h"
#include "timing/code.h"
#include "timing/convergence.h"
#include "timing/port.h"

enum {
    TIMING_MOST_QUEUED = 32,
    TIMING_MOST_BANKS = 8,
    TIMING_GROUPS = 8, // that a wait can tell apart
    TIMING_GMMA_COUNTER = SASS_SCOREBOARDS,
    TIMING_MBARRIERS = 32, // of a block; more share their places
    TIMING_MOST_CLUSTER_BLOCKS = 16,
    TIMING_MOST_QUAD_TEXELS = 64,
};

// The latest things that a scoreboard has counted, for a wait that leaves some of them pending.
struct timing_groups {
    uint32_t count;
    struct timing_fence latest[TIMING_GROUPS];
};

enum timing_warp_state {
    WARP_VACANT,
    WARP_TIMED,    // it can issue from `ready_at`, if its unit has room
    WARP_AWAITING, // an answer from L2
    WARP_BLOCKED,  // by other warps
};

// What decides the lanes of a divergent warp that run next.
struct timing_order {
    uint32_t put_off;            // by the latest divergent branch
    uint32_t yielded;            // lanes that no BSYNC waits for, until their next turn
    uint32_t turn_length;        // instructions for which some lanes that could run have not
    uint8_t leaders[WARP_LANES]; // a lane of each set that was put off, the latest last
    uint8_t depth;
    uint8_t token;     // the lane whose turn comes when no others can run
    bool has_gathered; // the running lanes, by their place in the code
};

struct timing_warp {
    uint64_t ready_at;          // TIMING_NEVER unless it is timed
    uint64_t accounted;         // its cycles up to here have been given a reason
    const struct timing_op *op; // that it issues next, or issued last if it is blocked
    uint32_t lanes;             // for which it does
    uint32_t runnable;          // when they were chosen
    uint32_t position;          // of that instruction's mark
    enum timing_warp_state state;
    uint8_t slot;
    uint8_t long_scoreboards; // those that wait for L1 or beyond
    uint8_t hold_reason;      // enum timing_stall

    struct timing_sm *sm;
    struct timing_partition *partition;
    struct timing_block *block;
    struct interp_warp *stepped;

    // What its last instruction asks: the stall count, and then a hold.
    uint64_t stall_end;
    struct timing_fence hold;
    uint64_t fetched_at;
    uint32_t code_line; // that it has last fetched

    struct timing_fence scoreboards[SASS_SCOREBOARDS];
    struct timing_fence copies, bulk_copies; // all that it has begun
    struct timing_fence drained;
    struct timing_order order;
    struct timing_convergence convergence;
    uint32_t met_at[WARP_LANES]; // the index of each held lane's BSYNC
    struct timing_groups groups[SASS_SCOREBOARDS + 1];
};

// The cycles in which a unit has a warp.
struct timing_activity {
    uint32_t warps;
    uint64_t since, until, total;
};

// When the latest instructions leave it.
struct timing_queue {
    uint32_t next;
    struct timing_fence departures[TIMING_MOST_QUEUED];
};

struct timing_partition {
    uint64_t next; // the first cycle in which it may issue
    uint32_t warp_count;
    struct timing_warp **warps;   // the oldest first
    struct timing_warp *current;  // that it keeps to
    uint64_t room_at[UNIT_COUNT]; // TIMING_NEVER while it depends on an answer
    double free_at[UNIT_COUNT];
    struct timing_queue queues[UNIT_COUNT - UNIT_XU];

    uint64_t banks_free_at[TIMING_MOST_BANKS];
    uint64_t dispatch_at; // when the banks let the next instruction through
    uint32_t bubble;      // the cycles that they have last cost
    uint32_t reuse[TIMING_MOST_BANKS][TIMING_OPERAND_SLOTS]; // a warp's slot and its register
    struct timing_cache instructions;
    struct timing_activity activity;
};

// A cluster that has been placed.
struct timing_resident {
    struct interp_cluster *cluster;
    struct timing_sm *stepping; // the SM whose instruction is being carried out
    struct timing_block *blocks[TIMING_MOST_CLUSTER_BLOCKS];
    uint32_t blocks_left;
    struct timing_resident *next_spare, *next_made;
};

// A place for a block.
struct timing_block {
    struct timing_resident *resident; // NULL while it is vacant
    uint64_t room_at;                 // TIMING_NEVER while it is not
    uint64_t number, end;
    uint32_t live_warps;
    uint32_t span; // in the launch's record
    struct timing_warp *warps[OPS_MAX_WARPS];
    struct timing_fence mbarriers[TIMING_MBARRIERS]; // the copies that each waits for
};

// The texels of one instruction, which the texture unit takes a group of lanes at a time.
struct timing_texels {
    struct timing_footprint footprint;
    bool are_written;
    unsigned group; // of the latest lane, plus one
    unsigned place_count;
    uint64_t places[TIMING_MOST_QUAD_TEXELS]; // in the banks, that the group has used
    unsigned group_cycles, cycles;            // of the latest group, and of all
};

// What the instruction in hand has done, as the observer has heard.
struct timing_capture {
    struct timing_warp *warp;
    uint64_t now;
    struct timing_access global, local, shared, constant;
    struct timing_texels texels;
    bool is_remote;           // it has reached another block's shared memory
    struct timing_fence bulk; // the data of its bulk copies

    uint32_t woken_count, signal_count;
    struct timing_warp *woken[TIMING_MOST_CLUSTER_BLOCKS * OPS_MAX_WARPS];
    bool woke_cluster;
    uint32_t signals[WARP_LANES]; // the cluster addresses of mbarriers that it has updated
    bool has_passed;
    uint32_t passed; // the address of one whose phase it has seen end
};

// What all SMs of a launch share, and none changes.
struct timing_setting {
    const struct gpu_model *model;
    const struct gpu_timing *figures;
    const struct timing_code *code;
    struct ops_grid *grid;
    uint64_t memory_base; // subtracted from addresses, so that runs repeat
    uint64_t first_cycle; // the GPU's clock when the launch began
    uint32_t partition_count, block_capacity, slot_count; // of an SM
    uint32_t l1_bytes;
};

struct timing_sm {
    const struct timing_setting *setting;
    const struct gpu_timing *figures;
    struct ops_place place;
    uint32_t gpc;
    uint64_t now, stretch_end;
    uint64_t seen_answers;

    struct timing_partition *partitions;
    struct timing_warp *warps;
    struct timing_block *blocks;
    uint64_t room_at;        // the earliest of its blocks'
    uint64_t warp_launch_at; // for the next
    uint32_t next_partition;
    uint64_t first_end; // of the blocks that are done, and that the distributor has yet to hear of
    struct timing_activity activity;

    double lsu_free_at, adu_free_at, tex_free_at, cluster_free_at, fetch_free_at;
    uint64_t fence_at, fenced_at;   // when its latest fence sets out, and is back
    bool has_written;               // past L1, since then
    uint8_t *fetched_lines;         // of the code, a bit for each
    uint64_t code_at, arguments_at; // when the launch's first are there
    struct timing_cache l1, instructions, immediate_constants, indexed_constants;
    struct timing_cache gpc_instructions, constant_backing; // its own copies of what a GPC shares
    struct timing_port port;

    uint64_t counters[TIMING_COUNTER_COUNT];
    uint64_t pipe_instructions[TIMING_PIPE_COUNT + 1];
    double pipe_cycles[TIMING_PIPE_COUNT + 1];
    struct timing_tally *tallies;   // those of the thread that runs it
    struct timing_warp_span *spans; // NULL unless it is watched
    size_t span_count;
    struct timing_capture capture;
};

// sm.c: the life of an SM and of its warps.

// NULL means out of memory.
struct timing_sm *timing_open_sm(const struct timing_setting *setting, uint32_t id);
void timing_close_sm(struct timing_sm *sm);

// The resident's cluster has been started, and the block has room by `start`.
void timing_start_block(struct timing_sm *sm, struct timing_block *block,
                        struct timing_resident *resident, uint32_t rank, uint64_t start);
// Leaves the warp awaiting if its stores have yet to be taken.
void timing_retire_warp(struct timing_warp *warp);

// scheduler.c: which warp issues when, and why the others do not.

// The first cycle from `earliest` in which the SM has work.
uint64_t timing_next_work(const struct timing_sm *sm, uint64_t earliest);

// Runs the cycles before `end`. Unless `may_be_seen`, it stops at an instruction that other SMs
// could see and returns false.
bool timing_run_sm(struct timing_sm *sm, uint64_t end, bool may_be_seen);

// Finds the warp's next instruction, and when that can issue.
void timing_advance(struct timing_warp *warp);

// Gives the warp's cycles before `until` a reason, where they have none.
void timing_account(struct timing_warp *warp, enum timing_stall reason, uint64_t until);

// l1.c: each takes one line of an instruction. The first two return the sectors that hit.

unsigned timing_load_line(struct timing_warp *warp, struct timing_request request,
                          struct timing_fence *loaded);
unsigned timing_store_line(struct timing_warp *warp, struct timing_request request,
                           const struct timing_touch *touch);
void timing_update_line(struct timing_warp *warp, struct timing_request *request,
                        const struct timing_touch *touch, struct timing_fence *loaded);

// issue.c, lanes.c, lsu.c, texture.c, bulk.c and fetch.c: what an instruction costs.

void timing_issue(struct timing_warp *warp, uint64_t now);

// Notes when an instruction leaves a queue, which then has room for another.
void timing_enqueue(struct timing_warp *warp, enum timing_unit unit, struct timing_fence departure);
void timing_find_room(const struct timing_sm *sm, struct timing_partition *partition,
                      enum timing_unit unit);

// When an instruction has read its registers, and when its results are there.
struct timing_outcome {
    struct timing_fence read, written;
    bool is_long;
};

// Sets the warp's lanes, position and op. False if no lane can run.
bool timing_choose_lanes(struct timing_warp *warp);

// Follows an instruction of the CBU, which took effect in the lanes `affected`.
void timing_steer(struct timing_warp *warp, uint32_t affected, uint64_t now);

struct timing_outcome timing_use_lsu(struct timing_warp *warp, uint64_t now);
// Makes those that the instruction in hand has signalled wait for a copy.
void timing_delay_mbarriers(struct timing_warp *warp, struct timing_fence until);
void timing_note_texel(struct timing_sm *sm, const struct ops_texel_access *access);
struct timing_outcome timing_use_texture_unit(struct timing_warp *warp, uint64_t now);
void timing_copy_in_bulk(struct timing_sm *sm, enum ops_access_kind kind, uint64_t address,
                         uint64_t size);
struct timing_outcome timing_finish_bulk_copy(struct timing_warp *warp, uint64_t now);

// Each returns when what is asked for at `now` is there.
uint64_t timing_fetch_instruction(struct timing_warp *warp, uint64_t now);
uint64_t timing_fetch_constant(struct timing_sm *sm, uint64_t constant, uint64_t now);
struct timing_outcome timing_load_constant(struct timing_warp *warp, uint64_t now);

// capture.c: it fills in the capture of the SM that a cluster's resident names.
extern const struct ops_observer timing_observer;

// The step of the warp's instruction that has this operation, or NULL.
const struct interp_step *timing_find_step(const struct timing_warp *warp, enum ir_op op);

static inline unsigned timing_count_lanes(uint32_t lanes) {
    return lanes == UINT32_MAX ? WARP_LANES : (unsigned)__builtin_popcount(lanes);
}

static inline uint32_t timing_op_index(const struct timing_warp *warp) {
    return (uint32_t)(warp->op - warp->sm->setting->code->ops);
}

static inline struct timing_tally *timing_tally_of(const struct timing_warp *warp) {
    return &warp->sm->tallies[timing_op_index(warp)];
}

static inline void timing_hold(struct timing_warp *warp, enum timing_stall reason,
                               struct timing_fence until) {
    warp->hold_reason = (uint8_t)reason;
    timing_extend(&warp->hold, until);
}

static inline struct timing_fence timing_at(uint64_t time) {
    return (struct timing_fence){.time = time};
}
