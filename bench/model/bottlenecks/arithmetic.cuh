// The latency and the throughput of each kind of arithmetic.
#pragma once

#include "../common.cuh"

__global__ void quadratic_orbit(float *values, float c, int steps) {
    float x = values[thread_number()];
    for (int step = 0; step < steps; step++) {
        x = fmaf(x, x, c);
    }
    values[thread_number()] = x;
}

__global__ void six_resonators(float *values, int steps) {
    float seed = values[thread_number()], gains[6], now[6], before[6];
    for (int i = 0; i < 6; i++) {
        gains[i] = seed + 0.15f * i;
        now[i] = seed;
        before[i] = 0;
    }
#pragma unroll 5
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < 6; i++) {
            before[i] = gains[i] * now[i] - before[i];
            now[i] = gains[i] * before[i] - now[i];
        }
    }
    values[thread_number()] = now[0] + now[1] + now[2] + now[3] + now[4] + now[5];
}

__global__ void speck_rounds(uint2 *blocks, uint2 key, int rounds) {
    uint2 v = blocks[thread_number()];
    key.x ^= thread_number();
    for (int round = 0; round < rounds; round++) {
        v.x = (__funnelshift_r(v.x, v.x, 8) + v.y) ^ key.y;
        v.y = __funnelshift_l(v.y, v.y, 3) ^ v.x;
        key.x = (__funnelshift_r(key.x, key.x, 8) + key.y) ^ round;
        key.y = __funnelshift_l(key.y, key.y, 3) ^ key.x;
    }
    blocks[thread_number()] = v;
}

__global__ void lorenz_doubles(double *starts, double dt, int steps) {
    double x = starts[thread_number()], y = 1, z = 20;
    for (int step = 0; step < steps; step++) {
        double dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 8.0 / 3 * z;
        x += dt * dx;
        y += dt * dy;
        z += dt * dz;
    }
    starts[thread_number()] = x + y + z;
}

__global__ void turn_halves(half2 *points, int steps) {
    half2 x = points[thread_number()], y = __lowhigh2highlow(x), peak = x;
    const half2 angle = __float2half2_rn(0.11f), damping = __float2half2_rn(0.998f);
    for (int step = 0; step < steps; step++) {
        x = __hfma2(-angle, y, x * damping);
        y = __hfma2(angle, x, y);
        peak = __hmax2(peak, y);
    }
    points[thread_number()] = peak;
}

__global__ void damped_partials(float *out, int partials) {
    float t = thread_number() * 1e-6f, sum = 0, k = 1;
    for (int i = 0; i < partials; i++, k++) {
        sum += __sinf(k * t) * __expf(-k * t) * rsqrtf(k + t);
    }
    out[thread_number()] = sum;
}

__global__ void digit_sums(unsigned *numbers, int digits) {
    unsigned n = numbers[thread_number()], base = 3 + threadIdx.x % 5, sum = 0;
    for (int digit = 0; digit < digits; digit++) {
        sum += n % base;
        n = n / base + sum * 0x01000193;
        base += 2;
    }
    numbers[thread_number()] = sum;
}

__global__ void continued_fraction(float *values, int depth) {
    float x = values[thread_number()], tail = 1;
    for (float k = depth; k > 0; k--) {
        tail = x + k / tail;
    }
    values[thread_number()] = tail;
}

__global__ void requantise(float *values, float gain, int rounds) {
    float x = values[thread_number()];
    for (int round = 0; round < rounds; round++) {
        int level = __float2int_rn(x * gain);
        double wide = level ^ round;
        x = __half2float(__float2half(float(wide * 0.0039))) + floorf(x) * 0.01f;
    }
    values[thread_number()] = x;
}

// Montgomery squaring modulo an odd 63-bit number. `inverse` is that of the modulus, modulo 2^64.
__global__ void square_modulo(uint64_t *values, uint64_t modulus, uint64_t inverse, int rounds) {
    uint64_t x = values[thread_number()];
    for (int round = 0; round < rounds; round++) {
        uint64_t high = __umul64hi(x, x), excess = __umul64hi(x * x * inverse, modulus);
        x = high < excess ? high - excess + modulus : high - excess;
    }
    values[thread_number()] = x;
}

inline void run_arithmetic(const Suite &suite) {
    suite.run("quadratic_orbit", [] {
        constexpr int BLOCKS = 100;
        Buffer<float> values(BLOCKS * 64, between(-1, 1, 1));
        quadratic_orbit<<<BLOCKS, 64>>>(values, -1.7f, 9300);
    });
    suite.run("six_resonators", [] {
        constexpr int BLOCKS = SMS * 3;
        Buffer<float> values(BLOCKS * 256, between(0.1f, 1, 1));
        six_resonators<<<BLOCKS, 256>>>(values, 240);
    });
    suite.run("speck_rounds", [] {
        constexpr int BLOCKS = 910;
        Buffer<unsigned> blocks(BLOCKS * 192 * 2, bits(1));
        speck_rounds<<<BLOCKS, 192>>>(view_as<uint2>(blocks), {0x1b1a1918, 0x03020100}, 162);
    });
    suite.run("lorenz_doubles", [] {
        constexpr int BLOCKS = 770;
        Buffer<double> starts(BLOCKS * 128, between(-5, 5, 1));
        lorenz_doubles<<<BLOCKS, 128>>>(starts, 0.002, 290);
    });
    suite.run("turn_halves", [] {
        constexpr int BLOCKS = 520;
        Buffer<half> points(BLOCKS * 320 * 2, between(-1, 1, 1));
        turn_halves<<<BLOCKS, 320>>>(view_as<half2>(points), 410);
    });
    suite.run("damped_partials", [] {
        constexpr int BLOCKS = 750;
        Buffer<float> out(BLOCKS * 256);
        damped_partials<<<BLOCKS, 256>>>(out, 90);
    });
    suite.run("digit_sums", [] {
        constexpr int BLOCKS = 390;
        Buffer<unsigned> numbers(BLOCKS * 352, bits(1));
        digit_sums<<<BLOCKS, 352>>>(numbers, 95);
    });
    suite.run("continued_fraction", [] {
        constexpr int BLOCKS = 1010;
        Buffer<float> values(BLOCKS * 96, between(1, 4, 1));
        continued_fraction<<<BLOCKS, 96>>>(values, 190);
    });
    suite.run("requantise", [] {
        constexpr int BLOCKS = 650;
        Buffer<float> values(BLOCKS * 256, between(0, 8, 1));
        requantise<<<BLOCKS, 256>>>(values, 250, 115);
    });
    suite.run("square_modulo", [] {
        constexpr int BLOCKS = 830;
        constexpr uint64_t MODULUS = 0x7fffffffffffffe7;
        uint64_t inverse = MODULUS;
        for (int i = 0; i < 5; i++) {
            inverse *= 2 - MODULUS * inverse;
        }
        Buffer<uint64_t> values(BLOCKS * 128, bits(1));
        square_modulo<<<BLOCKS, 128>>>(values, MODULUS, inverse, 77);
    });
}
