// The clock of the whole GPU. It advances by stretches too short for one SM to affect another.
//
// In a stretch, the SMs first run side by side, each up to an instruction that others could see.
// Those that have stopped then finish in order, and last their requests are served. Every number of
// threads takes these same steps, so the results do not depend on it.
#include "timing/machine.h"

#include "interp/deadlock.h"
#include "ops/fault.h"

#include <math.h>
#include <stdlib.h>

enum {
    SERVING_CYCLES = 8,   // within which requests count as simultaneous
    CLUSTER_STRETCH = 64, // a barrier that another SM opens may be seen so many cycles late
    WORTH_SHARING = 2000, // instructions in a stretch
    PROGRESS_NS = 200 * 1000 * 1000,
};

static void run_apart(void *context, unsigned member, uint32_t item) {
    const struct timing_machine *machine = context;
    struct timing_sm *sm = machine->busy[item];
    sm->tallies = machine->tallies + (size_t)member * machine->setting.code->count;
    timing_run_sm(sm, machine->stretch_end, false);
}

static bool has_clusters(const struct timing_machine *machine) {
    return ir_dim_size(machine->setting.grid->cluster) > 1;
}

bool timing_open_machine(struct timing_machine *machine) {
    const struct timing_launch *launch = machine->launch;
    const struct ops_grid *grid = machine->setting.grid;
    // The blocks of a cluster reach into each other's state.
    timing_open_crew(&machine->crew, has_clusters(machine) ? 1 : launch->device->threads, run_apart,
                     machine);
    machine->sm_ids = calloc(grid->sm_count, sizeof *machine->sm_ids);
    machine->sms = (struct timing_sm **)calloc(grid->sm_count, sizeof(void *));
    machine->busy = (struct timing_sm **)calloc(grid->sm_count, sizeof(void *));
    machine->ended = (struct timing_block **)calloc(
        (size_t)grid->sm_count * machine->setting.block_capacity, sizeof(void *));
    machine->tallies =
        calloc((size_t)machine->crew.size * machine->setting.code->count, sizeof *machine->tallies);
    machine->block_spans = calloc(TIMING_MOST_BLOCK_SPANS, sizeof *machine->block_spans);
    machine->warp_spans = calloc(TIMING_MOST_WARP_SPANS, sizeof *machine->warp_spans);
    if (!machine->sm_ids || !machine->sms || !machine->busy || !machine->ended ||
        !machine->tallies || !machine->block_spans || !machine->warp_spans) {
        return false;
    }
    timing_order_sms(machine);
    machine->vacancies = machine->plan.sm_count * machine->setting.block_capacity;
    machine->last_start = (uint64_t)round(machine->setting.figures->launch_start_ns *
                                          timing_cycles_per_ns(launch->model));
    const double used_sms = fmin(grid->sm_count, (double)ir_dim_size(grid->blocks));
    return timing_memory_open(&machine->memory, launch->model, launch->l2,
                              fmin(machine->plan.sm_count / used_sms, 1), machine->result.counters);
}

void timing_close_machine(struct timing_machine *machine) {
    timing_close_crew(&machine->crew);
    timing_memory_close(&machine->memory);
    for (uint32_t i = 0; i < machine->open_count; i++) {
        timing_close_sm(machine->sms[i]);
    }
    for (struct timing_resident *resident = machine->made, *next; resident; resident = next) {
        next = resident->next_made;
        interp_close_cluster(resident->cluster);
        free(resident);
    }
    free(machine->sm_ids);
    free((void *)machine->sms);
    free((void *)machine->busy);
    free((void *)machine->ended);
    free(machine->tallies);
    free(machine->block_spans);
    free(machine->warp_spans);
}

static uint64_t find_next_work(const struct timing_machine *machine) {
    uint64_t next = timing_next_start(machine);
    for (uint32_t i = 0; i < machine->open_count; i++) {
        next = min_u64(next, timing_next_work(machine->sms[i], machine->stretch_end));
    }
    return next;
}

