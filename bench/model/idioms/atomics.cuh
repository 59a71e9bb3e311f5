// Atomics of many kinds, and places that every block writes.
#pragma once

#include "../common.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

// Each thread has its own column of bins, so that no addition is tried twice.
template <typename T, int BINS>
__device__ void bin_in_columns(T *out, const unsigned *samples, int count) {
    __shared__ T bins[BINS][128];
    for (int bin = 0; bin < BINS; bin++) {
        bins[bin][threadIdx.x] = 0;
    }
    for (int i = thread_number(); i < count; i += thread_count()) {
        unsigned sample = samples[i];
        for (int part = 0; part < 4; part++) {
            atomicAdd(&bins[(sample >> 8 * part) % BINS][threadIdx.x], T(sample >> 20));
        }
    }
    for (int bin = 0; bin < BINS; bin++) {
        out[bin * thread_count() + thread_number()] = bins[bin][threadIdx.x];
    }
}

__global__ void shared_float_bins(float *out, const unsigned *samples, int count) {
    bin_in_columns<float, 16>(out, samples, count);
}

__global__ void shared_double_bins(double *out, const unsigned *samples, int count) {
    bin_in_columns<double, 8>(out, samples, count);
}

__global__ void shared_ranges(int2 *out, const int2 *readings, int count) {
    __shared__ int low[96], high[96];
    if (threadIdx.x < 96) {
        low[threadIdx.x] = INT32_MAX;
        high[threadIdx.x] = INT32_MIN;
    }
    __syncthreads();
    for (int i = thread_number(); i < count; i += thread_count()) {
        int2 reading = readings[i];
        atomicMin(&low[reading.x], reading.y);
        atomicMax(&high[reading.x], reading.y);
    }
    __syncthreads();
    if (threadIdx.x < 96) {
        out[blockIdx.x * 96 + threadIdx.x] = {low[threadIdx.x], high[threadIdx.x]};
    }
}

// The inverse depth is in the high half of a pixel and the point's number in the low half.
__global__ void splat_nearest(unsigned long long *frame, const float3 *points, int width) {
    float3 p = points[thread_number()];
    auto packed = (unsigned long long)__float_as_uint(p.z) << 32 | thread_number();
    int corner = int(p.y * (width - 2)) * width + int(p.x * (width - 2));
    for (int i = 0; i < 4; i++) {
        atomicMax(&frame[corner + i / 2 * width + i % 2], packed);
    }
}

__global__ void link_into_cells(int *next, int *heads, const int *cells, int count) {
    int i = thread_number();
    if (i < count) {
        next[i] = atomicExch(&heads[cells[i]], i);
    }
}

// One lane adds for all those that have its label.
__global__ void count_matching(unsigned *counts, const unsigned short *labels) {
    unsigned label = labels[thread_number()];
    unsigned peers = __match_any_sync(ALL_LANES, label);
    if (threadIdx.x % 32 == __ffs(peers) - 1) {
        atomicAdd(&counts[label], __popc(peers));
    }
}

// The lanes that pass the test add as one. Each warp has its own sum, so none is tried twice.
__global__ void total_selected(double *total, const int2 *orders, int least) {
    __shared__ unsigned long long sums[8];
    int warp = threadIdx.x / 32;
    if (threadIdx.x < 8) {
        sums[threadIdx.x] = 0;
    }
    __syncthreads();
    int2 order = orders[thread_number()];
    if (order.x >= least) {
        auto chosen = cg::coalesced_threads();
        int sum = cg::reduce(chosen, order.x * order.y, cg::plus<int>());
        if (chosen.thread_rank() == 0) {
            atomicAdd(&sums[warp], (unsigned long long)sum);
        }
    }
    __syncthreads();
    if (threadIdx.x < 8) {
        atomicAdd(&total[threadIdx.x], 0.01 * sums[threadIdx.x]);
    }
}

// Plain stores, all of the same value.
__global__ void mark_seen(int *seen, const unsigned char *text, int count) {
    for (int i = thread_number(); i < count; i += thread_count()) {
        seen[text[i]] = 1;
    }
}

