// Atomics in global memory, by their type and by how their addresses collide.
#pragma once

#include "traffic.cuh"

#include <cuda_fp16.h>

// Only the first `lanes` of each warp take part.
template <typename T, bool RETURNS, typename Place>
__global__ void update(T *values, T amount, Place place, unsigned lanes, int count) {
    T sum = amount;
    for (int i = 0; i < count && threadIdx.x % 32 < lanes; i++) {
        const T old = atomicAdd(&values[place(thread_number() + i * gridDim.x * 256)], amount);
        sum = RETURNS ? sum + old : sum;
    }
    if (RETURNS && lanes > 32) {
        *values = sum;
    }
}

template <typename T, bool RETURNS> struct Updates {
    const Suite &suite;
    std::string family;

    template <typename Place>
    void run(const std::string &label, Place place, int blocks, int count, int lanes = 32) const {
        suite.run(family + "_" + label, [=] {
            update<T, RETURNS>
                <<<blocks, 256>>>(Buffer<T>(place.mask + 1), T{}, place, lanes, count);
        });
    }

    void run_basic() const {
        run("one_word", Strided{0, 0}, 32, 1);
        run("one_lane", Strided{0, 0}, KILO, 1, 1);
        run("one_line", Strided{1, 31}, 512, 1);
        run("stream", Strided{1, MEGA - 1}, KILO, 8);
        run(name("random", 64 * KILO), Scattered{0, 64 * KILO - 1}, KILO, 4);
    }

    void run_all() const {
        run_basic();
        run("one_sector", Strided{1, 7}, 256, 1);
        run("lines", Strided{1, KILO - 1}, KILO, 4);
        for (unsigned bins : {16, 64, 128, 256, 4 * KILO, MEGA, 16 * MEGA}) {
            run(name("random", bins), Scattered{0, bins - 1}, bins <= 256 ? 256 : KILO, 2);
        }
    }
};

inline void sweep_atomics(const Suite &suite) {
    Updates<unsigned, false>{suite, "reduce_int"}.run_all();
    Updates<float, false>{suite, "reduce_float"}.run_all();
    Updates<double, false>{suite, "reduce_double"}.run_basic();
    Updates<unsigned long long, false>{suite, "reduce_long"}.run_basic();
    Updates<__half2, false>{suite, "reduce_halves"}.run_basic();
    Updates<unsigned, true>{suite, "atomic_int"}.run_basic();
    Updates<float, true>{suite, "atomic_float"}.run_basic();
}
