// Which lanes of a warp issue next. The same ones go on until they wait, exit or yield.
//
// The rules are those that the suite `patterns` shows on an H100. Lanes that stand at a BSYNC or
// WARPSYNC issue it again whenever they are picked, and that is counted.
#include "timing/sm.h"

#include <string.h>

enum {
    // Lanes give way after this many instructions even without a YIELD, in case they are polling.
    LONGEST_TURN = 16384,
    LONGEST_SLEEP_NS = 1000 * 1000, // as the PTX manual says
};

static uint32_t runnable_lanes(const struct timing_warp *warp) {
    const struct interp_warp *stepped = warp->stepped;
    return stepped->ops->live & ~stepped->ops->waiting & ~stepped->parked & ~warp->convergence.held;
}

static uint32_t beside_first(const struct timing_warp *warp, uint32_t lanes) {
    return interp_lanes_beside(warp->stepped, ops_first_lane(lanes), lanes);
}

static uint32_t op_of_lanes(const struct timing_warp *warp, uint32_t lanes) {
    return warp->sm->setting->code->op_of_position[warp->stepped->positions[ops_first_lane(lanes)]];
}

static void count_again(struct timing_warp *warp, size_t op, unsigned executions, uint32_t lanes) {
    struct timing_sm *sm = warp->sm;
    sm->tallies[op].executions += executions;
    sm->tallies[op].threads += timing_count_lanes(lanes);
    sm->counters[TIMING_INSTRUCTIONS] += executions;
    sm->counters[TIMING_THREAD_INSTRUCTIONS] += timing_count_lanes(lanes);
}

static void hold_for_branch(struct timing_warp *warp, uint64_t from, double cycles) {
    timing_hold(warp, TIMING_STALL_BRANCH_RESOLVING, timing_at(from + (uint64_t)cycles));
}

static void repeat_meetings(struct timing_warp *warp, uint32_t lanes) {
    for (uint32_t group; lanes; lanes &= ~group) {
        group = beside_first(warp, lanes);
        count_again(warp, warp->met_at[ops_first_lane(group)], 1, group);
    }
}

// The first of `lanes` from the token on, going round.
static unsigned from_token(const struct timing_order *order, uint32_t lanes) {
    const uint32_t above = lanes >> order->token << order->token;
    return ops_first_lane(above ? above : lanes);
}

// The token stays with a lane that does not run.
static void pass_token(struct timing_warp *warp, uint32_t running) {
    const uint32_t others = warp->stepped->ops->live & ~running;
    if (others) {
        warp->order.token = (uint8_t)from_token(&warp->order, others);
    }
}

static void put_off(struct timing_order *order, uint32_t lanes) {
    if (order->depth == COUNT_OF(order->leaders)) {
        memmove(order->leaders, order->leaders + 1, --order->depth);
    }
    order->leaders[order->depth++] = (uint8_t)ops_first_lane(lanes);
    order->put_off = lanes;
}

// All that can run, of the lanes at the leader's instruction.
static uint32_t gather(struct timing_warp *warp, unsigned leader) {
    const uint32_t lanes = interp_lanes_beside(warp->stepped, leader, runnable_lanes(warp));
    warp->order.yielded &= ~lanes;
    warp->order.has_gathered = true;
    return lanes;
}

// The latest that were put off go first. Only of those does the warp know more than a leader.
static uint32_t resume(struct timing_warp *warp, uint32_t ready) {
    struct timing_order *order = &warp->order;
    const uint32_t known = order->put_off & ready;
    order->put_off = 0;
    if (known) {
        order->depth--;
        return known;
    }
    while (order->depth) {
        const unsigned leader = order->leaders[--order->depth];
        if (ready >> leader & 1) {
            return gather(warp, leader);
        }
    }
    return ready ? gather(warp, from_token(order, ready)) : 0;
}

// When all lanes wait or have yielded, the token says which try again. Those at a BSYNC then pass.
static uint32_t follow_token(struct timing_warp *warp) {
    const struct interp_warp *stepped = warp->stepped;
    uint32_t tried = warp->lanes;
    for (;;) {
        const uint32_t all = stepped->ops->live & ~stepped->ops->waiting;
        const unsigned leader = from_token(&warp->order, all & ~tried ? all & ~tried : all);
        if (warp->convergence.held >> leader & 1) {
            const uint32_t lanes = interp_lanes_beside(stepped, leader, warp->convergence.held);
            timing_abandon_meeting(&warp->convergence, lanes);
            repeat_meetings(warp, lanes);
            return lanes;
        }
        if (!(stepped->parked >> leader & 1)) {
            return gather(warp, leader);
        }
        tried = interp_lanes_beside(stepped, leader, stepped->parked);
        count_again(warp, op_of_lanes(warp, tried), 1, tried);
        warp->order.token = (uint8_t)leader;
        pass_token(warp, tried);
    }
}

