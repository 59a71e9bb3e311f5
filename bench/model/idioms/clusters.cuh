// Clusters, distributed shared memory and bulk copies.
#pragma once

#include "../common.cuh"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// Each of four blocks holds a quarter of the bins.
__global__ void __cluster_dims__(4, 1, 1)
    cluster_histogram(unsigned *out, const unsigned short *samples, int count) {
    constexpr int BINS = 4096;
    __shared__ unsigned bins[BINS];
    auto cluster = cg::this_cluster();
    for (int i = threadIdx.x; i < BINS; i += blockDim.x) {
        bins[i] = 0;
    }
    cluster.sync();
    for (int i = thread_number(); i < count; i += thread_count()) {
        unsigned bin = samples[i] / 4;
        atomicAdd(cluster.map_shared_rank(bins, bin / BINS) + bin % BINS, 1);
    }
    cluster.sync();
    for (int i = threadIdx.x; i < BINS; i += blockDim.x) {
        out[blockIdx.x * BINS + i] = bins[i];
    }
}

// Heat on a ring of eight blocks, whose end threads read their neighbours' cells.
__global__ void __cluster_dims__(8, 1, 1) cluster_ring_heat(float *heat, int steps) {
    __shared__ float cells[2][256];
    auto cluster = cg::this_cluster();
    int t = threadIdx.x, rank = cluster.block_rank();
    const float *before = cluster.map_shared_rank(&cells[0][255], (rank + 7) % 8);
    const float *after = cluster.map_shared_rank(&cells[0][0], (rank + 1) % 8);
    float mine = heat[thread_number()];
    for (int step = 0; step < steps; step++) {
        int side = step % 2;
        cells[side][t] = mine;
        cluster.sync();
        float left = t > 0 ? cells[side][t - 1] : before[side * 256];
        float right = t < 255 ? cells[side][t + 1] : after[side * 256];
        mine += 0.2f * (left + right - 2 * mine);
    }
    cluster.sync();
    heat[thread_number()] = mine;
}

// Each block of a pair correlates its own samples with shifts of its partner's.
__global__ void __cluster_dims__(2, 1, 1)
    cluster_correlate(float *out, const float4 *in, int lags) {
    __shared__ float4 samples[512];
    auto cluster = cg::this_cluster();
    float4 mine = samples[threadIdx.x] = in[thread_number()];
    const float4 *partner = cluster.map_shared_rank(samples, cluster.block_rank() ^ 1);
    cluster.sync();
    float best = 0;
    for (int lag = 0; lag < lags; lag++) {
        float4 v = partner[(threadIdx.x + 8 * lag) % 512];
        best = fmaxf(best, mine.x * v.x + mine.y * v.y + mine.z * v.z + mine.w * v.w);
    }
    cluster.sync();
    out[thread_number()] = best;
}

// Split sums: five blocks push their parts into the first, which adds them up.
__global__ void __cluster_dims__(6, 1, 1) cluster_split_sums(float *out, const float *in) {
    __shared__ float parts[6][192];
    auto cluster = cg::this_cluster();
    int t = threadIdx.x, rank = cluster.block_rank();
    float sum = 0;
    for (int row = 0; row < 4; row++) {
        sum += in[(blockIdx.x * 4 + row) * 192 + t];
    }
    cluster.sync();
    *cluster.map_shared_rank(&parts[rank][t], 0) = sum;
    cluster.sync();
    if (rank == 0) {
        for (int other = 1; other < 6; other++) {
            sum += parts[other][t];
        }
        out[blockIdx.x / 6 * 192 + t] = sum;
    }
}

// A finished tile goes back to global memory in one bulk copy.
__global__ void bulk_scale(float4 *items, float gain, int tiles) {
    __shared__ __align__(128) float4 tile[512];
    unsigned from = __cvta_generic_to_shared(tile);
    for (int n = 0; n < tiles; n++) {
        float4 *home = items + (n * gridDim.x + blockIdx.x) * 512;
        for (int i = threadIdx.x; i < 512; i += blockDim.x) {
            float4 v = home[i];
            tile[i] = {v.x * gain, v.y * gain, v.z * gain, v.w * gain};
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads();
        if (threadIdx.x == 0) {
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 8192;\n"
                         "cp.async.bulk.commit_group;\n"
                         "cp.async.bulk.wait_group.read 0;" ::"l"(__cvta_generic_to_global(home)),
                         "r"(from)
                         : "memory");
        }
        __syncthreads();
    }
}

inline void run_clusters(const Suite &suite) {
    suite.run("cluster_histogram", [] {
        constexpr int BLOCKS = 240, COUNT = 1'500'000;
        Buffer<unsigned short> samples(COUNT, bits(1));
        Buffer<unsigned> out(BLOCKS * 4096);
        cluster_histogram<<<BLOCKS, 512>>>(out, samples, COUNT);
    });
    suite.run("cluster_ring_heat", [] {
        constexpr int BLOCKS = 224;
        Buffer<float> heat(BLOCKS * 256, between(0, 1, 1));
        cluster_ring_heat<<<BLOCKS, 256>>>(heat, 30);
    });
    suite.run("cluster_correlate", [] {
        constexpr int BLOCKS = SMS * 3;
        Buffer<float> in(BLOCKS * 512 * 4, between(-1, 1, 1)), out(BLOCKS * 512);
        cluster_correlate<<<BLOCKS, 512>>>(out, view_as<float4>(in), 60);
    });
    suite.run("cluster_split_sums", [] {
        constexpr int CLUSTERS = 1100;
        Buffer<float> in(CLUSTERS * 24 * 192, between(0, 1, 1)), out(CLUSTERS * 192);
        cluster_split_sums<<<CLUSTERS * 6, 192>>>(out, in);
    });
    suite.run("bulk_scale", [] {
        constexpr int BLOCKS = SMS * 3, TILES = 7;
        Buffer<float> items(BLOCKS * TILES * 2048, between(0, 1, 1));
        bulk_scale<<<BLOCKS, 256>>>(view_as<float4>(items), 1.5f, TILES);
    });
}
