// Registers, local memory, code size and the shapes of launches.
#pragma once

#include "../common.cuh"

// 56 live values do not fit the 32 registers that the bounds allow.
__global__ void __launch_bounds__(256, 8) spilled_ring(float *values, int steps) {
    float ring[56];
#pragma unroll
    for (int i = 0; i < 56; i++) {
        ring[i] = values[i * thread_count() + thread_number()];
    }
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int i = 0; i < 56; i++) {
            ring[i] = 0.6f * ring[i] + 0.4f * ring[(i + 13) % 56];
        }
    }
#pragma unroll
    for (int i = 0; i < 56; i++) {
        values[i * thread_count() + thread_number()] = ring[i];
    }
}

__global__ void shuffle_decks(int *out, int passes) {
    int deck[52];
    for (int i = 0; i < 52; i++) {
        deck[i] = i;
    }
    unsigned state = scramble(thread_number());
    for (int pass = 0; pass < passes; pass++) {
        for (int i = 51; i > 0; i--) {
            state = state * 1664525 + 1013904223;
            int j = __umulhi(state, i + 1), card = deck[i];
            deck[i] = deck[j];
            deck[j] = card;
        }
    }
    out[thread_number()] = deck[0] + 52 * deck[state % 52];
}

// A block of twelve threads has one record.
__global__ void scale_records(float *records, const float *scales) {
    records[thread_number()] *= scales[blockIdx.x];
}

// Few blocks have anything to do.
__global__ void repaint_dirty(unsigned *pixels, const unsigned char *dirty, unsigned colour) {
    int tile = blockIdx.y * gridDim.x + blockIdx.x;
    if (dirty[tile]) {
        pixels[tile * blockDim.x + threadIdx.x] = colour;
    }
}

// Two blocks fill an SM, and the grid is a few blocks more than one wave.
__global__ void tail_wave_pendulums(float *angles, int steps) {
    float angle = angles[thread_number()], speed = 0;
    for (int step = 0; step < steps; step++) {
        float square = angle * angle;
        speed -= 0.01f * angle * (1 - square * (1.0f / 6 - square * (1.0f / 120)));
        angle += 0.01f * speed;
    }
    angles[thread_number()] = angle;
}

__global__ void normalise_alone(float *values, int count) {
    __shared__ float partial[32];
    float sum = 0;
    for (int i = threadIdx.x; i < count; i += 1024) {
        sum += values[i] * values[i];
    }
    sum = sum_lanes(sum);
    if (threadIdx.x % 32 == 0) {
        partial[threadIdx.x / 32] = sum;
    }
    __syncthreads();
    float scale = rsqrtf(sum_lanes(partial[threadIdx.x % 32]));
    for (int i = threadIdx.x; i < count; i += 1024) {
        values[i] *= scale;
    }
}

// The row takes so much shared memory that an SM holds one block.
__global__ void mirror_long_rows(float *out, const float *__restrict__ in, int length) {
    extern __shared__ float long_row[];
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        long_row[i] = in[blockIdx.x * length + i];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        out[blockIdx.x * length + i] = long_row[i] - long_row[length - 1 - i];
    }
}

// The loop's body is about 90 KB of code.
__global__ void unrolled_network(float *values, int passes) {
    float a = values[thread_number()], b = 1 - a, c = a * a, d = 0.5f;
#pragma unroll 1
    for (int pass = 0; pass < passes; pass++) {
#pragma unroll
        for (int layer = 0; layer < 950; layer++) {
            float weight = 0.3f + layer * 0.0002f;
            a = fmaf(b, weight, d);
            c = fmaf(d, -weight, b);
            b = fminf(fmaf(c, weight, a), 1);
            d = fmaxf(fmaf(a, -weight, c), -1);
        }
    }
    values[thread_number()] = a + b + c + d;
}

inline void run_resources(const Suite &suite) {
    suite.run("spilled_ring", [] {
        constexpr int BLOCKS = 120;
        Buffer<float> values(56 * BLOCKS * 256, between(0, 1, 1));
        spilled_ring<<<BLOCKS, 256>>>(values, 8);
    });
    suite.run("shuffle_decks", [] {
        constexpr int BLOCKS = 250;
        Buffer<int> out(BLOCKS * 128);
        shuffle_decks<<<BLOCKS, 128>>>(out, 1);
    });
    suite.run("scale_records", [] {
        constexpr int RECORDS = 29'000;
        Buffer<float> records(RECORDS * 12, between(0, 1, 1)), scales(RECORDS, between(1, 2, 2));
        scale_records<<<RECORDS, 12>>>(records, scales);
    });
    suite.run("repaint_dirty", [] {
        constexpr int ACROSS = 270, DOWN = 190;
        Buffer<unsigned char> dirty(ACROSS * DOWN,
                                    [](size_t i) { return random_bits(i, 1) % 50 == 0; });
        Buffer<unsigned> pixels(ACROSS * DOWN * 256);
        repaint_dirty<<<dim3(ACROSS, DOWN), 256>>>(pixels, dirty, 0xff336699);
    });
    suite.run("tail_wave_pendulums", [] {
        constexpr int BLOCKS = SMS * 2 + 7;
        Buffer<float> angles(BLOCKS * 896, between(-1, 1, 1));
        tail_wave_pendulums<<<BLOCKS, 896>>>(angles, 190);
    });
    suite.run("normalise_alone", [] {
        constexpr int COUNT = 75'000;
        Buffer<float> values(COUNT, between(-1, 1, 1));
        normalise_alone<<<1, 1024>>>(values, COUNT);
    });
    suite.run("mirror_long_rows", [] {
        constexpr int ROWS = 120, LENGTH = 33'000, BYTES = LENGTH * sizeof(float);
        Buffer<float> in(ROWS * LENGTH, between(0, 1, 1)), out(ROWS * LENGTH);
        require(cudaFuncSetAttribute(mirror_long_rows, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     BYTES));
        mirror_long_rows<<<ROWS, 384, BYTES>>>(out, in, LENGTH);
    });
    suite.run("unrolled_network", [] {
        Buffer<float> values(SMS * 128, between(0, 1, 1));
        unrolled_network<<<SMS, 128>>>(values, 3);
    });
}
