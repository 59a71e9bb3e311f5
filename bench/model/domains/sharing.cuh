// Stress kernels for shared memory, shuffles, barriers and atomics.
#pragma once

#include "../common.cuh"

constexpr int GRID_SIDE = 64;

// Reads a tile of doubles along slanted lines. The slope sets the conflict, from none to four ways.
__global__ void slanted_reads(double *out, int turns) {
    __shared__ double tile[GRID_SIDE * GRID_SIDE];
    for (int i = threadIdx.x; i < GRID_SIDE * GRID_SIDE; i += blockDim.x) {
        tile[i] = i;
    }
    __syncthreads();
    double sum = 0;
    for (int turn = 0; turn < turns; turn++) {
#pragma unroll
        for (int slope = 1; slope <= 6; slope++) {
            sum += tile[(threadIdx.x * slope + turn * GRID_SIDE) % (GRID_SIDE * GRID_SIDE)];
        }
    }
    out[thread_number()] = sum;
}

constexpr int TALLIES = 512;

// Shared atomics whose bins are the product of two random numbers, so that low ones are crowded.
__global__ void skewed_tallies(unsigned *out, int turns) {
    __shared__ unsigned tallies[TALLIES];
    tallies[threadIdx.x] = 0;
    __syncthreads();
    unsigned state = scramble(thread_number());
    for (int turn = 0; turn < turns; turn++) {
        state = state * 1664525 + 1013904223;
        atomicAdd(&tallies[(state >> 24) * (state >> 16 & 255) >> 7], state >> 12 & 15);
    }
    __syncthreads();
    out[thread_number()] = tallies[threadIdx.x];
}

// Walsh-Hadamard transforms across the lanes, four at a time: a shuffle for each multiply-add.
__global__ void lane_hadamard(float *out, int turns) {
    float x[4];
    for (int i = 0; i < 4; i++) {
        x[i] = scramble(4 * thread_number() + i) % 64;
    }
    for (int turn = 0; turn < turns; turn++) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
#pragma unroll
            for (int distance = 1; distance < 32; distance *= 2) {
                float sign = threadIdx.x & distance ? -1 : 1;
                x[i] = fmaf(sign, x[i], __shfl_xor_sync(ALL_LANES, x[i], distance));
            }
            x[i] *= 0.17677669f; // 1 / sqrt(32)
        }
    }
    out[thread_number()] = x[0] + x[1] + x[2] + x[3];
}

constexpr int BRICK_THREADS = 160;

// Odd-even transposition sort: a barrier after every comparison.
__global__ void brick_sort(uint2 *out, int phases) {
    __shared__ unsigned keys[2 * BRICK_THREADS + 1];
    int self = 2 * threadIdx.x;
    keys[self] = scramble(2 * thread_number());
    keys[self + 1] = scramble(2 * thread_number() + 1);
    if (self == 0) {
        keys[2 * BRICK_THREADS] = UINT32_MAX;
    }
    __syncthreads();
    for (int phase = 0; phase < phases; phase++) {
        unsigned *pair = keys + self + phase % 2;
        unsigned first = pair[0], second = pair[1];
        if (first > second) {
            pair[0] = second;
            pair[1] = first;
        }
        __syncthreads();
    }
    out[thread_number()] = {keys[self], keys[self + 1]};
}

// Coalesced global atomics on rows that warps pick at random. The sums are whole, and so exact.
__global__ void overlapping_sums(float *rows, unsigned count, int turns) {
    unsigned warp = thread_number() / 32, lane = threadIdx.x % 32;
    for (int turn = 0; turn < turns; turn++) {
        unsigned row = __umulhi(scramble(warp * turns + turn), count);
        atomicAdd(&rows[32 * row + lane], float(turn + 1));
    }
}

inline void run_sharing(const Suite &suite) {
    suite.run("slanted_reads", [] {
        Buffer<double> out(3 * SMS * 256);
        slanted_reads<<<3 * SMS, 256>>>(out, 56);
    });
    suite.run("skewed_tallies", [] {
        Buffer<unsigned> out(2 * SMS * TALLIES);
        skewed_tallies<<<2 * SMS, TALLIES>>>(out, 200);
    });
    suite.run("lane_hadamard", [] {
        Buffer<float> out(5 * SMS * 192);
        lane_hadamard<<<5 * SMS, 192>>>(out, 36);
    });
    suite.run("brick_sort", [] {
        Buffer<uint2> out(2 * SMS * BRICK_THREADS);
        brick_sort<<<2 * SMS, BRICK_THREADS>>>(out, 2 * BRICK_THREADS);
    });
    suite.run("overlapping_sums", [] {
        constexpr int ROWS = 12000;
        Buffer<float> rows(32 * ROWS);
        overlapping_sums<<<8 * SMS, 128>>>(rows, ROWS, 60);
    });
}
