// Shared memory's banks, and atomics.
#pragma once

#include "../common.cuh"

// A thread has a row of 40 words, so eight lanes share a bank.
__global__ void smooth_own_row(float *out, const float *in, int passes) {
    __shared__ float rows[96][40];
    float *row = rows[threadIdx.x], level = in[thread_number()];
    int length = 37 + passes % 4;
    for (int i = 0; i < length; i++) {
        row[i] = level * i;
    }
    for (int pass = 0; pass < passes; pass++) {
        for (int i = 0; i < length; i++) {
            row[i] = level = 0.5f * (level + row[i]);
        }
    }
    out[thread_number()] = level;
}

// Lanes read doubles four apart.
__global__ void decimate_doubles(double *out, const double *in, int taps) {
    __shared__ double samples[1280];
    for (int i = threadIdx.x; i < 1280; i += 256) {
        samples[i] = in[blockIdx.x * 1024 + i];
    }
    __syncthreads();
    double sum = 0;
    for (int tap = 0; tap < taps; tap++) {
        sum = 0.97 * sum + samples[4 * threadIdx.x + tap];
    }
    out[thread_number()] = sum;
}

// Lanes read 16 bytes each from random places.
__global__ void palette_blend(float4 *out, const float4 *colours, int picks) {
    __shared__ float4 palette[512];
    for (int i = threadIdx.x; i < 512; i += blockDim.x) {
        palette[i] = colours[i];
    }
    __syncthreads();
    unsigned state = scramble(thread_number());
    float4 sum = {};
    for (int pick = 0; pick < picks; pick++) {
        float4 c = palette[state >> 23];
        sum = {sum.x + c.x, sum.y + c.y, sum.z + c.z, sum.w + c.w};
        state = state * 1664525 + 1013904223;
    }
    out[thread_number()] = sum;
}

__global__ void count_trigrams(unsigned *out, const unsigned *words, int count) {
    __shared__ unsigned bins[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) {
        bins[i] = 0;
    }
    __syncthreads();
    for (int i = thread_number(); i < count; i += thread_count()) {
        unsigned word = words[i];
        for (int shift = 0; shift <= 21; shift += 3) {
            atomicAdd(&bins[word >> shift & 2047], 1);
        }
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) {
        out[blockIdx.x * 2048 + i] = bins[i];
    }
}

__global__ void three_totals(unsigned *out, const unsigned *sales, int count) {
    __shared__ unsigned totals[3];
    if (threadIdx.x < 3) {
        totals[threadIdx.x] = 0;
    }
    __syncthreads();
    for (int i = thread_number(); i < count; i += thread_count()) {
        unsigned sale = sales[i];
        atomicAdd(&totals[sale % 3], sale >> 24);
        atomicAdd(&totals[(sale >> 8) % 3], sale >> 16 & 255);
    }
    __syncthreads();
    if (threadIdx.x < 3) {
        out[blockIdx.x * 3 + threadIdx.x] = totals[threadIdx.x];
    }
}

__global__ void take_tickets(int *tickets, int *counters, const int *queues, int count) {
    int i = thread_number();
    if (i < count) {
        tickets[i] = atomicAdd(&counters[queues[i]], 1);
    }
}

__global__ void deposit_charge(float *cells, const float *positions, int count) {
    int i = thread_number();
    if (i < count) {
        float x = positions[i];
        int cell = int(x);
        atomicAdd(&cells[cell], cell + 1 - x);
        atomicAdd(&cells[cell + 1], x - cell);
    }
}

inline void run_conflicts(const Suite &suite) {
    suite.run("smooth_own_row", [] {
        constexpr int BLOCKS = 640;
        Buffer<float> in(BLOCKS * 96, between(0, 1, 1)), out(BLOCKS * 96);
        smooth_own_row<<<BLOCKS, 96>>>(out, in, 6);
    });
    suite.run("decimate_doubles", [] {
        constexpr int BLOCKS = 780;
        Buffer<double> in(BLOCKS * 1024 + 256, between(-1, 1, 1)), out(BLOCKS * 256);
        decimate_doubles<<<BLOCKS, 256>>>(out, in, 93);
    });
    suite.run("palette_blend", [] {
        constexpr int BLOCKS = SMS * 4;
        Buffer<float> colours(512 * 4, between(0, 1, 1));
        Buffer<float4> out(BLOCKS * 288);
        palette_blend<<<BLOCKS, 288>>>(out, view_as<float4>(colours), 85);
    });
    suite.run("count_trigrams", [] {
        constexpr int COUNT = 3'300'000, BLOCKS = SMS * 2;
        Buffer<unsigned> words(COUNT, bits(1)), out(BLOCKS * 2048);
        count_trigrams<<<BLOCKS, 768>>>(out, words, COUNT);
    });
    suite.run("three_totals", [] {
        constexpr int COUNT = 2'700'000, BLOCKS = SMS * 4;
        Buffer<unsigned> sales(COUNT, bits(1)), out(BLOCKS * 3);
        three_totals<<<BLOCKS, 448>>>(out, sales, COUNT);
    });
    suite.run("take_tickets", [] {
        constexpr int COUNT = 57'000, QUEUES = 5;
        Buffer<int> queues(COUNT, [](size_t i) { return random_bits(i, 1) % QUEUES; });
        Buffer<int> tickets(COUNT), counters(QUEUES);
        take_tickets<<<(COUNT + 127) / 128, 128>>>(tickets, counters, queues, COUNT);
    });
    suite.run("deposit_charge", [] {
        constexpr int COUNT = 740'000, CELLS = 600'000;
        Buffer<float> positions(COUNT, between(0, CELLS - 2, 1)), cells(CELLS);
        deposit_charge<<<(COUNT + 255) / 256, 256>>>(cells, positions, COUNT);
    });
}