static void run_sms(struct timing_machine *machine, uint64_t start, bool is_worth_sharing) {
    machine->busy_count = 0;
    for (uint32_t i = 0; i < machine->open_count; i++) {
        struct timing_sm *sm = machine->sms[i];
        sm->now = start;
        if (timing_next_work(sm, start) < machine->stretch_end) {
            machine->busy[machine->busy_count++] = sm;
        }
    }
    if (is_worth_sharing) {
        timing_share_out(&machine->crew, machine->busy_count);
    } else {
        for (uint32_t i = 0; i < machine->busy_count; i++) {
            run_apart(machine, 0, i);
        }
    }
    for (uint32_t i = 0; i < machine->busy_count; i++) {
        timing_run_sm(machine->busy[i], machine->stretch_end, true);
    }
}

// SMs take turns at being the first.
static void serve_requests(struct timing_machine *machine, uint64_t start) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < machine->busy_count; i++) {
        if (timing_port_next(&machine->busy[i]->port) < machine->stretch_end) {
            machine->busy[count++] = machine->busy[i];
        }
    }
    for (uint64_t end = start; count && end < machine->stretch_end;) {
        end = min_u64(end + SERVING_CYCLES, machine->stretch_end);
        for (uint32_t i = 0, index = timing_spread(end, count); i < count; i++) {
            struct timing_sm *sm = machine->busy[index];
            timing_port_serve(&sm->port, &machine->memory, sm->gpc, end);
            index = index + 1 < count ? index + 1 : 0;
        }
    }
}

// Returns the instructions of the stretch.
static uint64_t take_stock(struct timing_machine *machine) {
    const uint64_t before = machine->instructions;
    machine->instructions = 0;
    for (uint32_t i = 0; i < machine->open_count; i++) {
        struct timing_sm *sm = machine->sms[i];
        machine->instructions += sm->counters[TIMING_INSTRUCTIONS];
        machine->is_out_of_memory |= sm->port.is_out_of_memory;
    }
    timing_collect_blocks(machine);
    if (machine->started < machine->plan.sample.count) {
        machine->steady_end = machine->stretch_end;
        machine->steady_instructions = machine->instructions;
    }
    return machine->instructions - before;
}

static void report_progress(const struct timing_machine *machine) {
    const struct timing_settings *settings = machine->launch->settings;
    const struct timing_plan *plan = &machine->plan;
    const double clusters = (double)machine->finished / (double)plan->sample.count;
    const double instructions =
        (double)machine->instructions / (double)max_u64(plan->expected_instructions, 1);
    settings->progress(settings->context, machine->result.kernel,
                       fmin(plan->expected_instructions ? instructions : clusters, 1));
}

// Nothing is left to happen, so any warp that remains waits for ever.
static void report_deadlock(const struct timing_machine *machine) {
    for (const struct timing_resident *resident = machine->made; resident;
         resident = resident->next_made) {
        if (resident->blocks_left) {
            interp_report_deadlock(resident->cluster);
        }
    }
}

void timing_run_machine(struct timing_machine *machine) {
    const struct gpu_timing *figures = machine->setting.figures;
    const double longest = fmin(figures->l2_latency, figures->block_turnaround);
    const uint64_t length =
        (uint64_t)(has_clusters(machine) ? fmin(longest, CLUSTER_STRETCH) : longest);
    uint64_t latest = 0, progress_ns = monotonic_ns();
    while (!ops_has_faulted(machine->setting.grid) && !machine->is_out_of_memory &&
           machine->instructions < machine->plan.instruction_limit) {
        const uint64_t start = find_next_work(machine);
        if (start == TIMING_NEVER) {
            report_deadlock(machine);
            return;
        }
        machine->stretch_end = start + length;
        timing_start_clusters(machine, machine->stretch_end);
        if (machine->is_out_of_memory) {
            return;
        }
        run_sms(machine, start, latest > WORTH_SHARING);
        serve_requests(machine, start);
        latest = take_stock(machine);
        if (machine->launch->settings->progress && monotonic_ns() > progress_ns + PROGRESS_NS) {
            progress_ns = monotonic_ns();
            report_progress(machine);
        }
    }
}
