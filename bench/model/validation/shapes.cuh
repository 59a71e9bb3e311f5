// Local memory, occupancy and the shape of the launch.
#pragma once

#include "../common.cuh"

__global__ void smallest_sixteen(const float *values, float *out, int count) {
    float kept[16];
    for (float &item : kept) {
        item = INFINITY;
    }
    for (int i = 0; i < count; i++) {
        float value = values[i * thread_count() + thread_number()];
        if (value < kept[15]) {
            int at = 15;
#pragma unroll 1
            for (; at > 0 && kept[at - 1] > value; at--) {
                kept[at] = kept[at - 1];
            }
            kept[at] = value;
        }
    }
    out[thread_number()] = kept[15];
}

// The Thomas algorithm, a system to a thread.
__global__ void solve_tridiagonal(const float *diagonals, float *sides, int size) {
    float upper[96], right[96], c = 0, d = 0;
    for (int i = 0; i < size; i++) {
        unsigned at = i * thread_count() + thread_number();
        float pivot = __fdividef(1, diagonals[at] + c);
        upper[i] = c = -pivot;
        right[i] = d = (sides[at] + d) * pivot;
    }
    float x = 0;
    for (int i = size - 1; i >= 0; i--) {
        sides[i * thread_count() + thread_number()] = x = right[i] - upper[i] * x;
    }
}

__global__ void block_per_record(const float *records, float *norms) {
    float value = threadIdx.x < 24 ? records[blockIdx.x * 24 + threadIdx.x] : 0;
    float sum = sum_lanes(value * value);
    if (threadIdx.x == 0) {
        norms[blockIdx.x] = sqrtf(sum);
    }
}

// The staging area leaves room for only four small blocks on an SM.
__global__ void permute_pages(const float *in, float *out) {
    constexpr int PAGE = 11 * KILO;
    __shared__ float page[PAGE];
    for (int i = threadIdx.x; i < PAGE; i += blockDim.x) {
        page[i] = in[blockIdx.x * PAGE + i];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < PAGE; i += blockDim.x) {
        out[blockIdx.x * PAGE + i] = page[i * 37 % PAGE];
    }
}

inline void run_shapes(const Suite &suite) {
    suite.run("smallest_sixteen", [] {
        constexpr int BLOCKS = 260, COUNT = 32;
        Buffer<float> values(BLOCKS * 128 * COUNT, between(0, 1, 1)), out(BLOCKS * 128);
        smallest_sixteen<<<BLOCKS, 128>>>(values, out, COUNT);
    });
    suite.run("solve_tridiagonal", [] {
        constexpr int BLOCKS = 300, SIZE = 64, COUNT = BLOCKS * 128 * SIZE;
        Buffer<float> diagonals(COUNT, between(3, 4, 1)), sides(COUNT, between(-1, 1, 2));
        solve_tridiagonal<<<BLOCKS, 128>>>(diagonals, sides, SIZE);
    });
    suite.run("block_per_record", [] {
        constexpr int RECORDS = 36000;
        Buffer<float> records(RECORDS * 24, between(-1, 1, 1)), norms(RECORDS);
        block_per_record<<<RECORDS, 32>>>(records, norms);
    });
    suite.run("permute_pages", [] {
        constexpr int BLOCKS = 450, COUNT = BLOCKS * 11 * KILO;
        Buffer<float> in(COUNT, between(0, 1, 1)), out(COUNT);
        permute_pages<<<BLOCKS, 128>>>(in, out);
    });
}
