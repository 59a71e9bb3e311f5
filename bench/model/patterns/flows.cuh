// Seeded control flow, in which the lanes of a warp part and meet.
#pragma once

#include "../support.cuh"

#include <utility>

enum Exit {
    GOES_ON,
    CONTINUES,
    BREAKS,
    RETURNS,
};

// A lane's number, and where it leaves traces that keep branches from becoming selections.
struct Walker {
    uint32_t state;
    volatile uint32_t *trace;

    __device__ uint32_t below(uint32_t limit) {
        state = state * 1664525 + 1013904223;
        return (state >> 16) % limit;
    }
};

__host__ __device__ constexpr uint32_t part(uint32_t seed, uint32_t index) {
    const uint32_t x = (seed ^ seed >> 15) * 0x2c1b3c6d + index * 0x9e3779b9;
    return (x ^ x >> 13) * 0x297a2d39 >> 3;
}

__device__ __noinline__ uint32_t count_down(uint32_t state) {
    while (state % 4) {
        state = scramble(state);
    }
    return state / 4;
}

__device__ __noinline__ uint32_t descend(uint32_t state, int depth) {
    if (depth == 0 || scramble(state) % 3 == 0) {
        return state;
    }
    return descend(state * 3 + 1, depth - 1) ^ descend(state * 5 + 2, depth - 1) * 7;
}

template <uint32_t SEED> __device__ __forceinline__ void work(Walker &walker) {
    constexpr uint32_t KIND = SEED % 24;
    uint32_t &state = walker.state;
    if constexpr (KIND == 0) {
        state += count_down(state);
    } else if constexpr (KIND == 1) {
        state += descend(state, 3);
    } else if constexpr (KIND == 2) { // some lanes need the slow path of each of these
        state += __float_as_uint(sqrtf(__uint_as_float(state >> (state % 8 ? 2 : 9))));
    } else if constexpr (KIND == 3) {
        state += __float_as_uint(3 / __uint_as_float(state >> (state % 8 ? 2 : 9)));
    } else if constexpr (KIND == 4) {
        state += ((uint64_t)state << state % 4) / (state % 1000 + 1);
    } else if constexpr (KIND == 5) {
        state += __float_as_uint(sinf(state >> 15));
    } else if constexpr (KIND < 12) {
        state = scramble(state + SEED);
    } else {
        *walker.trace = state += SEED;
        state ^= walker.trace[SEED % 4 * 64];
    }
}

template <uint32_t SEED, int DEPTH> __device__ __forceinline__ Exit block(Walker &walker);

template <uint32_t SEED, int DEPTH> __device__ __forceinline__ Exit loop(Walker &walker) {
    const int rounds = SEED % 2 ? 3 : walker.below(5);
#pragma unroll(SEED % 5 ? 1 : 4)
    for (int round = 0; round < rounds; round++) {
        const Exit exit = block<part(SEED, 1), DEPTH>(walker);
        if (exit == BREAKS || exit == RETURNS) {
            return exit == BREAKS ? GOES_ON : RETURNS;
        }
    }
    return GOES_ON;
}

template <uint32_t SEED, int DEPTH> __device__ __forceinline__ Exit choose(Walker &walker) {
    switch (walker.below(5)) {
    case 0:
        return block<part(SEED, 1), DEPTH>(walker);
    case 1:
        return block<part(SEED, 2), 0>(walker);
    case 2:
        work<part(SEED, 3)>(walker);
        [[fallthrough]];
    case 3:
        return block<part(SEED, 4), 0>(walker);
    default:
        return GOES_ON;
    }
}

template <uint32_t SEED, int DEPTH> __device__ __forceinline__ Exit statement(Walker &walker) {
    constexpr uint32_t KIND = DEPTH ? SEED % 10 : 8 + SEED % 4, NEXT = part(SEED, 0);
    if constexpr (KIND < 2) {
        return walker.below(2 + NEXT % 4) ? block<NEXT, DEPTH - 1>(walker) : GOES_ON;
    } else if constexpr (KIND < 4) {
        return walker.below(2 + NEXT % 3) ? block<NEXT, DEPTH - 1>(walker)
                                          : block<part(SEED, 1), DEPTH - 1>(walker);
    } else if constexpr (KIND < 7) {
        return loop<NEXT, DEPTH - 1>(walker);
    } else if constexpr (KIND == 7) {
        return choose<NEXT, DEPTH - 1>(walker);
    } else if constexpr (KIND == 8) {
        if (walker.below(5) == 0) {
            work<part(SEED, 1)>(walker);
            return Exit(CONTINUES + NEXT % 5 / 2);
        }
    } else {
        work<NEXT>(walker);
    }
    return GOES_ON;
}

template <uint32_t SEED, int DEPTH> __device__ __forceinline__ Exit block(Walker &walker) {
    const Exit exit = statement<part(SEED, 1), DEPTH>(walker);
    return exit == GOES_ON ? statement<part(SEED, 2), DEPTH / 2>(walker) : exit;
}

// What follows the flow may need the lanes together.
template <uint32_t SEED> __global__ void flow(uint32_t *traces) {
    Walker walker = {scramble(threadIdx.x + SEED * 64), traces + threadIdx.x};
    const Exit exit = block<part(SEED + 1, 7), 1 + SEED % 3>(walker);
    if constexpr (SEED % 8 == 0) {
        __syncthreads();
    } else if constexpr (SEED % 8 == 1) {
        walker.state += __shfl_xor_sync(UINT32_MAX, walker.state, 1);
    } else if constexpr (SEED % 8 == 2) {
        __syncwarp();
    } else if (exit == RETURNS) {
        return;
    }
    work<part(SEED, 9)>(walker);
    *walker.trace = walker.state;
}

template <uint32_t... SEEDS>
void run_flows(const Suite &suite, std::integer_sequence<uint32_t, SEEDS...>) {
    (suite.run("flow." + std::to_string(SEEDS),
               [] { flow<SEEDS><<<1, 64>>>(Buffer<uint32_t>(4 * 64)); }),
     ...);
}
