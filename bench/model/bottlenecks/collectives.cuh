// Shuffles, votes, barriers, reduction, scan and sorting.
#pragma once

#include "../common.cuh"

// Each lane meets every other lane's value as the values go round the warp.
__global__ void ring_distances(float *out, const float *in, int laps) {
    float own = in[thread_number()];
    int lane = threadIdx.x % 32;
    for (int lap = 0; lap < laps; lap++) {
        float sum = 0;
#pragma unroll
        for (int step = 1; step < 32; step++) {
            sum += fabsf(own - __shfl_sync(ALL_LANES, own, lane + step));
        }
        own += sum * 0.01f;
    }
    out[thread_number()] = own;
}

// The median of a warp's 96 keys, a bit at a time.
__global__ void ballot_median(unsigned *out, const unsigned *keys) {
    int warp = thread_number() / 32, lane = threadIdx.x % 32;
    const unsigned *own = keys + warp * 96 + lane;
    unsigned a = own[0], b = own[32], c = own[64], median = 0;
    for (int bit = 31; bit >= 0; bit--) {
        unsigned trial = median | 1u << bit;
        int below = __popc(__ballot_sync(ALL_LANES, a < trial)) +
                    __popc(__ballot_sync(ALL_LANES, b < trial)) +
                    __popc(__ballot_sync(ALL_LANES, c < trial));
        if (below <= 48) {
            median = trial;
        }
    }
    if (lane == 0) {
        out[warp] = median;
    }
}

__global__ void vibrate_strings(float *heights, int steps) {
    __shared__ float string[706];
    int self = threadIdx.x + 1;
    float height = heights[thread_number()], speed = 0;
    if (self == 1) {
        string[0] = string[705] = 0;
    }
    for (int step = 0; step < steps; step++) {
        string[self] = height;
        __syncthreads();
        speed += 0.2f * (string[self - 1] - 2 * height + string[self + 1]);
        height += speed;
        __syncthreads();
    }
    heights[thread_number()] = height;
}

__global__ void tree_minimum(float *out, const float *in) {
    extern __shared__ float least[];
    int self = threadIdx.x;
    least[self] = in[thread_number()];
    __syncthreads();
    for (int span = blockDim.x / 2; span > 0; span /= 2) {
        if (self < span) {
            least[self] = fminf(least[self], least[self + span]);
        }
        __syncthreads();
    }
    if (self == 0) {
        out[blockIdx.x] = least[0];
    }
}

// Blelloch's scan, without padding.
__global__ void sweep_scan(unsigned *items) {
    __shared__ unsigned tree[512];
    int self = threadIdx.x;
    unsigned *tile = items + blockIdx.x * 512;
    tree[self] = tile[self];
    tree[self + 256] = tile[self + 256];
    for (int span = 1; span < 512; span *= 2) {
        __syncthreads();
        int right = 2 * span * (self + 1) - 1;
        if (right < 512) {
            tree[right] += tree[right - span];
        }
    }
    if (self == 0) {
        tree[511] = 0;
    }
    for (int span = 256; span > 0; span /= 2) {
        __syncthreads();
        int right = 2 * span * (self + 1) - 1;
        if (right < 512) {
            unsigned left = tree[right - span];
            tree[right - span] = tree[right];
            tree[right] += left;
        }
    }
    __syncthreads();
    tile[self] = tree[self];
    tile[self + 256] = tree[self + 256];
}

__global__ void odd_even_sort(float *keys, int length) {
    extern __shared__ float line[];
    int self = threadIdx.x;
    float *tile = keys + blockIdx.x * length;
    line[self] = tile[self];
    line[self + length / 2] = tile[self + length / 2];
    __syncthreads();
    for (int phase = 0; phase < length; phase++) {
        int i = 2 * self + phase % 2;
        if (i + 1 < length && line[i] > line[i + 1]) {
            float larger = line[i];
            line[i] = line[i + 1];
            line[i + 1] = larger;
        }
        __syncthreads();
    }
    tile[self] = line[self];
    tile[self + length / 2] = line[self + length / 2];
}

inline void run_collectives(const Suite &suite) {
    suite.run("ring_distances", [] {
        constexpr int BLOCKS = 1300;
        Buffer<float> in(BLOCKS * 128, between(0, 1, 1)), out(BLOCKS * 128);
        ring_distances<<<BLOCKS, 128>>>(out, in, 13);
    });
    suite.run("ballot_median", [] {
        constexpr int WARPS = 6 * 2450;
        Buffer<unsigned> keys(WARPS * 96, bits(1)), out(WARPS);
        ballot_median<<<WARPS / 6, 192>>>(out, keys);
    });
    suite.run("vibrate_strings", [] {
        constexpr int STRINGS = 88;
        Buffer<float> heights(STRINGS * 704, between(-1, 1, 1));
        vibrate_strings<<<STRINGS, 704>>>(heights, 310);
    });
    suite.run("tree_minimum", [] {
        constexpr int BLOCKS = 3100;
        Buffer<float> in(BLOCKS * 512, between(0, 1, 1)), out(BLOCKS);
        tree_minimum<<<BLOCKS, 512, 512 * sizeof(float)>>>(out, in);
    });
    suite.run("sweep_scan", [] {
        constexpr int TILES = 3700;
        Buffer<unsigned> items(TILES * 512, bits(1));
        sweep_scan<<<TILES, 256>>>(items);
    });
    suite.run("odd_even_sort", [] {
        constexpr int TILES = 590, LENGTH = 180;
        Buffer<float> keys(TILES * LENGTH, between(0, 1, 1));
        odd_even_sort<<<TILES, LENGTH / 2, LENGTH * sizeof(float)>>>(keys, LENGTH);
    });
}
