// Calls, jump tables, generic pointers and very many registers.
#pragma once

#include "../common.cuh"

#include <new>

struct Solid {
    float size;
    __device__ virtual float distance(float x, float y) const = 0;
};

struct Disc : Solid {
    __device__ float distance(float x, float y) const override {
        return sqrtf(x * x + y * y) - size;
    }
};

struct Square : Solid {
    __device__ float distance(float x, float y) const override {
        return fmaxf(fabsf(x), fabsf(y)) - size;
    }
};

struct Ripple : Solid {
    __device__ float distance(float x, float y) const override {
        return y + size * __sinf(x);
    }
};

// A block builds the scene in shared memory, and all lanes call the same object.
__global__ void virtual_scene(float *out, const unsigned *kinds, int count) {
    __shared__ uint4 storage[64];
    __shared__ Solid *scene[64];
    int t = threadIdx.x;
    if (t < count) {
        switch (kinds[t] % 3) {
        case 0:
            scene[t] = new (&storage[t]) Disc;
            break;
        case 1:
            scene[t] = new (&storage[t]) Square;
            break;
        default:
            scene[t] = new (&storage[t]) Ripple;
        }
        scene[t]->size = 0.1f * t;
    }
    __syncthreads();
    float nearest = INFINITY;
    for (int i = 0; i < count; i++) {
        nearest = fminf(nearest, scene[i]->distance(0.1f * t - i, 0.01f * blockIdx.x + 1));
    }
    out[thread_number()] = nearest;
}

// A dense switch, on which each group of eight lanes goes its own way.
__global__ void mix_by_table(unsigned *values, int steps) {
    unsigned x = values[thread_number()], choice = scramble(thread_number() / 8);
    for (int step = 0; step < steps; step++) {
        choice = choice * 1664525 + 1013904223;
        switch (__umulhi(choice, 10)) {
        case 0:
            x = x * 33 + step;
            break;
        case 1:
            x ^= x >> 13;
            break;
        case 2:
            x += __clz(x);
            break;
        case 3:
            x = scramble(x);
            break;
        case 4:
            x = __vaddus4(x, choice);
            break;
        case 5:
            x = x / 7 + choice;
            break;
        case 6:
            x = __sad(x, choice, step);
            break;
        case 7:
            x = __float_as_uint(float(x));
            break;
        case 8:
            x = __vabsdiffu2(x, choice);
            break;
        default:
            x = ~x + (x << 9);
        }
    }
    values[thread_number()] = x;
}

__device__ __noinline__ float bisect_area(float low, float high, int depth) {
    float middle = (low + high) / 2;
    if (depth == 0) {
        return (high - low) * __expf(-middle * middle);
    }
    return bisect_area(low, middle, depth - 1) + bisect_area(middle, high, depth - 1);
}

__global__ void recursive_areas(float *ends, int depth) {
    ends[thread_number()] = bisect_area(0, ends[thread_number()], depth);
}

__device__ __noinline__ float weighted_sum(const float *items, int stride, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) {
        sum = 0.9f * sum + items[i * stride];
    }
    return sum;
}

// One function reads shared, global and local memory in turn.
__global__ void generic_sums(float *out, const float *in, int count, int rounds) {
    __shared__ float staged[16][160];
    float own[16], total = 0;
    const float *column = in + thread_number();
    for (int i = 0; i < 16; i++) {
        staged[i][threadIdx.x] = own[i] = 2 * column[i * thread_count()];
    }
    for (int round = 0; round < rounds; round++) {
        total += weighted_sum(&staged[round % 4][threadIdx.x], 160, count);
        total += weighted_sum(column + round % 4 * thread_count(), thread_count(), count);
        total += weighted_sum(own + round % 4, 1, count);
    }
    out[thread_number()] = total;
}

// A thread keeps 14 by 14 sums in registers.
__global__ void __launch_bounds__(128) wide_covariances(float *out, const float *in, int samples) {
    constexpr int N = 14;
    float sums[N][N] = {};
#pragma unroll 1
    for (int sample = 0; sample < samples; sample++) {
        float x[2 * N];
#pragma unroll
        for (int i = 0; i < 2 * N; i++) {
            x[i] = in[thread_number() + (sample + i) * 96];
        }
#pragma unroll
        for (int i = 0; i < N * N; i++) {
            sums[i / N][i % N] += x[i / N] * x[N + i % N];
        }
    }
    float norm = 0;
#pragma unroll
    for (int i = 0; i < N * N; i++) {
        norm += fabsf(sums[i / N][i % N]);
    }
    out[thread_number()] = norm;
}

struct Spline {
    float4 pieces[200];
};

// Neighbouring lanes mostly want the same piece of a table that is a parameter.
__global__ void spline_in_parameters(float *values, const __grid_constant__ Spline spline) {
    float x = values[thread_number()] * 199;
    float4 piece = spline.pieces[int(x)];
    x -= int(x);
    values[thread_number()] = ((piece.w * x + piece.z) * x + piece.y) * x + piece.x;
}

inline void run_control(const Suite &suite) {
    suite.run("virtual_scene", [] {
        constexpr int BLOCKS = 520, SOLIDS = 48;
        Buffer<unsigned> kinds(SOLIDS, bits(1));
        Buffer<float> out(BLOCKS * 256);
        virtual_scene<<<BLOCKS, 256>>>(out, kinds, SOLIDS);
    });
    suite.run("mix_by_table", [] {
        constexpr int BLOCKS = 600;
        Buffer<unsigned> values(BLOCKS * 128, bits(1));
        mix_by_table<<<BLOCKS, 128>>>(values, 48);
    });
    suite.run("recursive_areas", [] {
        constexpr int BLOCKS = 390;
        Buffer<float> ends(BLOCKS * 192, between(0.5f, 3, 1));
        recursive_areas<<<BLOCKS, 192>>>(ends, 5);
    });
    suite.run("generic_sums", [] {
        constexpr int BLOCKS = 640;
        Buffer<float> in(BLOCKS * 160 * 16, between(0, 1, 1)), out(BLOCKS * 160);
        generic_sums<<<BLOCKS, 160>>>(out, in, 12, 7);
    });
    suite.run("wide_covariances", [] {
        constexpr int BLOCKS = 500, SAMPLES = 12;
        Buffer<float> in(BLOCKS * 128 + (SAMPLES + 28) * 96, between(-1, 1, 1)), out(BLOCKS * 128);
        wide_covariances<<<BLOCKS, 128>>>(out, in, SAMPLES);
    });
    suite.run("spline_in_parameters", [] {
        constexpr int BLOCKS = 10'000;
        Spline spline;
        for (int i = 0; i < 200; i++) {
            spline.pieces[i] = {float(i), random_unit(i, 1), random_unit(i, 2), random_unit(i, 3)};
        }
        Buffer<float> values(BLOCKS * 256, [](size_t i) {
            return 0.48f + 0.47f * std::sin(i * 1e-4f) + 0.015f * random_unit(i, 4);
        });
        spline_in_parameters<<<BLOCKS, 256>>>(values, spline);
    });
}
