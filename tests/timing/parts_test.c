// The parts of the model that stand alone. The rules for sectors and banks are those of NVIDIA's
// programming guide, and times follow from the model's figures.
#include "support/unit.h"
#include "timing/coalesce.h"
#include "timing/code.h"
#include "timing/convergence.h"
#include "timing/port.h"

#include <stdlib.h>

static struct timing_access strided(uint64_t first, uint64_t stride, uint32_t size) {
    struct timing_access access = {.lanes = UINT32_MAX, .size = size};
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        access.addresses[lane] = first + lane * stride;
    }
    return access;
}

static void lanes_are_merged_into_sectors(void **state) {
    (void)state;
    static const struct {
        unsigned first, stride, size, lines, sectors;
    } cases[] = {{0, 4, 4, 1, 4},   {4, 4, 4, 2, 5},      {0, 0, 4, 1, 1},   {0, 1, 1, 1, 1},
                 {0, 32, 4, 8, 32}, {0, 4096, 4, 32, 32}, {0, 16, 16, 4, 16}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct timing_access access = strided(cases[i].first, cases[i].stride, cases[i].size);
        struct timing_footprint footprint;
        timing_coalesce(&access, &footprint);
        assert_int_equal(footprint.count, cases[i].lines);
        assert_int_equal(timing_sectors_in(&footprint), cases[i].sectors);
    }
}

static void equal_local_addresses_are_coalesced(void **state) {
    (void)state;
    struct timing_footprint footprint;
    const struct timing_access same = strided(16, 0, 16), apart = strided(0, 4, 4);
    timing_coalesce_local(&same, 0, &footprint);
    assert_int_equal(timing_sectors_in(&footprint), 16);
    timing_coalesce_local(&apart, 0, &footprint);
    assert_int_equal(timing_sectors_in(&footprint), 32);
}

