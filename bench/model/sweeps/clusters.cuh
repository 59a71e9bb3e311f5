// Fences, the barriers of clusters, and other blocks' shared memory.
#pragma once

#include "names.cuh"

#include <cooperative_groups.h>

enum Meeting {
    CLUSTER_BARRIER,
    RELAXED_CLUSTER_BARRIER,
    FENCE,
    SEQUENTIAL_FENCE,
};

// The first `stores` rounds begin with a store.
template <Meeting MEETING> __global__ void meet(unsigned *to, int stores, int rounds) {
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        if (i < stores) {
            to[thread_number()] = i;
        }
        if constexpr (MEETING == CLUSTER_BARRIER) {
            cooperative_groups::this_cluster().sync();
        } else if constexpr (MEETING == RELAXED_CLUSTER_BARRIER) {
            asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
        } else if constexpr (MEETING == FENCE) {
            asm volatile("fence.acq_rel.gpu;" ::: "memory");
        } else {
            __threadfence();
        }
    }
}

// Each load waits for the last. Lanes are `stride` words apart.
template <bool STORES> __global__ void reach_over(unsigned *to, unsigned stride, int rounds) {
    __shared__ unsigned words[KILO];
    const auto cluster = cooperative_groups::this_cluster();
    for (int i = threadIdx.x; i < KILO; i += blockDim.x) {
        words[i] = 0;
    }
    unsigned *far = cluster.map_shared_rank(words, cluster.block_rank() ^ 1), sum = 0;
    cluster.sync();
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        unsigned *word = &far[(threadIdx.x * stride + i * 32 + sum) % KILO];
        STORES ? *word = i : sum += *word;
    }
    cluster.sync();
    to[thread_number()] = sum;
}

// A cluster of one is an ordinary launch.
template <typename... Parameters, typename... Arguments>
void launch_clusters(void (*kernel)(Parameters...), unsigned size, int warps,
                     Arguments... arguments) {
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {size, 1, 1};
    const cudaLaunchConfig_t config = {96, warps * 32, 0, nullptr, &cluster, size > 1};
    const Buffer<unsigned> to(96 * KILO);
    require(cudaLaunchKernelEx(&config, kernel, to.items, arguments...));
}

inline void sweep_clusters(const Suite &suite) {
    const auto run = [&](const char *family, auto kernel, unsigned size, int stores) {
        for (int warps : {1, 16}) {
            suite.run(name(family, size, stores, warps),
                      [=] { launch_clusters(kernel, size, warps, stores, 32); });
        }
    };
    for (int stores : {0, 1, 32}) {
        run("fence", meet<FENCE>, 1, stores);
        run("fence_sequential", meet<SEQUENTIAL_FENCE>, 1, stores);
        run("cluster_sync", meet<CLUSTER_BARRIER>, 2, stores);
    }
    run("fence", meet<FENCE>, 2, 0);
    run("cluster_sync", meet<CLUSTER_BARRIER>, 8, 0);
    run("cluster_relaxed", meet<RELAXED_CLUSTER_BARRIER>, 2, 0);
    run("cluster_relaxed", meet<RELAXED_CLUSTER_BARRIER>, 8, 0);
    for (unsigned stride : {1, 9}) {
        for (int warps : {1, 16}) {
            suite.run(name("cluster_load", stride, warps),
                      [=] { launch_clusters(reach_over<false>, 2, warps, stride, 64); });
            suite.run(name("cluster_store", stride, warps),
                      [=] { launch_clusters(reach_over<true>, 2, warps, stride, 64); });
        }
    }
}
