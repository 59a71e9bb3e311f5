// Loads and stores, by their width, pattern and footprint.
#pragma once

#include "names.cuh"

enum Direction {
    READ,
    WRITE,
    COPY,
    MODIFY,
};

const char *const direction_names[] = {"read", "write", "copy", "modify"};

// Where access number `n` goes, in items.
struct Strided {
    unsigned stride, mask;
    __device__ unsigned operator()(unsigned n) const {
        return n * stride & mask;
    }
};

// So many lanes side by side as `run_mask` allows, and each such run anywhere.
struct Scattered {
    unsigned run_mask, mask;
    __device__ unsigned operator()(unsigned n) const {
        return (scramble(n & ~run_mask) & ~run_mask | n & run_mask) & mask;
    }
};

// With a step of the whole length, each thread goes through a run of its own.
struct Runs {
    unsigned run, mask;
    __device__ unsigned operator()(unsigned n) const {
        return (n & mask) * run + (n >> __popc(mask));
    }
};

// The accesses of a thread are `step` apart.
template <Direction DIRECTION, bool BYPASSES_L1, typename T, typename Place>
__global__ void access(T *to, const T *from, Place place, int count, unsigned step) {
    unsigned sum = 0;
#pragma unroll 4
    for (int i = 0; i < count; i++) {
        const unsigned index = place(thread_number() + i * step);
        if constexpr (DIRECTION == READ) {
            sum += fold(BYPASSES_L1 ? __ldcg(&from[index]) : from[index]);
        } else if constexpr (DIRECTION == MODIFY) {
            to[index] += 1;
        } else {
            to[index] = DIRECTION == COPY ? from[index] : T{};
        }
    }
    if (sum == 1) {
        *to = T{};
    }
}

template <Direction DIRECTION, typename T> __global__ void access_once(T *to, const T *from) {
    const T item = DIRECTION == WRITE ? T{} : from[thread_number()];
    if (DIRECTION != READ || fold(item) == 1) {
        to[thread_number()] = item;
    }
}

struct Crowd {
    int blocks, threads, count;
    unsigned step = blocks * threads;
};

template <Direction DIRECTION, typename T, bool BYPASSES_L1 = false, typename Place>
void run_accesses(const Suite &suite, const std::string &label, Crowd crowd, Place place) {
    suite.run(direction_names[DIRECTION] + ("_" + label), [=] {
        const size_t items = place.mask + (size_t)1;
        const Buffer<T> to(DIRECTION == READ ? 1 : items);
        const Buffer<T> from(DIRECTION == READ || DIRECTION == COPY ? items : 1);
        access<DIRECTION, BYPASSES_L1, T>
            <<<crowd.blocks, crowd.threads>>>(to, from, place, crowd.count, crowd.step);
    });
}

template <Direction DIRECTION, typename T> void run_stream(const Suite &suite, int mib) {
    suite.run(name(direction_names[DIRECTION], sizeof(T), mib), [=] {
        const size_t items = mib * MEGA / sizeof(T);
        access_once<DIRECTION, T><<<items / 256, 256>>>(Buffer<T>(items), Buffer<T>(items));
    });
}

template <Direction DIRECTION> void sweep_stream(const Suite &suite) {
    for (int mib : {1, 4, 8, 16, 24, 32, 48, 64, 128}) {
        if (DIRECTION != COPY || mib <= 64) {
            run_stream<DIRECTION, uint4>(suite, mib);
        }
    }
    run_stream<DIRECTION, unsigned>(suite, 16);
    run_stream<DIRECTION, uint2>(suite, 32);
    for (int threads : {128, 512}) {
        run_accesses<DIRECTION, unsigned>(suite, name("few", threads), {SMS, threads, 64},
                                          Strided{1, 8 * MEGA - 1});
    }
    run_accesses<DIRECTION, uint4>(suite, "loop", {8 * SMS, 256, 8}, Strided{1, 4 * MEGA - 1});
    for (int blocks : {1, 16}) {
        run_accesses<DIRECTION, uint4>(suite, name("alone", blocks), {blocks, 1024, 32},
                                       Strided{1, MEGA - 1});
    }
}

inline void sweep_streams(const Suite &suite) {
    sweep_stream<READ>(suite);
    sweep_stream<WRITE>(suite);
    sweep_stream<COPY>(suite);
    for (int count : {8, 32}) {
        run_accesses<MODIFY, unsigned>(suite, name("loop", count), {KILO, 256, count},
                                       Strided{1, 8 * MEGA - 1});
    }
}