// A warp adds a row of gradients to its token's row. Low tokens are the common ones.
__global__ void embedding_gradients(half2 *table, const half2 *gradients, const int *tokens) {
    int row = thread_number() / 32;
    for (int i = threadIdx.x % 32; i < 96; i += 32) {
        atomicAdd(&table[tokens[row] * 96 + i], gradients[row * 96 + i]);
    }
}

inline void run_atomics(const Suite &suite) {
    suite.run("shared_float_bins", [] {
        constexpr int BLOCKS = SMS * 8, COUNT = 2'100'000;
        Buffer<unsigned> samples(COUNT, bits(1));
        Buffer<float> out(BLOCKS * 128 * 16);
        shared_float_bins<<<BLOCKS, 128>>>(out, samples, COUNT);
    });
    suite.run("shared_double_bins", [] {
        constexpr int BLOCKS = SMS * 2, COUNT = 800'000;
        Buffer<unsigned> samples(COUNT, bits(1));
        Buffer<double> out(BLOCKS * 128 * 8);
        shared_double_bins<<<BLOCKS, 128>>>(out, samples, COUNT);
    });
    suite.run("shared_ranges", [] {
        constexpr int BLOCKS = SMS * 2, COUNT = 3'000'000;
        Buffer<int2> readings(COUNT, [](size_t i) {
            return int2{int(random_bits(i / 12, 1) % 96), int(random_bits(i, 2))};
        });
        Buffer<int2> out(BLOCKS * 96);
        shared_ranges<<<BLOCKS, 768>>>(out, readings, COUNT);
    });
    suite.run("splat_nearest", [] {
        constexpr int BLOCKS = 1300, WIDTH = 900;
        Buffer<float> points(BLOCKS * 256 * 3, between(0, 1, 1));
        Buffer<unsigned long long> frame(WIDTH * WIDTH);
        splat_nearest<<<BLOCKS, 256>>>(frame, view_as<float3>(points), WIDTH);
    });
    suite.run("link_into_cells", [] {
        constexpr int COUNT = 1'400'000, CELLS = COUNT / 6 + 200;
        Buffer<int> cells(COUNT, [](size_t i) { return i / 6 + random_bits(i, 1) % 200; });
        Buffer<int> heads(CELLS, [](size_t) { return -1; }), next(COUNT);
        link_into_cells<<<(COUNT + 255) / 256, 256>>>(next, heads, cells, COUNT);
    });
    suite.run("count_matching", [] {
        constexpr int BLOCKS = 5200;
        Buffer<unsigned short> labels(BLOCKS * 384, [](size_t i) {
            return random_bits(i / 64 * 9 + random_bits(i, 1) % 9, 2) % 50'000;
        });
        Buffer<unsigned> counts(50'000);
        count_matching<<<BLOCKS, 384>>>(counts, labels);
    });
    suite.run("total_selected", [] {
        constexpr int BLOCKS = 6000;
        Buffer<int> orders(BLOCKS * 512, [](size_t i) { return random_bits(i, 1) % 100; });
        Buffer<double> total(8);
        total_selected<<<BLOCKS, 256>>>(total, view_as<int2>(orders), 70);
    });
    suite.run("mark_seen", [] {
        constexpr int COUNT = 260'000;
        Buffer<unsigned char> text(COUNT, bits(1));
        Buffer<int> seen(256);
        mark_seen<<<SMS * 2, 256>>>(seen, text, COUNT);
    });
    suite.run("embedding_gradients", [] {
        constexpr int ROWS = 36'000, TOKENS = 30'000;
        Buffer<int> tokens(ROWS, [](size_t i) { return TOKENS * std::pow(random_unit(i, 1), 2); });
        Buffer<half> gradients(ROWS * 192, between(-1, 1, 2));
        Buffer<half2> table(TOKENS * 96);
        embedding_gradients<<<ROWS / 8, 256>>>(table, view_as<half2>(gradients), tokens);
    });
}
