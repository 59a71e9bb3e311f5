// Reductions, scans and merges, as courses teach them.
#pragma once

#include "../common.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

// The first of Harris's reductions: the active lanes are spread over all warps.
__global__ void reduce_modulo(int *out, const int *in, int count) {
    extern __shared__ int partial[];
    unsigned t = threadIdx.x;
    partial[t] = thread_number() < count ? in[thread_number()] : 0;
    __syncthreads();
    for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
        if (t % (2 * stride) == 0) {
            partial[t] += partial[t + stride];
        }
        __syncthreads();
    }
    if (t == 0) {
        out[blockIdx.x] = partial[0];
    }
}

__global__ void reduce_volatile(float *out, const float *in) {
    __shared__ volatile float partial[128];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    float sum = in[i] + in[i + 128];
    partial[t] = sum;
    __syncthreads();
    if (t < 32) {
        sum += partial[t + 32] + partial[t + 64] + partial[t + 96];
        for (int stride = 16; stride > 0; stride /= 2) {
            partial[t] = sum;
            __syncwarp();
            sum += partial[t + stride];
            __syncwarp();
        }
    }
    if (t == 0) {
        out[blockIdx.x] = sum;
    }
}

// Kogge and Stone's scan, in two buffers.
__global__ void scan_wide_blocks(long long *items) {
    __shared__ long long sums[2][1024];
    int t = threadIdx.x, side = 0;
    sums[0][t] = items[thread_number()];
    for (int stride = 1; stride < 1024; stride *= 2, side ^= 1) {
        __syncthreads();
        sums[side ^ 1][t] = sums[side][t] + (t >= stride ? sums[side][t - stride] : 0);
    }
    items[thread_number()] = sums[side][t];
}

// Eight lanes turn a row of scores into a cumulative distribution.
__global__ void tile_distributions(float *scores, int rows) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    for (int i = thread_number(); i < rows * 8; i += thread_count()) {
        float score = scores[i];
        float weight = __expf(score - cg::reduce(tile, score, cg::greater<float>()));
        float below = cg::inclusive_scan(tile, weight);
        scores[i] = below / tile.shfl(below, 7);
    }
}

// A block publishes each chunk's sums before it counts the chunk as done.
__global__ void publish_partials(float *sums, unsigned *done, const float *in, int chunks) {
    for (int chunk = 0; chunk < chunks; chunk++) {
        int i = chunk * thread_count() + thread_number();
        float sum = sum_lanes(in[i]);
        if (threadIdx.x % 32 == 0) {
            sums[i / 32] = sum;
        }
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0) {
            atomicInc(&done[chunk], gridDim.x);
        }
    }
}

// A thread finds where its part starts in both inputs by bisection.
__global__ void merge_by_corank(int *out, const int *a, const int *b, int length, int part) {
    int first = thread_number() * part;
    if (first >= 2 * length) {
        return;
    }
    int i = max(0, first - length), high = min(first, length);
    while (i < high) {
        int middle = (i + high) / 2;
        if (a[middle] <= b[first - middle - 1]) {
            i = middle + 1;
        } else {
            high = middle;
        }
    }
    for (int k = first, j = first - i; k < min(first + part, 2 * length); k++) {
        out[k] = j == length || (i < length && a[i] <= b[j]) ? a[i++] : b[j++];
    }
}

// Each lane's rank in its warp, by taking out the greatest key again and again.
__global__ void rank_by_redux(unsigned char *ranks, const unsigned *keys, int top) {
    unsigned key = keys[thread_number()] << 6 | 32 | threadIdx.x % 32;
    int rank = top;
    for (int place = 0; place < top; place++) {
        if (__reduce_max_sync(ALL_LANES, key) == key) {
            rank = place;
            key = 0;
        }
    }
    ranks[thread_number()] = rank;
}

inline void run_reductions(const Suite &suite) {
    suite.run("reduce_modulo", [] {
        constexpr int COUNT = 800'003, BLOCKS = (COUNT + 255) / 256;
        Buffer<int> in(COUNT, [](size_t i) { return i % 101; }), out(BLOCKS);
        reduce_modulo<<<BLOCKS, 256, 256 * sizeof(int)>>>(out, in, COUNT);
    });
    suite.run("reduce_volatile", [] {
        constexpr int BLOCKS = 21'000;
        Buffer<float> in(BLOCKS * 256, between(0, 1, 1)), out(BLOCKS);
        reduce_volatile<<<BLOCKS, 128>>>(out, in);
    });
    suite.run("scan_wide_blocks", [] {
        constexpr int BLOCKS = 1150;
        Buffer<long long> items(BLOCKS * 1024, bits(1));
        scan_wide_blocks<<<BLOCKS, 1024>>>(items);
    });
    suite.run("tile_distributions", [] {
        constexpr int ROWS = 300'000;
        Buffer<float> scores(ROWS * 8, between(-4, 4, 1));
        tile_distributions<<<SMS * 5, 256>>>(scores, ROWS);
    });
    suite.run("publish_partials", [] {
        constexpr int BLOCKS = 380, CHUNKS = 14, COUNT = BLOCKS * 256 * CHUNKS;
        Buffer<float> in(COUNT, between(0, 1, 1)), sums(COUNT / 32);
        Buffer<unsigned> done(CHUNKS);
        publish_partials<<<BLOCKS, 256>>>(sums, done, in, CHUNKS);
    });
    suite.run("merge_by_corank", [] {
        constexpr int LENGTH = 750'000, PART = 11;
        Buffer<int> a(LENGTH, [](size_t i) { return i * 16 + random_bits(i, 1) % 16; });
        Buffer<int> b(LENGTH, [](size_t i) { return i * 19 + random_bits(i, 2) % 19; });
        Buffer<int> out(2 * LENGTH);
        merge_by_corank<<<2 * LENGTH / PART / 128 + 1, 128>>>(out, a, b, LENGTH, PART);
    });
    suite.run("rank_by_redux", [] {
        constexpr int BLOCKS = 4300;
        Buffer<unsigned> keys(BLOCKS * 256, bits(1));
        Buffer<unsigned char> ranks(BLOCKS * 256);
        rank_by_redux<<<BLOCKS, 256>>>(ranks, keys, 24);
    });
}