inline void sweep_strides(const Suite &suite) {
    for (unsigned stride : {2, 4, 8, 16, 32, 64, 256}) {
        const Crowd crowd = {KILO, 256, stride < 32 ? 32 / (int)stride : 1};
        const Strided place = {stride, std::max(stride, 32u) * 256 * KILO - 1};
        run_accesses<READ, unsigned>(suite, name("stride", stride), crowd, place);
        run_accesses<WRITE, unsigned>(suite, name("stride", stride), crowd, place);
    }

    for (unsigned run : {2, 4, 8, 32}) {
        const Crowd crowd = {8 * KILO / (int)run, 256, (int)run, 2 * MEGA};
        const Runs place = {run, 2 * MEGA - 1};
        run_accesses<READ, unsigned>(suite, name("runs", run), crowd, place);
        run_accesses<WRITE, unsigned>(suite, name("runs", run), crowd, place);
    }
}

inline void sweep_random_places(const Suite &suite) {
    for (unsigned kib : {64, KILO, 8 * KILO, 32 * KILO, 256 * KILO}) {
        const Crowd crowd = {KILO, 256, kib <= 8 * KILO ? 8 : 2};
        const Scattered place = {0, kib * 256 - 1};
        run_accesses<READ, unsigned>(suite, name("random", kib), crowd, place);
        run_accesses<WRITE, unsigned>(suite, name("random", kib), crowd, place);
    }
    for (unsigned lanes : {2, 4, 8, 32}) {
        const Scattered place = {lanes - 1, 16 * MEGA - 1};
        run_accesses<READ, uint4>(suite, name("random_runs", lanes), {KILO, 256, 6}, place);
        run_accesses<WRITE, uint4>(suite, name("random_runs", lanes), {KILO, 256, 6}, place);
    }
    for (int blocks : {1, 16}) {
        const Scattered place = {0, 16 * KILO - 1};
        run_accesses<READ, unsigned, true>(suite, name("random_alone", blocks), {blocks, KILO, 32},
                                           place);
        run_accesses<WRITE, unsigned>(suite, name("random_alone", blocks), {blocks, KILO, 32},
                                      place);
    }
}

// Random reads beside random writes, of parts of sectors and of whole ones.
inline void sweep_moves(const Suite &suite) {
    for (unsigned mib : {4, 16, 64}) {
        for (unsigned lanes : {1, 2}) {
            const Scattered place = {lanes - 1, mib * MEGA / 16 - 1};
            const Crowd crowd = {KILO, 256, (int)lanes};
            run_accesses<COPY, uint4>(suite, name("moves", mib, lanes), crowd, place);
            run_accesses<WRITE, uint4>(suite, name("moves", mib, lanes), crowd, place);
        }
        run_accesses<MODIFY, unsigned>(suite, name("moves", mib), {KILO, 256, 1},
                                       Scattered{0, mib * MEGA / 4 - 1});
    }
}

// All SMs go at a few kilobytes, which only some of L2's slices hold.
inline void sweep_hot_spots(const Suite &suite) {
    for (unsigned kib : {1, 2, 8, 16, 32, 128, 256}) {
        const int count = kib <= 2 ? 2 : 8;
        const Crowd crowd = {8 * SMS, 256, count, 1237 * 256}, few = {4 * SMS, 256, count / 2};
        const Strided lines = {1, kib * 64 - 1};
        const Scattered words = {0, kib * 256 - 1};
        run_accesses<READ, uint4, true>(suite, name("hot_lines", kib), crowd, lines);
        run_accesses<WRITE, uint4>(suite, name("hot_lines", kib), crowd, lines);
        run_accesses<READ, unsigned, true>(suite, name("hot_words", kib), few, words);
        run_accesses<WRITE, unsigned>(suite, name("hot_words", kib), few, words);
    }
}

// Each warp goes along a row of its own, and waits for every line.
__global__ void walk_rows(unsigned *to, const unsigned *from, unsigned pitch, int lines) {
    const unsigned *row = from + thread_number() / 32 * pitch + threadIdx.x % 32;
    unsigned sum = 0;
#pragma unroll 1
    for (int i = 0; i < lines; i++) {
        sum += row[i * 32 + sum];
    }
    to[thread_number()] = sum;
}

