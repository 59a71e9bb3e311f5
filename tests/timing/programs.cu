// Programs that must behave under the cycle model as they do on a GPU.
#include "support/cuda_test.h"

#include <cooperative_groups.h>
#include <stdint.h>

enum {
    WORDS = 1 << 14
};

__managed__ unsigned words[WORDS];

#define FINISH()                                                                                   \
    CHECK(cudaGetLastError());                                                                     \
    CHECK(cudaDeviceSynchronize())

static void clear() {
    memset(words, 0, sizeof words);
}

__global__ void take_lock() {
    while (atomicCAS(&words[0], 0, 1) != 0) {
    }
    *(volatile unsigned *)&words[1] = *(volatile unsigned *)&words[1] + 1;
    __threadfence();
    atomicExch(&words[0], 0);
}

TEST(results, a_lock_is_passed_within_a_warp_and_between_sms) {
    clear();
    take_lock<<<3, 40>>>();
    FINISH();
    EXPECT_EQUAL(words[1], 120);
}

__device__ __noinline__ unsigned fibonacci(unsigned n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse() {
    const unsigned value = fibonacci(threadIdx.x % 8);
    words[threadIdx.x] = value + __shfl_xor_sync(~0u, value, 1);
}

TEST(results, lanes_meet_again_after_a_recursion) {
    recurse<<<1, 32>>>();
    FINISH();
    EXPECT_EQUAL(words[0], 0 + 1);
    EXPECT_EQUAL(words[31], 8 + 13);
}

__device__ __noinline__ unsigned count_down(unsigned n) {
    return n == 0 ? 0 : count_down(n - 1) * 3 % 1000 + words[32] + 1;
}

__global__ void recurse_deeply(unsigned depth) {
    words[threadIdx.x] = __shfl_xor_sync(~0u, count_down(threadIdx.x % 2 ? depth : 2), 1);
}

TEST(results, lanes_meet_again_after_a_deep_recursion) {
    clear();
    CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
    recurse_deeply<<<1, 32>>>(100);
    FINISH();
    unsigned expected = 0;
    for (int i = 0; i < 100; i++) {
        expected = expected * 3 % 1000 + 1;
    }
    EXPECT_EQUAL(words[0], expected);
    EXPECT_EQUAL(words[31], 4);
}

// nvcc gives this loop no YIELD.
__global__ void wait_by_plain_loads() {
    if (threadIdx.x == 0) {
        __nanosleep(100);
        *(volatile unsigned *)&words[0] = 1;
    } else {
        while (!words[0]) {
            __threadfence();
        }
        words[threadIdx.x] = 2;
    }
}

TEST(results, lanes_that_poll_without_yielding_let_others_run) {
    clear();
    wait_by_plain_loads<<<1, 32>>>();
    FINISH();
    EXPECT_EQUAL(words[31], 2);
}

__global__ void sum_over_grid() {
    atomicAdd(&words[0], 1);
    cooperative_groups::this_grid().sync();
    words[1 + blockIdx.x] = words[0];
}

TEST(results, a_grid_synchronises) {
    clear();
    CHECK(cudaLaunchCooperativeKernel((void *)sum_over_grid, 150, 64, nullptr));
    FINISH();
    EXPECT_EQUAL(words[1], 150 * 64);
    EXPECT_EQUAL(words[150], 150 * 64);
}

#ifndef WITHOUT_HOPPER
__global__ void __cluster_dims__(4) read_neighbour() {
    __shared__ unsigned own;
    const auto cluster = cooperative_groups::this_cluster();
    own = blockIdx.x;
    cluster.sync();
    words[blockIdx.x] = *cluster.map_shared_rank(&own, (cluster.block_rank() + 1) % 4);
    cluster.sync();
}

TEST(results, blocks_of_a_cluster_read_each_other) {
    read_neighbour<<<400, 64>>>();
    FINISH();
    EXPECT_EQUAL(words[0], 1);
    EXPECT_EQUAL(words[399], 396);
}
#endif

// Each block waits for the one before it.
__global__ void chain() {
    volatile unsigned *flags = words;
    while (blockIdx.x > 0 && !flags[blockIdx.x - 1]) {
    }
    flags[blockIdx.x] = blockIdx.x + 1;
}

TEST(sampling, blocks_that_wait_for_each_other_finish) {
    clear();
    chain<<<24, 1>>>();
    FINISH();
    EXPECT_EQUAL(words[23], 24);
}

__global__ void count_visits() {
    atomicAdd(&words[blockIdx.x], 1);
    if (blockIdx.x == gridDim.x / 2 && threadIdx.x == 0) {
        printf("the middle block\n");
    }
}

TEST(sampling, each_block_runs_once) {
    clear();
    count_visits<<<WORDS / 2, 32>>>();
    FINISH();
    int wrong = 0;
    for (int block = 0; block < WORDS / 2; block++) {
        wrong += words[block] != 32;
    }
    EXPECT_EQUAL(wrong, 0);
}

__global__ void stay_busy(long long cycles) {
    const long long start = clock64();
    while (clock64() - start < cycles) {
    }
    asm("mov.u32 %0, %%smid;" : "=r"(words[blockIdx.x]));
}

// As on an H100, a first wave has two blocks in each TPC that it visits, and fills the SMs evenly.
TEST(time, blocks_are_spread_over_the_sms) {
    stay_busy<<<264, 32>>>(2000);
    FINISH();
    int blocks[132] = {0};
    for (int block = 0; block < 264; block++) {
        blocks[words[block] % 132]++;
    }
    for (const int count : blocks) {
        EXPECT_EQUAL(count, 2);
    }
    EXPECT_EQUAL(words[1], words[0] + 1);
    EXPECT_EQUAL(words[2], words[0] + 16);
}

TEST(time, events_and_the_clock_agree) {
    cudaEvent_t events[3];
    for (int i = 0; i < 3; i++) {
        CHECK(cudaEventCreate(&events[i]));
        if (i > 0) {
            stay_busy<<<1, 32>>>(i * 198000);
        }
        CHECK(cudaEventRecord(events[i]));
    }
    FINISH();
    float once, twice;
    CHECK(cudaEventElapsedTime(&once, events[0], events[1]));
    CHECK(cudaEventElapsedTime(&twice, events[1], events[2]));
    EXPECT_EQUAL((twice - once) * 1000 + 0.5, 100); // microseconds at 1980 MHz
}

#ifndef WITHOUT_HOPPER
// Times one bulk copy of 8 KiB, up to the end of the wait for it.
__global__ void copy_in_bulk() {
    __shared__ alignas(16) unsigned tile[2048];
    __shared__ uint64_t barrier;
    const unsigned to = __cvta_generic_to_shared(tile), at = __cvta_generic_to_shared(&barrier);
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(at) : "memory");
    const long long start = clock64();
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 8192;" ::"r"(at) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1], 8192, [%2];" ::"r"(to),
                 "l"(((uintptr_t)&words[64] + 15) / 16 * 16), "r"(at)
                 : "memory");
    for (int done = 0; !done;) {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; "
                     "selp.s32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(at)
                     : "memory");
    }
    words[0] = clock64() - start;
    words[1] = tile[1000];
}

