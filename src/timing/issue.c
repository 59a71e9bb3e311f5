// One instruction: it is carried out, counted, and given its unit and its scoreboards.
#include "timing/sm.h"

#include "ir/matrix.h"
#include "ops/fault.h"

enum {
    MARK_PREDICATE = 3, // a source of IR_SASS
    READ_CYCLES = 4,    // from leaving a queue to having read the registers
};

void timing_find_room(const struct timing_sm *sm, struct timing_partition *partition,
                      enum timing_unit unit) {
    struct timing_queue *queue = &partition->queues[unit - UNIT_XU];
    struct timing_fence *oldest = &queue->departures[queue->next];
    partition->room_at[unit] = timing_port_resolve(&sm->port, oldest) ? oldest->time : TIMING_NEVER;
}

void timing_enqueue(struct timing_warp *warp, enum timing_unit unit,
                    struct timing_fence departure) {
    const struct gpu_timing *figures = warp->sm->figures;
    const double depth = unit == UNIT_XU                           ? figures->xu_queue_depth
                         : unit == UNIT_GLOBAL || unit == UNIT_TEX ? figures->global_queue_depth
                                                                   : figures->queue_depth;
    struct timing_queue *queue = &warp->partition->queues[unit - UNIT_XU];
    queue->departures[queue->next++] = departure;
    queue->next = queue->next < (uint32_t)depth ? queue->next : 0;
    timing_find_room(warp->sm, warp->partition, unit);
}

const struct interp_step *timing_find_step(const struct timing_warp *warp, enum ir_op op) {
    const struct interp_code *code = warp->stepped->code;
    for (uint32_t i = warp->position + 1;
         i < code->steps.count && code->steps.items[i].kind != STEP_MARK; i++) {
        if (code->steps.items[i].inst->op == op) {
            return &code->steps.items[i];
        }
    }
    return NULL;
}

// Any read by a slot replaces what the reuse cache holds for it in that bank.
static bool is_reused(struct timing_partition *partition, unsigned warp_slot,
                      const struct timing_read *read) {
    uint32_t *entries = partition->reuse[read->bank];
    const uint32_t key = (warp_slot + 1) << 8 | read->index;
    const bool is_there = entries[0] == key || entries[1] == key || entries[2] == key;
    entries[read->slot] = read->is_kept ? key : 0;
    return is_there;
}

// Each bank reads one register a cycle, and may fall behind only by the length of the window.
static void read_registers(struct timing_warp *warp, uint64_t now) {
    struct timing_partition *partition = warp->partition;
    const uint64_t window = (uint64_t)warp->sm->figures->register_window;
    uint64_t last = now + window;
    for (unsigned i = 0; i < warp->op->read_count; i++) {
        const struct timing_read *read = &warp->op->reads[i];
        if (!is_reused(partition, warp->slot, read)) {
            uint64_t *free_at = &partition->banks_free_at[read->bank];
            *free_at = max_u64(*free_at, now) + 1;
            last = max_u64(last, *free_at);
        }
    }
    partition->bubble = (uint32_t)(last - now - window) + warp->op->extra_slots;
    partition->dispatch_at = now + 1 + partition->bubble;
}

// A pipe whose time has a fraction may take an instruction in the cycle in which it becomes free.
static void occupy(struct timing_partition *partition, enum timing_unit unit, uint64_t now,
                   double cycles) {
    timing_reserve(&partition->free_at[unit], now, cycles);
    partition->room_at[unit] = (uint64_t)partition->free_at[unit];
}

static struct timing_outcome use_pipe(struct timing_warp *warp, uint64_t now) {
    struct timing_partition *partition = warp->partition;
    const struct timing_op *op = warp->op;
    uint64_t *room_at = partition->room_at;
    if (op->unit == UNIT_FP32) {
        occupy(partition, room_at[UNIT_FMA_LITE] <= now ? UNIT_FMA_LITE : UNIT_FMA_HEAVY, now,
               2 * op->cycles);
    } else if (op->unit != UNIT_NONE) {
        occupy(partition, op->unit, now, op->cycles);
    }
    room_at[UNIT_FP32] = min_u64(room_at[UNIT_FMA_LITE], room_at[UNIT_FMA_HEAVY]);
    return (struct timing_outcome){timing_at(now + READ_CYCLES), timing_at(now + op->latency),
                                   false};
}

static struct timing_outcome use_queue(struct timing_warp *warp, double *free_at, uint64_t now) {
    const struct timing_op *op = warp->op;
    const uint64_t start = timing_reserve(free_at, now, op->cycles);
    timing_enqueue(warp, op->unit, timing_at(start));
    return (struct timing_outcome){timing_at(start + READ_CYCLES), timing_at(start + op->latency),
                                   false};
}

