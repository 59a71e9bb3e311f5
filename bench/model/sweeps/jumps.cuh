// Calls and jumps, by how many targets the lanes of a warp have.
#pragma once

#include "names.cuh"

template <int N> __device__ __noinline__ unsigned stir(unsigned x) {
    return x * (2 * N + 3) + N;
}

__device__ unsigned (*stirrers[])(unsigned) = {stir<0>, stir<1>, stir<2>, stir<3>,
                                               stir<4>, stir<5>, stir<6>, stir<7>};

__global__ void call_directly(unsigned *to, unsigned targets, int rounds) {
    unsigned x = threadIdx.x % targets;
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        x = stir<8>(x);
    }
    to[thread_number()] = x;
}

__global__ void call_by_pointer(unsigned *to, unsigned targets, int rounds) {
    const auto stirrer = stirrers[threadIdx.x % targets];
    unsigned x = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        x = stirrer(x);
    }
    to[thread_number()] = x;
}

__global__ void jump_by_table(unsigned *to, unsigned targets, int rounds) {
    unsigned x = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        asm volatile("{ table: .branchtargets a, b, c, d, e, f, g, h;"
                     "brx.idx %1, table;"
                     "a: mad.lo.u32 %0, %0, 3, 1; bra done;"
                     "b: mad.lo.u32 %0, %0, 5, 2; bra done;"
                     "c: mad.lo.u32 %0, %0, 7, 3; bra done;"
                     "d: mad.lo.u32 %0, %0, 11, 4; bra done;"
                     "e: mad.lo.u32 %0, %0, 13, 5; bra done;"
                     "f: mad.lo.u32 %0, %0, 19, 6; bra done;"
                     "g: mad.lo.u32 %0, %0, 21, 7; bra done;"
                     "h: mad.lo.u32 %0, %0, 23, 8; done: }"
                     : "+r"(x)
                     : "r"((threadIdx.x + i) & (targets - 1)));
    }
    to[thread_number()] = x;
}

inline void sweep_jumps(const Suite &suite) {
    const auto run = [&](const char *family, auto kernel, unsigned targets) {
        for (int warps : {1, 4, 32}) {
            suite.run(name(family, targets, warps), [=] {
                const int rounds = (warps < 32 ? 256 : 64) / targets;
                kernel<<<SMS, warps * 32>>>(Buffer<unsigned>(SMS * KILO), targets, rounds);
            });
        }
    };
    run("call", call_directly, 1);
    for (unsigned targets : {1, 2, 8}) {
        run("call_pointer", call_by_pointer, targets);
        run("jump_table", jump_by_table, targets);
    }
}