TEST(time, a_wait_for_a_bulk_copy_lasts_until_the_data_is_there) {
    memset(words, 1, sizeof words);
    copy_in_bulk<<<1, 1>>>();
    FINISH();
    EXPECT(words[0] > 650 + 8192 / 64); // DRAM's latency, and the port's 64 bytes a cycle
    EXPECT(words[0] < 3000);
    EXPECT_EQUAL(words[1], 0x01010101);
}
#endif

// What it computes depends on the order of plain stores and of atomics, in all SMs.
__global__ void race(int rounds) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = 0; i < rounds; i++) {
        for (int j = 0; j < 16; j++) {
            x = (x ^ x >> 7) * 1664525 + 1;
        }
        x += words[1 + x % 64];
        if (x % 64 == 0) {
            words[1 + x / 64 % 64] = atomicAdd(&words[0], x);
        }
    }
}

TEST(order, a_race_has_an_outcome) {
    clear();
    race<<<132, 256>>>(6);
    FINISH();
    printf("%u %u\n", words[0], words[1]);
}

__global__ void store_to(int *pointer) {
    *pointer = 1;
}

TEST(fault, a_bad_address_is_an_error) {
    store_to<<<64, 64>>>(nullptr);
    EXPECT_EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

__global__ void wait_apart() {
    asm volatile("bar.sync %0, 64;" ::"r"(threadIdx.x / 32));
}

TEST(deadlock, warps_that_wait_for_each_other_are_reported) {
    wait_apart<<<1, 64>>>();
    EXPECT_EQUAL(cudaDeviceSynchronize(), cudaErrorLaunchTimeout);
}

int main(int count, char **arguments) {
    return run_cuda_tests(count, arguments);
}