// It takes a round for each value. Their number shows in the masks that the lanes were given.
static struct timing_outcome match_any(struct timing_warp *warp, uint32_t affected, uint64_t now) {
    struct timing_sm *sm = warp->sm;
    const struct interp_step *step = timing_find_step(warp, IR_MATCH);
    unsigned rounds = 0;
    lanes_each (lane, step ? affected & (affected - 1) : 0) {
        rounds += !(interp_operand_row(warp->stepped, step, 0)[lane] & low_bits(lane));
    }
    struct timing_outcome outcome = use_queue(warp, &sm->adu_free_at, now);
    sm->adu_free_at += rounds * sm->figures->adu_cycles;
    outcome.written.time += (uint64_t)(rounds * sm->figures->match_latency);
    return outcome;
}

static void add_group(struct timing_groups *groups, struct timing_fence fence) {
    groups->latest[groups->count++ % TIMING_GROUPS] = fence;
}

static void wait_for_groups(struct timing_warp *warp, unsigned index, enum timing_stall reason) {
    const struct timing_groups *groups = &warp->groups[index];
    const uint32_t pending = warp->op->amount;
    warp->hold_reason = (uint8_t)reason;
    if (pending < TIMING_GROUPS && pending < groups->count) {
        timing_hold(warp, reason, groups->latest[(groups->count - 1 - pending) % TIMING_GROUPS]);
    }
}

// A warpgroup's product takes the tensor core of each of its warps, and reads shared memory.
static struct timing_outcome multiply_in_group(struct timing_warp *warp, uint64_t now) {
    struct timing_sm *sm = warp->sm;
    struct timing_partition *partition = warp->partition;
    const struct timing_op *op = warp->op;
    const double reading = op->amount * sm->figures->wavefront_cycles / IR_WARPGROUP_WARPS;
    timing_reserve(&sm->lsu_free_at, now, reading);
    const uint64_t start = timing_reserve(&partition->free_at[UNIT_TENSOR], now, op->cycles);
    occupy(partition, UNIT_TENSOR, (uint64_t)sm->lsu_free_at, 0);
    timing_enqueue(warp, UNIT_GMMA, timing_at(start));
    const struct timing_fence end =
        timing_at(partition->room_at[UNIT_TENSOR] + (uint64_t)sm->figures->wgmma_latency);
    if (op->ends_group) {
        add_group(&warp->groups[TIMING_GMMA_COUNTER], end);
    }
    return (struct timing_outcome){timing_at(start + READ_CYCLES), end, false};
}

static struct timing_outcome use_unit(struct timing_warp *warp, uint32_t affected, uint64_t now) {
    struct timing_sm *sm = warp->sm;
    const struct timing_op *op = warp->op;
    switch (op->kind) {
    case KIND_ARITHMETIC:
        if (sm->capture.constant.lanes) {
            const struct timing_access *access = &sm->capture.constant;
            const uint64_t address = access->addresses[ops_first_lane(access->lanes)];
            timing_hold(warp, TIMING_STALL_IMC_MISS,
                        timing_at(timing_fetch_constant(sm, address, now)));
        }
        break;
    case KIND_QUEUED_ARITHMETIC:
        return use_queue(warp, &warp->partition->free_at[UNIT_XU], now);
    case KIND_BARRIER:
    case KIND_CLUSTER_BARRIER:
        warp->hold_reason = TIMING_STALL_BARRIER;
        return use_queue(warp, &sm->adu_free_at, now);
    case KIND_SPECIAL:
        return use_queue(warp, &sm->adu_free_at, now);
    case KIND_MATCH_ANY:
        return match_any(warp, affected, now);
    case KIND_TEXTURE:
        return timing_use_texture_unit(warp, now);
    case KIND_LOAD_CONSTANT:
        return timing_load_constant(warp, now);
    case KIND_SHUFFLE ... KIND_INVALIDATE:
        return timing_use_lsu(warp, now);
    case KIND_BULK_COPY:
    case KIND_COMMIT_BULK_COPIES:
        return timing_finish_bulk_copy(warp, now);
    case KIND_GMMA:
        return multiply_in_group(warp, now);
    case KIND_WAIT_FOR_GMMA:
        wait_for_groups(warp, TIMING_GMMA_COUNTER, TIMING_STALL_GMMA);
        break;
    case KIND_WAIT_FOR_SCOREBOARD:
        wait_for_groups(warp, op->index,
                        warp->long_scoreboards >> op->index & 1 ? TIMING_STALL_LONG_SCOREBOARD
                                                                : TIMING_STALL_SHORT_SCOREBOARD);
        break;
    default:
        timing_steer(warp, affected, now);
    }
    return use_pipe(warp, now);
}