static void switch_lanes(struct timing_warp *warp, uint32_t runnable) {
    struct timing_order *order = &warp->order;
    uint32_t lanes;
    if (order->turn_length >= LONGEST_TURN) {
        lanes = gather(warp, from_token(order, runnable & ~warp->lanes));
        order->put_off = 0;
        order->turn_length = 0;
    } else {
        lanes = resume(warp, runnable & ~order->yielded);
        lanes = lanes ? lanes : follow_token(warp);
    }
    if (warp->lanes && lanes != warp->stepped->ops->live) {
        hold_for_branch(warp, max_u64(warp->hold.time, warp->stall_end),
                        warp->sm->figures->switch_cycles);
    }
    warp->lanes = lanes;
    pass_token(warp, lanes);
}

bool timing_choose_lanes(struct timing_warp *warp) {
    struct timing_order *order = &warp->order;
    const uint32_t runnable = runnable_lanes(warp);
    if (!runnable && !warp->convergence.held) {
        warp->runnable = 0;
        return false;
    }
    const uint32_t ready = runnable & ~order->yielded, released = runnable & ~warp->runnable;
    order->has_gathered = false;
    order->turn_length = runnable & ~released & ~warp->lanes ? order->turn_length + 1 : 0;
    if ((ready & warp->lanes) && order->turn_length < LONGEST_TURN) {
        warp->lanes = interp_lanes_beside(warp->stepped, ops_first_lane(ready & warp->lanes),
                                          released | (warp->lanes & ready));
        warp->runnable = runnable;
    } else {
        switch_lanes(warp, runnable);
        warp->runnable = runnable | warp->lanes;
    }
    warp->position = warp->stepped->positions[ops_first_lane(warp->lanes)];
    const struct timing_code *code = warp->sm->setting->code;
    warp->op = &code->ops[code->op_of_position[warp->position]];
    return true;
}

static void sleep_for_operand(struct timing_warp *warp, unsigned lane, uint64_t now) {
    const struct interp_step *step = timing_find_step(warp, IR_NANOSLEEP);
    if (step) {
        const uint64_t ns =
            min_u64(interp_source_row(warp->stepped, step, 0)[lane], LONGEST_SLEEP_NS);
        const double cycles = (double)ns * timing_cycles_per_ns(warp->sm->setting->model);
        timing_hold(warp, TIMING_STALL_SLEEPING, timing_at(now + (uint64_t)cycles));
    }
}

// The SM's one ADU reads the targets of an indirect branch.
static void resolve(struct timing_warp *warp, bool is_taken) {
    struct timing_sm *sm = warp->sm;
    const struct gpu_timing *figures = sm->figures;
    double cycles = figures->branch_cycles;
    if (is_taken && warp->op->is_indirect) {
        const double now = (double)sm->capture.now;
        cycles += figures->indirect_jump_cycles +
                  timing_take(&sm->adu_free_at, now, figures->indirect_cycles) - now;
    } else if (is_taken) {
        cycles += figures->jump_cycles;
    }
    hold_for_branch(warp, warp->stall_end, cycles);
}

static uint32_t lanes_of_lowest_target(const struct timing_warp *warp, uint32_t lanes) {
    uint32_t lowest = 0, chosen = 0;
    for (uint32_t group; lanes; lanes &= ~group) {
        group = beside_first(warp, lanes);
        const uint32_t offset =
            warp->sm->setting->code->instructions[op_of_lanes(warp, group)].offset;
        if (!chosen || offset < lowest) {
            lowest = offset;
            chosen = group;
        }
    }
    return chosen;
}

// An indirect branch sends off the lanes that have the lowest target, and the rest issue it again.
// Returns the lanes that go first, which are the fewer at each split.
static uint32_t split_targets(struct timing_warp *warp, uint32_t lanes) {
    const uint32_t taken = lanes_of_lowest_target(warp, lanes), rest = lanes & ~taken;
    if (!rest) {
        return taken;
    }
    count_again(warp, timing_op_index(warp), 1, rest);
    const struct gpu_timing *figures = warp->sm->figures;
    warp->sm->adu_free_at += figures->indirect_cycles;
    hold_for_branch(warp, warp->hold.time,
                    figures->indirect_jump_cycles + figures->branch_cycles +
                        figures->switch_cycles);
    if (timing_count_lanes(taken) < timing_count_lanes(rest)) {
        put_off(&warp->order, split_targets(warp, rest));
        return taken;
    }
    put_off(&warp->order, taken);
    return split_targets(warp, rest);
}

