// Atomics in shared and in global memory.
#pragma once

#include "../common.cuh"

__global__ void exposure_histogram(const uchar4 *pixels, unsigned *totals, int count) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_number(); i < count; i += thread_count()) {
        uchar4 p = pixels[i];
        atomicAdd(&bins[p.x], 1);
        atomicAdd(&bins[p.y], 1);
        atomicAdd(&bins[p.z], 1);
        atomicAdd(&bins[p.w], 1);
    }
    __syncthreads();
    atomicAdd(&totals[threadIdx.x], bins[threadIdx.x]);
}

__global__ void revenue_by_group(const unsigned *groups, const double *prices, double *sums) {
    double price = prices[thread_number()];
    if (price > 20) {
        atomicAdd(&sums[groups[thread_number()]], price * 0.93);
    }
}

__global__ void relax_edges(const uint2 *edges, const unsigned *before, unsigned *after) {
    uint2 edge = edges[thread_number()];
    atomicMin(&after[edge.y], before[edge.x] / 2 + 1);
}

__global__ void gradient_rows(const float *gradients, const unsigned *tokens, float *table) {
    atomicAdd(&table[tokens[blockIdx.x] * blockDim.x + threadIdx.x], gradients[thread_number()]);
}

inline void run_atomics(const Suite &suite) {
    suite.run("exposure_histogram", [] {
        constexpr int COUNT = 4000000;
        Buffer<uint8_t> pixels(
            COUNT * 4, [](size_t i) { return 255 * random_unit(i, 1) * random_unit(i / 512, 2); });
        Buffer<unsigned> totals(256);
        exposure_histogram<<<SMS * 5, 256>>>(view_as<uchar4>(pixels), totals, COUNT);
    });
    suite.run("revenue_by_group", [] {
        constexpr int BLOCKS = 3000, GROUPS = 5000;
        Buffer<unsigned> groups(BLOCKS * 256, [](size_t i) { return random_bits(i, 1) % GROUPS; });
        Buffer<double> prices(BLOCKS * 256, between(0, 100, 2)), sums(GROUPS);
        revenue_by_group<<<BLOCKS, 256>>>(groups, prices, sums);
    });
    suite.run("relax_edges", [] {
        constexpr int BLOCKS = 2400, EDGES = BLOCKS * 512, NODES = EDGES / 3;
        Buffer<uint2> edges(EDGES,
                            [](size_t i) { return make_uint2(i / 3, random_bits(i, 1) % NODES); });
        Buffer<unsigned> before(NODES, bits(2)), after(NODES, bits(2));
        relax_edges<<<BLOCKS, 512>>>(edges, before, after);
    });
    suite.run("gradient_rows", [] {
        constexpr int TOKENS = 12000, WORDS = 8000, WIDTH = 384;
        Buffer<float> gradients(TOKENS * WIDTH, between(-1, 1, 1)), table(WORDS * WIDTH);
        Buffer<unsigned> tokens(TOKENS,
                                [](size_t i) { return WORDS * powf(random_unit(i, 2), 2); });
        gradient_rows<<<TOKENS, WIDTH>>>(gradients, tokens, table);
    });
}