static void words_of_one_bank_take_a_wavefront_each(void **state) {
    (void)state;
    static const struct {
        unsigned stride, size;
        enum timing_sharing sharing;
        unsigned actual, ideal;
    } cases[] = {
        {4, 4, TIMING_BROADCASTS, 1, 1},        {8, 4, TIMING_BROADCASTS, 2, 1},
        {12, 4, TIMING_BROADCASTS, 1, 1},       {128, 4, TIMING_BROADCASTS, 32, 1},
        {132, 4, TIMING_BROADCASTS, 1, 1},      {0, 4, TIMING_BROADCASTS, 1, 1},
        {1, 1, TIMING_BROADCASTS, 1, 1},        {0, 4, TIMING_SERVES_APART, 32, 1},
        {8, 8, TIMING_BROADCASTS_WIDE, 2, 2},   {0, 8, TIMING_BROADCASTS_WIDE, 1, 1},
        {16, 16, TIMING_BROADCASTS_WIDE, 4, 4}, {128, 16, TIMING_BROADCASTS_WIDE, 32, 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct timing_access access = strided(0, cases[i].stride, cases[i].size);
        const struct timing_wavefronts found = timing_count_wavefronts(&access, cases[i].sharing);
        assert_int_equal(found.actual, cases[i].actual);
        assert_int_equal(found.ideal, cases[i].ideal);
    }
}

static void a_cache_holds_its_size_and_evicts_the_oldest(void **state) {
    (void)state;
    enum {
        LINES = 120
    };
    struct timing_cache cache;
    struct timing_victim victim;
    assert_true(timing_cache_open(&cache, LINES, 4));
    for (uint64_t number = 0; number < LINES; number++) {
        timing_cache_claim(&cache, number, &victim)->dirty = 1;
        assert_int_equal(victim.line.dirty, 0);
    }
    timing_cache_claim(&cache, LINES, &victim);
    assert_int_equal(victim.line.dirty, 1);
    assert_in_range(victim.number, 0, cache.sets - 1);
    assert_null(timing_cache_find(&cache, victim.number));
    timing_cache_close(&cache);
}

// All that wait at a barrier do so at one instruction.
static uint32_t arrive(struct timing_convergence *warp, unsigned barrier, uint32_t lanes,
                       uint32_t coming) {
    return timing_join_meeting(warp, barrier,
                               (struct timing_arrival){lanes, warp->waiting[barrier], coming});
}

static void lanes_wait_for_all_that_have_not_left(void **state) {
    (void)state;
    struct timing_convergence warp = {0};
    timing_plan_meeting(&warp, 0, 0xf);
    timing_plan_meeting(&warp, 1, 0x7);
    assert_int_equal(arrive(&warp, 0, 0x8, 0x7), 0);
    assert_int_equal(arrive(&warp, 1, 0x1, 0x6), 0);
    assert_int_equal(timing_leave_meeting(&warp, 1, 0x2), 0);
    assert_int_equal(timing_forget_lanes(&warp, 0x4), 0x1);
    assert_int_equal(warp.held, 0x8);
    assert_int_equal(arrive(&warp, 0, 0x3, 0), 0xb);
    assert_int_equal(warp.held, 0);
}

static void nobody_waits_at_an_abandoned_meeting(void **state) {
    (void)state;
    struct timing_convergence warp = {0};
    timing_plan_meeting(&warp, 0, 0x7);
    assert_int_equal(arrive(&warp, 0, 0x1, 0x6), 0);
    timing_abandon_meeting(&warp, 0x1);
    assert_int_equal(warp.held, 0);
    assert_int_equal(arrive(&warp, 0, 0x2, 0x4), 0x2);
}

static void a_callee_keeps_its_callers_meeting(void **state) {
    (void)state;
    struct timing_convergence warp = {0};
    timing_plan_meeting(&warp, 6, 0x7);
    assert_int_equal(arrive(&warp, 6, 0x4, 0x3), 0);
    assert_true(timing_save_meeting(&warp, 6, 0x3));
    timing_plan_meeting(&warp, 6, 0x3);
    assert_int_equal(arrive(&warp, 6, 0x3, 0), 0x3);
    timing_restore_meeting(&warp, 6, 0x3);
    assert_int_equal(arrive(&warp, 6, 0x3, 0), 0x7);
    assert_int_equal(warp.saved_count, 0);
    free(warp.saved);
}

// 256 products, which Hopper pads to twice as many.
static void fp64_products_follow_their_rate(void **state) {
    (void)state;
    const struct sass_inst product = {.opcode = SASS_DMMA, .word_count = 1, .words = {SW_884}};
    for (unsigned rate = 8; rate <= 32; rate *= 2) {
        const struct gpu_timing figures = {.mma_fp64_products = rate, .register_banks = 2};
        assert_int_equal(timing_classify(80, &product, &figures).cycles, 256 / rate);
        assert_int_equal(timing_classify(90, &product, &figures).cycles, 512 / rate);
    }
}

enum {
    WHOLE_LINE = 0xf,
    SMALL_L2_LINES = 1024,
    A_WHILE = 10000, // in which everything is done
};

struct rig {
    struct gpu_model model;
    struct timing_l2 l2;
    struct timing_memory memory;
    uint64_t counters[TIMING_COUNTER_COUNT];
    uint64_t now;
};

// An H100 with a small L2, and with neither a cold start nor refresh.
static int open_rig(void **state) {
    struct rig *rig = test_calloc(1, sizeof *rig);
    struct text error = {0};
    *state = rig;
    assert_true(gpu_model_load("h100", &rig->model, &error));
    rig->model.attributes[GPU_L2_CACHE_SIZE] = SMALL_L2_LINES * TIMING_LINE_BYTES;
    rig->model.timing.first_access_latency = 0;
    rig->model.timing.dram_refresh_pause_ns = 0;
    assert_true(timing_l2_open(&rig->l2, &rig->model));
    assert_true(timing_memory_open(&rig->memory, &rig->model, &rig->l2, 1, rig->counters));
    return 0;
}

static int close_rig(void **state) {
    struct rig *rig = *state;
    timing_memory_close(&rig->memory);
    timing_l2_close(&rig->l2);
    test_free(rig);
    return 0;
}

static uint64_t serve(struct rig *rig, struct timing_request request, uint32_t gpc) {
    request.time = rig->now += A_WHILE;
    return timing_memory_serve(&rig->memory, &request, gpc);
}

// One of the two GPCs is in the line's home partition.
static void the_far_partition_costs_once_and_dram_once(void **state) {
    struct rig *rig = *state;
    const struct timing_request read = {.sectors = 1, .has_reply = true};
    const double expected = rig->memory.dram.latency + rig->model.timing.l2_far_latency;
    const uint64_t first = serve(rig, read, 0), second = serve(rig, read, 1);
    assert_in_range(first + second, expected - 2, expected + 2);
    assert_int_equal(serve(rig, read, 0), 0);
    assert_int_equal(serve(rig, read, 1), 0);
    assert_int_equal(rig->counters[TIMING_DRAM_READ_BYTES], 64);
}

static void writes_reach_dram_only_past_the_dirty_share(void **state) {
    struct rig *rig = *state;
    struct timing_request write = {
        .kind = TIMING_WRITE, .sectors = WHOLE_LINE, .amounts = {32, 32, 32, 32}};
    for (; write.line < SMALL_L2_LINES / 4; write.line++) {
        serve(rig, write, 0);
    }
    assert_int_equal(rig->counters[TIMING_DRAM_WRITE_BYTES], 0);
    for (; write.line < 8 * (uint64_t)SMALL_L2_LINES; write.line++) {
        serve(rig, write, 0);
    }
    const uint64_t kept = write.line - rig->counters[TIMING_DRAM_WRITE_BYTES] / TIMING_LINE_BYTES;
    const double expected = SMALL_L2_LINES * rig->model.timing.l2_dirty_share;
    assert_in_range(kept, expected * 0.99, expected * 1.01);
    assert_int_equal(rig->counters[TIMING_DRAM_READ_BYTES], 0);
}

static void a_fence_learns_its_time_once_its_request_is_served(void **state) {
    enum {
        REQUESTS = 200 // more than the port's ring holds at first
    };
    struct rig *rig = *state;
    const struct gpu_timing *figures = &rig->model.timing;
    const struct timing_request read = {.sectors = WHOLE_LINE, .has_reply = true};
    rig->model.timing.gpc_joined_reads = 1;
    serve(rig, read, 0);
    struct timing_port port = {.figures = figures, .tpc = &port.tpc_free_at};
    struct timing_fence last = {0};
    rig->now += A_WHILE;
    for (unsigned i = 0; i < REQUESTS; i++) {
        struct timing_request request = read;
        request.time = rig->now;
        last.data_ticket = timing_port_send(&port, request, rig->now);
    }
    assert_false(timing_port_resolve(&port, &last));
    timing_port_serve(&port, &rig->memory, 0, TIMING_NEVER);
    assert_true(timing_port_resolve(&port, &last));
    // They all ask for one line, so its slice sets the pace.
    const double expected =
        figures->l2_latency + REQUESTS * TIMING_LINE_BYTES / figures->l2_slice_bytes;
    assert_in_range(last.time - rig->now, expected - 3, expected + 3);
    timing_port_close(&port);
}

static void a_gpc_sends_on_reads_of_one_line_together(void **state) {
    struct rig *rig = *state;
    static const struct {
        uint8_t sectors;
        unsigned expected;
    } cases[] = {{0xf, 3 * 4}, {0x1, 6}};
    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        struct timing_request read = {.sectors = cases[n].sectors, .has_reply = true};
        serve(rig, read, 0);
        const uint64_t before = rig->counters[TIMING_L2_READ_SECTORS];
        read.time = rig->now += A_WHILE;
        for (unsigned i = 0; i < 3 * rig->model.timing.gpc_joined_reads; i++) {
            timing_memory_serve(&rig->memory, &read, 0);
        }
        assert_int_equal(rig->counters[TIMING_L2_READ_SECTORS] - before, cases[n].expected);
    }
}

