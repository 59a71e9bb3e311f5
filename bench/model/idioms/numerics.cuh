// Library functions, narrow floats and bit tricks.
#pragma once

#include "../common.cuh"

#include <cuda_bf16.h>

__global__ void price_options(double2 *out, const double *spots, const double *years, double rate,
                              double volatility) {
    int i = thread_number();
    double spread = volatility * sqrt(years[i]), strike = 100 * exp(-rate * years[i]);
    double d = log(spots[i] / strike) / spread + spread / 2;
    double call = spots[i] * normcdf(d) - strike * normcdf(d - spread);
    out[i] = {call, call - spots[i] + strike};
}

__global__ void great_circles(double *out, const double2 *places, double2 home) {
    double2 p = places[thread_number()];
    double u = sin((p.x - home.x) / 2), v = sin((p.y - home.y) / 2);
    double h = u * u + cos(p.x) * cos(home.x) * v * v;
    out[thread_number()] = 12742 * atan2(sqrt(h), sqrt(1 - h));
}

__global__ void gated_activations(float *values, float exponent) {
    float x = values[thread_number()];
    float gelu = 0.5f * x * (1 + erff(x * 0.70710678f));
    float mish = x * tanhf(log1pf(expf(x)));
    values[thread_number()] = gelu * (mish > 0.04f ? powf(mish, exponent) : 12.92f * mish);
}

// A warp has a row of 768 numbers.
__global__ void rms_norm_bf16(nv_bfloat162 *out, const nv_bfloat162 *in,
                              const nv_bfloat162 *gains) {
    int lane = threadIdx.x % 32, first = thread_number() / 32 * 384 + lane;
    nv_bfloat162 row[12];
    float squares = 0;
    for (int i = 0; i < 12; i++) {
        row[i] = in[first + 32 * i];
        float2 pair = __bfloat1622float2(row[i]);
        squares += pair.x * pair.x + pair.y * pair.y;
    }
    auto scale = __float2bfloat162_rn(rsqrtf(sum_lanes(squares) / 768 + 1e-6f));
    for (int i = 0; i < 12; i++) {
        out[first + 32 * i] = row[i] * scale * gains[lane + 32 * i];
    }
}

// Looks for a pattern at every bit offset, with its bytes or its bits reversed.
__global__ void closest_bits(int *out, const unsigned *words, unsigned pattern) {
    unsigned low = words[thread_number()], high = words[thread_number() + 1];
    int least = 32;
    for (int shift = 0; shift < 32; shift++) {
        unsigned window = __funnelshift_r(low, high, shift);
        unsigned swapped = __byte_perm(window, 0, 0x0123);
        least = min(least, min(__popc(swapped ^ pattern), __popc(__brev(window) ^ pattern)));
    }
    out[thread_number()] = least;
}

struct Shape {
    long long sizes[5], strides[5];
    int rank;
};

// A permuted tensor's copy, with 64-bit division by sizes that are indexed in the parameters.
__global__ void permute_tensor(half *out, const half *in, Shape shape, long long count) {
    long long rest = thread_number(), from = 0;
    if (rest < count) {
        for (int axis = shape.rank - 1; axis >= 0; axis--) {
            from += rest % shape.sizes[axis] * shape.strides[axis];
            rest /= shape.sizes[axis];
        }
        out[thread_number()] = in[from];
    }
}

inline void run_numerics(const Suite &suite) {
    suite.run("price_options", [] {
        constexpr int BLOCKS = 3500;
        Buffer<double> spots(BLOCKS * 128, between(60, 150, 1));
        Buffer<double> years(BLOCKS * 128, between(0.2f, 5, 2));
        Buffer<double2> out(BLOCKS * 128);
        price_options<<<BLOCKS, 128>>>(out, spots, years, 0.03, 0.25);
    });
    suite.run("great_circles", [] {
        constexpr int BLOCKS = 1500;
        Buffer<double> places(BLOCKS * 320 * 2, between(-1.5f, 1.5f, 1)), out(BLOCKS * 320);
        great_circles<<<BLOCKS, 320>>>(out, view_as<double2>(places), {0.9, -0.1});
    });
    suite.run("gated_activations", [] {
        constexpr int BLOCKS = 2600;
        Buffer<float> values(BLOCKS * 512, between(-3, 3, 1));
        gated_activations<<<BLOCKS, 512>>>(values, 0.4167f);
    });
    suite.run("rms_norm_bf16", [] {
        constexpr int ROWS = 11'000;
        Buffer<nv_bfloat16> in(ROWS * 768, between(-2, 2, 1)), gains(768, between(0.5f, 1.5f, 2));
        Buffer<nv_bfloat162> out(ROWS * 384);
        rms_norm_bf16<<<ROWS / 4, 128>>>(out, view_as<nv_bfloat162>(in),
                                         view_as<nv_bfloat162>(gains));
    });
    suite.run("closest_bits", [] {
        constexpr int BLOCKS = 3300;
        Buffer<unsigned> words(BLOCKS * 256 + 1, bits(1));
        Buffer<int> out(BLOCKS * 256);
        closest_bits<<<BLOCKS, 256>>>(out, words, 0x1acffc1d);
    });
    suite.run("permute_tensor", [] {
        constexpr int N = 13, C = 45, H = 37, W = 50, COUNT = N * C * H * W;
        const Shape shape = {{N, H, W, C}, {C * H * W, W, 1, H * W}, 4};
        Buffer<half> in(COUNT, between(-1, 1, 1)), out(COUNT);
        permute_tensor<<<(COUNT + 127) / 128, 128>>>(out, in, shape, COUNT);
    });
}
