// Data that passes through once, in various patterns.
#pragma once

#include "../common.cuh"

__global__ void adam_update(float *weights, float *means, float *variances,
                            const float *gradients) {
    unsigned i = thread_number();
    float g = gradients[i], m = 0.9f * means[i] + 0.1f * g,
          v = 0.999f * variances[i] + 0.001f * g * g;
    weights[i] -= 0.001f * m * rsqrtf(v + 1e-8f);
    means[i] = m;
    variances[i] = v;
}

__global__ void dot_partials(const float4 *a, const float4 *b, float *partials, int count) {
    float sum = 0;
    for (int i = thread_number(); i < count; i += thread_count()) {
        float4 p = a[i], q = b[i];
        sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
    }
    sum = sum_lanes(sum);
    if (threadIdx.x % 32 == 0) {
        partials[thread_number() / 32] = sum;
    }
}

__global__ void rgb_to_grey(const uint8_t *rgb, uint8_t *grey, int width) {
    int i = (blockIdx.y * blockDim.y + threadIdx.y) * width + thread_number();
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

__global__ void interleave_channels(const float *planes, float *pixels, int area) {
    unsigned i = thread_number();
    for (int channel = 0; channel < 12; channel++) {
        pixels[i * 12 + channel] = planes[channel * area + i];
    }
}

__global__ void running_columns(const float *in, float *out, int rows) {
    float sum = 0;
    for (int row = 0; row < rows; row++) {
        unsigned i = row * thread_count() + thread_number();
        sum += in[i];
        out[i] = sum;
    }
}

inline void run_bandwidth(const Suite &suite) {
    suite.run("adam_update", [] {
        constexpr int BLOCKS = 9000, COUNT = BLOCKS * 256;
        Buffer<float> weights(COUNT, between(-1, 1, 1)), means(COUNT, between(-1, 1, 2));
        Buffer<float> variances(COUNT, between(0, 1, 3)), gradients(COUNT, between(-1, 1, 4));
        adam_update<<<BLOCKS, 256>>>(weights, means, variances, gradients);
    });
    suite.run("dot_partials", [] {
        constexpr int BLOCKS = SMS * 4, COUNT = 2500000;
        Buffer<float> a(COUNT * 4, between(-1, 1, 1)), b(COUNT * 4, between(-1, 1, 2)),
            partials(BLOCKS * 16);
        dot_partials<<<BLOCKS, 512>>>(view_as<float4>(a), view_as<float4>(b), partials, COUNT);
    });
    suite.run("rgb_to_grey", [] {
        constexpr int WIDTH = 3840, HEIGHT = 2160;
        Buffer<uint8_t> rgb(WIDTH * HEIGHT * 3, bits(1)), grey(WIDTH * HEIGHT);
        rgb_to_grey<<<dim3(WIDTH / 32, HEIGHT / 8), dim3(32, 8)>>>(rgb, grey, WIDTH);
    });
    suite.run("interleave_channels", [] {
        constexpr int AREA = 640 * 480;
        Buffer<float> planes(AREA * 12, between(0, 1, 1)), pixels(AREA * 12);
        interleave_channels<<<AREA / 128, 128>>>(planes, pixels, AREA);
    });
    suite.run("running_columns", [] {
        constexpr int COLUMNS = 15360, ROWS = 96;
        Buffer<float> in(COLUMNS * ROWS, between(0, 1, 1)), out(COLUMNS * ROWS);
        running_columns<<<COLUMNS / 64, 64>>>(in, out, ROWS);
    });
}