static void a_store_joins_only_a_recent_store_to_its_line(void **state) {
    struct rig *rig = *state;
    const struct gpu_timing *figures = &rig->model.timing;
    struct timing_port port = {.figures = figures, .tpc = &port.tpc_free_at};
    struct timing_request write = {.kind = TIMING_WRITE, .sectors = 1, .amounts = {16}};
    const uint64_t first = timing_port_send(&port, write, 0);
    write.line = 1;
    assert_int_equal(timing_port_join(&port, &write, 2), 0);
    timing_port_send(&port, write, 0);
    write.line = 0;
    assert_int_equal(timing_port_join(&port, &write, 1), 0);
    assert_int_equal(timing_port_join(&port, &write, 2), first);
    write.time = (uint64_t)figures->l1_joining_cycles + 1;
    assert_int_equal(timing_port_join(&port, &write, 2), 0);
    timing_port_close(&port);
}

static void a_hit_waits_for_a_miss_of_its_own_warp_only(void **state) {
    struct rig *rig = *state;
    const struct gpu_timing *figures = &rig->model.timing;
    const struct timing_request hit = {.sectors = 1, .has_reply = true};
    serve(rig, hit, 0);
    struct timing_request requests[] = {hit, hit, hit};
    requests[0].line = 1;
    requests[2].queue = 1;
    struct timing_port port = {.figures = figures, .tpc = &port.tpc_free_at};
    struct timing_fence fences[COUNT_OF(requests)] = {0};
    rig->now += A_WHILE;
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        requests[i].time = rig->now;
        fences[i].data_ticket = timing_port_send(&port, requests[i], rig->now);
    }
    timing_port_serve(&port, &rig->memory, 0, TIMING_NEVER);
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        assert_true(timing_port_resolve(&port, &fences[i]));
    }
    assert_true(fences[1].time >= fences[0].time);
    assert_in_range(fences[2].time - rig->now, figures->l2_latency, figures->l2_latency + 5);
    timing_port_close(&port);
}

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, open_rig, close_rig)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_are_merged_into_sectors),
        cmocka_unit_test(equal_local_addresses_are_coalesced),
        cmocka_unit_test(words_of_one_bank_take_a_wavefront_each),
        cmocka_unit_test(a_cache_holds_its_size_and_evicts_the_oldest),
        cmocka_unit_test(lanes_wait_for_all_that_have_not_left),
        cmocka_unit_test(nobody_waits_at_an_abandoned_meeting),
        cmocka_unit_test(a_callee_keeps_its_callers_meeting),
        cmocka_unit_test(fp64_products_follow_their_rate),
        RIG_TEST(the_far_partition_costs_once_and_dram_once),
        RIG_TEST(writes_reach_dram_only_past_the_dirty_share),
        RIG_TEST(a_fence_learns_its_time_once_its_request_is_served),
        RIG_TEST(a_gpc_sends_on_reads_of_one_line_together),
        RIG_TEST(a_store_joins_only_a_recent_store_to_its_line),
        RIG_TEST(a_hit_waits_for_a_miss_of_its_own_warp_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