static void raise_scoreboard(struct timing_warp *warp, unsigned index, struct timing_fence until,
                             bool is_long) {
    if (index < SASS_SCOREBOARDS) {
        timing_extend(&warp->scoreboards[index], until);
        warp->long_scoreboards |= is_long << index;
        if (warp->sm->setting->code->counted_scoreboards >> index & 1) {
            add_group(&warp->groups[index], warp->scoreboards[index]);
        }
    }
}

static uint32_t affected_lanes(const struct timing_warp *warp) {
    const struct interp_step *mark = &warp->stepped->code->steps.items[warp->position];
    const struct ir_operand predicate = mark->inst->sources[MARK_PREDICATE];
    if (predicate.kind == IR_IMMEDIATE) {
        return predicate.value ? warp->lanes : 0;
    }
    return warp->lanes & ops_true_lanes(interp_source_row(warp->stepped, mark, MARK_PREDICATE));
}

static void count(struct timing_warp *warp, uint32_t affected) {
    struct timing_sm *sm = warp->sm;
    const struct timing_op *op = warp->op;
    const unsigned threads = timing_count_lanes(warp->lanes),
                   affected_threads = timing_count_lanes(affected);
    struct timing_tally *tally = timing_tally_of(warp);
    tally->executions++;
    tally->threads += threads;
    tally->predicated_on_threads += affected_threads;
    sm->counters[TIMING_INSTRUCTIONS]++;
    sm->counters[TIMING_THREAD_INSTRUCTIONS] += threads;
    sm->counters[TIMING_PREDICATED_ON_THREAD_INSTRUCTIONS] += affected_threads;
    sm->counters[op->flops_counter] += (uint64_t)op->flops * affected_threads;
    sm->pipe_instructions[op->pipe]++;
    sm->pipe_cycles[op->pipe] += op->busy_cycles;
}

static void carry_out(struct timing_warp *warp, uint64_t now) {
    struct timing_sm *sm = warp->sm;
    struct timing_capture *capture = &sm->capture;
    capture->warp = warp;
    capture->now = now;
    capture->global.lanes = 0;
    capture->local.lanes = 0;
    capture->shared.lanes = 0;
    capture->constant.lanes = 0;
    capture->is_remote = false;
    capture->bulk = timing_at(now);
    capture->woken_count = 0;
    capture->woke_cluster = false;
    capture->signal_count = 0;
    capture->has_passed = false;
    sm->place.cycles = sm->setting->first_cycle + now;
    warp->block->resident->stepping = sm;
    interp_step_instruction(warp->stepped, warp->lanes);
}

// The warp that completes a barrier leaves it with the rest.
static void release_woken(struct timing_warp *warp, uint64_t arrival) {
    const struct timing_capture *capture = &warp->sm->capture;
    const struct gpu_timing *figures = warp->sm->figures;
    const double latency = capture->woke_cluster                  ? figures->cluster_barrier_latency
                           : warp->op->kind == KIND_WAIT_FOR_GMMA ? 0
                                                                  : figures->barrier_latency;
    for (uint32_t i = 0; i < capture->woken_count; i++) {
        struct timing_warp *woken = capture->woken[i];
        timing_extend(&woken->hold, timing_at(arrival + (uint64_t)latency));
        if (woken != warp && woken->state == WARP_BLOCKED) {
            interp_step_instruction(woken->stepped, 0);
            timing_advance(woken);
        }
    }
}

void timing_issue(struct timing_warp *warp, uint64_t now) {
    const struct timing_op *op = warp->op;
    const uint32_t affected = affected_lanes(warp);
    count(warp, affected);
    carry_out(warp, now);
    if (ops_has_faulted(warp->sm->setting->grid)) {
        warp->ready_at = TIMING_NEVER;
        return;
    }
    // A warp that yields may not issue in the next cycle.
    warp->stall_end = now + max_u64(op->control.stall, op->control.yield ? 2 : 1) + op->extra_stall;
    read_registers(warp, now);
    const struct timing_outcome outcome = use_unit(warp, affected, now);
    raise_scoreboard(warp, op->control.read_scoreboard, outcome.read, op->unit == UNIT_GLOBAL);
    raise_scoreboard(warp, op->control.write_scoreboard, outcome.written, outcome.is_long);
    if (warp->sm->capture.woken_count) {
        release_woken(warp, outcome.read.time - READ_CYCLES);
    }
    timing_advance(warp);
}
