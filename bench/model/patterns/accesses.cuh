// One memory instruction of one warp.
#pragma once

#include "shapes.cuh"

#include <cuda_fp16.h>

struct Pattern {
    uint32_t lanes;
    uint32_t marked; // lanes that do something else, where an operation has such a thing
    Shape global, shared;
};

// What one lane works on.
template <typename T> struct Lane {
    T *global, *shared;
    unsigned item;
    bool is_marked;
};

// An operation returns zero, by way of what it has read.
template <typename T, typename Operation>
__global__ void apply(T *memory, const __grid_constant__ Pattern pattern, Operation operation) {
    __shared__ __align__(KILO) char bytes[(MOST_ITEMS + 64) * sizeof(T)];
    const unsigned lane = threadIdx.x, item = pattern.global.items[lane];
    if (pattern.lanes >> lane & 1) {
        if (operation(Lane<T>{memory + item, (T *)bytes + pattern.shared.items[lane], item,
                              bool(pattern.marked >> lane & 1)}) == 0x12345) {
            *memory = T{};
        }
    }
}

struct Load {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        return fold(*lane.global) * 0x12345;
    }
};

struct LoadPastL1 {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        return fold(__ldcg(lane.global));
    }
};

struct LoadReadOnly {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        return fold(__ldg(lane.global));
    }
};

struct Store {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        *lane.global = T{};
        return 0;
    }
};

struct StoreGeneric {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        T *place = lane.is_marked ? lane.shared : lane.global;
        asm volatile("" : "+l"(place));
        *place = T{};
        return 0;
    }
};

// Copies one item of a local array to another, and reads the first.
struct UseLocal {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        T items[16] = {};
        items[lane.item % 16] = *lane.global;
        return fold(items[lane.item / 4 % 16]) * 0x12345;
    }
};

struct Reduce {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        atomicAdd(lane.global, T{});
        return 0;
    }
};

struct Add {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        return fold(atomicAdd(lane.global, T{}));
    }
};

struct Swap {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        return fold(atomicCAS(lane.global, T{}, T{}));
    }
};

// Marked lanes fill their item with zeros, if `FILLS`.
template <bool BYPASSES_L1, bool FILLS = false> struct Copy {
    template <typename T> __device__ unsigned operator()(Lane<T> lane) const {
        const unsigned to = __cvta_generic_to_shared(lane.shared);
        const unsigned size = FILLS && lane.is_marked ? 0 : sizeof(T);
        if constexpr (BYPASSES_L1) {
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to),
                         "l"(lane.global), "r"(size));
        } else {
            asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to),
                         "l"(lane.global), "n"(sizeof(T)), "r"(size));
        }
        asm volatile("cp.async.wait_all;");
        return 0;
    }
};

struct Family {
    const Suite &suite;
    unsigned seeds;
    unsigned colliding; // of every eight patterns

    template <typename T, typename Operation> void run(const std::string &label) const {
        const Buffer<T> memory(MOST_ITEMS + 64);
        for (unsigned seed = 0; seed < seeds; seed++) {
            Dice dice = {scramble(seed * 32 + sizeof(T))};
            const Pattern pattern = {
                some_lanes(dice), ~some_lanes(dice) | dice.one_of({0, 0xf0f0f0f0, 0xffff0000}),
                dice.below(8) < colliding ? colliding_shape(dice) : tile_shape(dice),
                tile_shape(dice)};
            suite.run(label + "." + std::to_string(sizeof(T)) + "." + std::to_string(seed),
                      [&] { apply<T><<<1, 32>>>(memory, pattern, Operation()); });
        }
    }

    template <typename Operation> void run_words(const std::string &label) const {
        run<unsigned, Operation>(label);
        run<uint2, Operation>(label);
        run<uint4, Operation>(label);
    }

    template <typename Operation> void run_sizes(const std::string &label) const {
        run<uint8_t, Operation>(label);
        run<uint16_t, Operation>(label);
        run_words<Operation>(label);
    }
};

inline void run_accesses(const Suite &suite, unsigned seeds) {
    const Family plain = {suite, seeds / 4, 4};
    plain.run_sizes<Load>("load");
    plain.run_words<LoadPastL1>("load_past_l1");
    plain.run_words<LoadReadOnly>("load_read_only");
    plain.run_sizes<Store>("store");
    plain.run_words<StoreGeneric>("store_generic");
    plain.run_sizes<UseLocal>("local");

    const Family atomic = {suite, seeds / 2, 7};
    atomic.run<unsigned, Reduce>("reduce_int");
    atomic.run<unsigned long long, Reduce>("reduce_int");
    atomic.run<float, Reduce>("reduce_float");
    atomic.run<double, Reduce>("reduce_float");
    atomic.run<float4, Reduce>("reduce_float");
    atomic.run<unsigned, Add>("add");
    atomic.run<unsigned, Swap>("swap");
    atomic.run<unsigned long long, Swap>("swap");

    const Family copies = {suite, seeds, 1};
    copies.run_words<Copy<false>>("copy");
    copies.run<uint4, Copy<true>>("copy_past_l1");
    const Family filling = {suite, seeds / 4, 1};
    filling.run<unsigned, Copy<false, true>>("copy_or_fill");
    filling.run<uint4, Copy<true, true>>("copy_or_fill");
}