static void split(struct timing_warp *warp, uint32_t affected) {
    const uint32_t rest = warp->lanes & ~affected;
    uint32_t first = timing_count_lanes(affected) < timing_count_lanes(rest) ? affected : rest;
    first = first ? first : warp->lanes;
    if (first != warp->lanes) {
        put_off(&warp->order, split_targets(warp, warp->lanes & ~first));
    }
    warp->lanes = split_targets(warp, first);
}

static void branch(struct timing_warp *warp, uint32_t affected) {
    warp->sm->counters[TIMING_BRANCHES]++;
    const bool diverges = beside_first(warp, warp->lanes) != warp->lanes;
    warp->stall_end += diverges ? (uint64_t)warp->sm->figures->switch_cycles : 0;
    resolve(warp, affected != 0);
    if (diverges) {
        warp->sm->counters[TIMING_DIVERGENT_BRANCHES]++;
        timing_tally_of(warp)->divergences++;
        split(warp, affected);
    }
}

// Gathering takes in the lanes that already wait there. A barrier that has been restored does not
// know who waits, so it opens only once its members have been gathered.
static void converge(struct timing_warp *warp, uint32_t affected) {
    struct timing_convergence *convergence = &warp->convergence;
    const unsigned barrier = warp->op->index;
    const uint32_t op = timing_op_index(warp), members = convergence->members[barrier];
    struct timing_arrival arrival = {
        .lanes = affected,
        .beside =
            interp_lanes_beside(warp->stepped, ops_first_lane(warp->lanes), convergence->held),
        .coming = runnable_lanes(warp) & ~warp->order.yielded & ~warp->lanes,
    };
    if (warp->order.has_gathered) {
        arrival.lanes |= arrival.beside;
        count_again(warp, op, 0, arrival.beside);
    }
    const uint32_t going = timing_join_meeting(convergence, barrier, arrival);
    lanes_each (lane, affected & ~going) {
        warp->met_at[lane] = op;
    }
    if (going & members) {
        pass_token(warp, going);
        const bool are_gathered = warp->order.has_gathered && !warp->order.depth;
        if ((convergence->restored >> barrier & 1) && !are_gathered) {
            count_again(warp, op, 1, going & members);
        }
    }
    resolve(warp, true);
}

// Lanes that waited only for these go first.
static void break_out(struct timing_warp *warp, uint32_t affected) {
    const uint32_t released = timing_leave_meeting(&warp->convergence, warp->op->index, affected);
    if (released) {
        repeat_meetings(warp, released);
        put_off(&warp->order, warp->lanes);
        warp->lanes = released;
    }
}

static void exit_lanes(struct timing_warp *warp, uint32_t affected) {
    if (affected && warp->stepped->ops->live) {
        repeat_meetings(warp, timing_forget_lanes(&warp->convergence, affected));
    }
    resolve(warp, false);
}

// Lanes that come apart to a WARPSYNC go through it once more, together, unless they were gathered.
static void sync_lanes(struct timing_warp *warp) {
    const struct interp_warp *stepped = warp->stepped;
    const uint32_t released = runnable_lanes(warp) & ~warp->runnable;
    if (warp->order.has_gathered) {
        const uint32_t beside =
            interp_lanes_beside(stepped, ops_first_lane(warp->lanes), released | stepped->parked);
        count_again(warp, timing_op_index(warp), 0, beside & ~warp->lanes);
    } else if (released) {
        count_again(warp, timing_op_index(warp), 1, released | warp->lanes);
    }
    resolve(warp, false);
}

void timing_steer(struct timing_warp *warp, uint32_t affected, uint64_t now) {
    struct timing_convergence *convergence = &warp->convergence;
    const struct timing_op *op = warp->op;
    switch (op->kind) {
    case KIND_BRANCH:
        branch(warp, affected);
        break;
    case KIND_EXIT:
        exit_lanes(warp, affected);
        break;
    case KIND_SET_CONVERGENCE:
        timing_plan_meeting(convergence, op->index, affected);
        break;
    case KIND_CONVERGE:
        converge(warp, affected);
        break;
    case KIND_BREAK:
        break_out(warp, affected);
        break;
    case KIND_SAVE_CONVERGENCE:
        warp->sm->port.is_out_of_memory |= !timing_save_meeting(convergence, op->index, affected);
        break;
    case KIND_RESTORE_CONVERGENCE:
        timing_restore_meeting(convergence, op->index, affected);
        break;
    case KIND_SYNC_WARP:
        sync_lanes(warp);
        break;
    default:
        if (affected && op->kind == KIND_SLEEP) {
            sleep_for_operand(warp, ops_first_lane(affected), now);
        }
        if (affected && warp->lanes != warp->stepped->ops->live) {
            warp->order.yielded |= warp->lanes;
        }
    }
}
