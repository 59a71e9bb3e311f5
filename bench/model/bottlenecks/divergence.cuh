// Lanes that part ways: branches, loops, a switch and calls.
#pragma once

#include "../common.cuh"

__global__ void scatter_photons(float *out, int bounces) {
    unsigned state = scramble(thread_number());
    float energy = 1, depth = 0;
    for (int bounce = 0; bounce < bounces; bounce++) {
        state = state * 1664525 + 1013904223;
        float u = (state >> 8) * 0x1p-24f;
        if (u < 0.1f) {
            energy *= expf(-u * depth * depth);
        } else if (u < 0.45f) {
            depth -= 0.1f * logf(u);
        } else if (depth > u) {
            depth = sqrtf(depth * depth - u * u);
        } else {
            energy += 0.01f * tanhf(depth - u);
        }
    }
    out[thread_number()] = energy + depth;
}

__global__ void hailstone_lengths(int *out, unsigned first, int limit) {
    unsigned n = first + thread_number();
    int steps = 0;
    while (n > 1 && steps < limit) {
        n = n % 2 ? 3 * n + 1 : n / 2;
        steps++;
    }
    out[thread_number()] = steps;
}

__global__ void run_bytecode(unsigned *out, const unsigned char *__restrict__ code, int length) {
    unsigned a = thread_number(), b = 7;
    for (int at = 0; at < length; at++) {
        switch (code[at * thread_count() + thread_number()]) {
        case 0:
            a += b;
            break;
        case 1:
            a *= b | 1;
            break;
        case 2:
            b ^= a >> 3;
            break;
        case 3:
            a = __brev(a) + at;
            break;
        case 4:
            b += __popc(a);
            break;
        case 5:
            a = a / 10 + b % 7;
            break;
        case 6:
            b = min(a, b) + 19;
            break;
        case 7:
            a = scramble(a);
            break;
        default:
            b = a - b;
        }
    }
    out[thread_number()] = a ^ b;
}

__device__ __noinline__ float ease_smooth(float t) {
    return t * t * (3 - 2 * t);
}

__device__ __noinline__ float ease_circle(float t) {
    return sqrtf(fabsf(1 - t * t) + 0.001f);
}

__device__ __noinline__ float ease_wave(float t) {
    return 0.5f - 0.5f * __cosf(3.14159f * t);
}

__device__ __noinline__ float ease_bounce(float t) {
    return 3.9f * t * fabsf(1 - t);
}

__device__ float (*easings[4])(float) = {ease_smooth, ease_circle, ease_wave, ease_bounce};

__global__ void call_easings(float *values, int rounds) {
    float t = values[thread_number()];
    unsigned choices = scramble(thread_number());
    for (int round = 0; round < rounds; round++) {
        t = 0.05f + 0.9f * easings[choices >> 30](t);
        choices = choices * 69069 + 1;
    }
    values[thread_number()] = t;
}

inline void run_divergence(const Suite &suite) {
    suite.run("scatter_photons", [] {
        constexpr int BLOCKS = 690;
        Buffer<float> out(BLOCKS * 160);
        scatter_photons<<<BLOCKS, 160>>>(out, 27);
    });
    suite.run("hailstone_lengths", [] {
        constexpr int BLOCKS = 1230;
        Buffer<int> out(BLOCKS * 128);
        hailstone_lengths<<<BLOCKS, 128>>>(out, 10'001, 300);
    });
    suite.run("run_bytecode", [] {
        constexpr int BLOCKS = 370, LENGTH = 33;
        Buffer<unsigned char> code(BLOCKS * 224 * LENGTH,
                                   [](size_t i) { return random_bits(i, 1) % 9; });
        Buffer<unsigned> out(BLOCKS * 224);
        run_bytecode<<<BLOCKS, 224>>>(out, code, LENGTH);
    });
    suite.run("call_easings", [] {
        constexpr int BLOCKS = 450;
        Buffer<float> values(BLOCKS * 192, between(0, 1, 1));
        call_easings<<<BLOCKS, 192>>>(values, 41);
    });
}