inline void sweep_rows(const Suite &suite) {
    for (int warps : {8, 24, 48, 64}) {
        for (unsigned lines : {24, 25, 32}) {
            suite.run(name("rows", warps, lines), [=] {
                const size_t threads = SMS * warps * 32;
                walk_rows<<<threads / 128, 128>>>(
                    Buffer<unsigned>(threads), Buffer<unsigned>(threads * lines), lines * 32, 24);
            });
        }
    }
}

inline void sweep_reuse(const Suite &suite) {
    // An odd multiple of a block, so that the data passes from SM to SM.
    const unsigned step = 1237 * 256;
    for (unsigned kib : {4, 64, KILO, 4 * KILO, 16 * KILO, 32 * KILO}) {
        const Strided place = {1, kib * 64 - 1};
        const int count = kib <= 4 ? 8 : 32;
        run_accesses<READ, uint4, true>(suite, name("l2", kib), {8 * SMS, 256, count, step}, place);
        run_accesses<WRITE, uint4>(suite, name("l2", kib), {8 * SMS, 256, count / 2, step}, place);
    }
    const Crowd full = {8 * SMS, 256, 64, step};
    for (int blocks : {33, 66}) {
        run_accesses<WRITE, uint4>(suite, name("l2_few", blocks), {blocks, KILO, 32},
                                   Strided{1, MEGA / 4 - 1});
    }
    run_accesses<READ, unsigned, true>(suite, "l2_words", full, Strided{1, MEGA - 1});
    run_accesses<READ, uint2, true>(suite, "l2_pairs", full, Strided{1, MEGA / 2 - 1});
    run_accesses<READ, unsigned, true>(suite, "l2_one_word", {8 * SMS, 256, 4}, Strided{0, 0});
    run_accesses<WRITE, unsigned>(suite, "l2_one_word", {8 * SMS, 256, 2}, Strided{0, 0});
    run_accesses<WRITE, unsigned>(suite, "l2_words", full, Strided{1, MEGA - 1});
    run_accesses<WRITE, char>(suite, "l2_bytes", full, Strided{1, MEGA - 1});
    for (unsigned stride : {2, 8, 16, 32}) {
        const Crowd crowd = {8 * SMS, 256, stride == 2 ? 32 : 8, step};
        run_accesses<READ, unsigned, true>(suite, name("l2_stride", stride), crowd,
                                           Strided{stride, MEGA - 1});
        run_accesses<WRITE, unsigned>(suite, name("l2_stride", stride), crowd,
                                      Strided{stride, MEGA - 1});
    }
    for (int blocks : {1, 2, 16, 66}) {
        run_accesses<READ, uint4, true>(suite, name("l2_few", blocks), {blocks, KILO, 128, step},
                                        Strided{1, 16 * KILO - 1});
    }
    for (unsigned kib : {16, 128, 256, 512}) {
        run_accesses<READ, uint4>(suite, name("l1", kib), {SMS, KILO, 96, KILO},
                                  Strided{1, kib * 64 - 1});
    }
    for (unsigned stride : {1, 2, 8, 9, 32, 33}) {
        run_accesses<READ, unsigned>(suite, name("l1_stride", stride),
                                     {SMS, KILO, stride < 32 ? 128 : 32, 37},
                                     Strided{stride, 8 * KILO - 1});
    }
}

// Lanes index the array alike, or each in its own way.
template <int WORDS> __global__ void use_local(unsigned *to, unsigned spread, int rounds) {
    unsigned words[WORDS];
    for (int i = 0; i < WORDS; i++) {
        words[i] = i;
    }
    unsigned index = threadIdx.x * spread;
    for (int i = 0; i < rounds; i++) {
        words[(index + i * 5) % WORDS] += words[(index + i * 3) % WORDS];
    }
    to[thread_number()] = words[rounds % WORDS];
}

template <int WORDS> void sweep_local_words(const Suite &suite) {
    for (unsigned spread : {0, 1}) {
        suite.run(name("local", WORDS, spread), [=] {
            use_local<WORDS><<<SMS, KILO>>>(Buffer<unsigned>(SMS * KILO), spread, spread ? 16 : 96);
        });
    }
}

inline void sweep_local_memory(const Suite &suite) {
    sweep_local_words<8>(suite);
    sweep_local_words<32>(suite);
    sweep_local_words<128>(suite);
}
