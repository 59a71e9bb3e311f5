// Masks, cache hints, awkward pitches and large footprints.
#pragma once

#include "../common.cuh"

// Each of four fields is updated in about one item of eight.
__global__ void masked_updates(float *fields, const float *changes, const unsigned char *masks,
                               int count) {
    int i = thread_number();
    unsigned mask = i < count ? masks[i] : 0;
    for (int field = 0; field < 4; field++) {
        if (mask >> field & 1) {
            fields[field * count + i] += changes[field * count + i];
        }
    }
}

// The stream is marked as used once, and the table as worth keeping in L2 only.
__global__ void streaming_lookup(float4 *out, const float4 *in, const float *table, int period) {
    float4 v = __ldcs(in + thread_number());
    float gain = __ldcg(table + thread_number() % period);
    __stcs(out + thread_number(), make_float4(v.x * gain, v.y * gain, v.z * gain, v.w * gain));
}

// Lattice Boltzmann style: 27 arrays are read at neighbouring cells, and 27 written.
__global__ void stream_lattice(float *__restrict__ out, const float *__restrict__ in, int nx,
                               int ny, int nz) {
    int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y, cells = nx * ny * nz;
    float f[27], density = 0;
#pragma unroll
    for (int q = 0; q < 27; q++) {
        int u = min(max(x + q % 3 - 1, 0), nx - 1), v = min(max(y + q / 3 % 3 - 1, 0), ny - 1);
        int w = min(max(z + q / 9 - 1, 0), nz - 1);
        density += f[q] = in[q * cells + (w * ny + v) * nx + u];
    }
#pragma unroll
    for (int q = 0; q < 27; q++) {
        out[q * cells + (z * ny + y) * nx + x] = 0.4f * f[q] + density * (0.6f / 27);
    }
}

// The header of every slab of a large pool.
__global__ void age_slab_headers(int2 *pool, int slabs, int pitch) {
    int i = thread_number();
    if (i < slabs) {
        int2 *header = pool + size_t(i) * pitch;
        *header = {header->x + 1, header->y / 2};
    }
}

// Running sums down a narrow band of columns, whose rows are 64 KB apart.
__global__ void sum_down_columns(float *image, int rows, int pitch) {
    float *column = image + size_t(blockIdx.y) * rows * pitch + thread_number();
    float sum = 0;
    for (int row = 0; row < rows; row++) {
        sum += column[size_t(row) * pitch];
        column[size_t(row) * pitch] = sum;
    }
}

__global__ void reverse_bit_order(float2 *out, const float2 *in, int width) {
    out[thread_number()] = in[__brev(thread_number()) >> (32 - width)];
}

// Blocks of 7 by 7 by 5 threads.
__global__ void pool_volume(short *out, const short *in, int side) {
    int x = thread_number(), y = blockIdx.y * 7 + threadIdx.y, z = blockIdx.z * 5 + threadIdx.z;
    if (x < side && y < side && z < side) {
        int greatest = INT16_MIN;
        for (int i = 0; i < 8; i++) {
            int row = (2 * z + i / 4) * 2 * side + 2 * y + i / 2 % 2;
            greatest = max(greatest, in[row * 2 * side + 2 * x + i % 2]);
        }
        out[(z * side + y) * side + x] = greatest;
    }
}

inline void run_layouts(const Suite &suite) {
    suite.run("masked_updates", [] {
        constexpr int COUNT = 1'300'000;
        Buffer<float> fields(4 * COUNT), changes(4 * COUNT, between(-1, 1, 1));
        Buffer<unsigned char> masks(COUNT, [](size_t i) {
            return random_bits(i, 2) & random_bits(i, 3) & random_bits(i, 4);
        });
        masked_updates<<<(COUNT + 255) / 256, 256>>>(fields, changes, masks, COUNT);
    });
    suite.run("streaming_lookup", [] {
        constexpr int BLOCKS = 5600, PERIOD = 300'000;
        Buffer<float> in(BLOCKS * 512 * 4, between(0, 1, 1)), table(PERIOD, between(0, 2, 2));
        Buffer<float4> out(BLOCKS * 512);
        streaming_lookup<<<BLOCKS, 512>>>(out, view_as<float4>(in), table, PERIOD);
    });
    suite.run("stream_lattice", [] {
        constexpr int NX = 100, NY = 54, NZ = 44, COUNT = 27 * NX * NY * NZ;
        Buffer<float> in(COUNT, between(0, 1, 1)), out(COUNT);
        stream_lattice<<<dim3(NY, NZ), NX>>>(out, in, NX, NY, NZ);
    });
    suite.run("age_slab_headers", [] {
        constexpr int SLABS = 250'000, PITCH = 256;
        Buffer<int2> pool(SLABS * PITCH);
        age_slab_headers<<<(SLABS + 255) / 256, 256>>>(pool, SLABS, PITCH);
    });
    suite.run("sum_down_columns", [] {
        constexpr int BANDS = 96, ROWS = 48, PITCH = 16 * KILO;
        Buffer<float> image(BANDS * ROWS * PITCH);
        sum_down_columns<<<dim3(3, BANDS), 128>>>(image, ROWS, PITCH);
    });
    suite.run("reverse_bit_order", [] {
        constexpr int WIDTH = 20;
        Buffer<float> in(2 << WIDTH, between(-1, 1, 1));
        Buffer<float2> out(1 << WIDTH);
        reverse_bit_order<<<(1 << WIDTH) / 256, 256>>>(out, view_as<float2>(in), WIDTH);
    });
    suite.run("pool_volume", [] {
        constexpr int SIDE = 117, COUNT = SIDE * SIDE * SIDE, ACROSS = (SIDE + 6) / 7;
        Buffer<short> in(8 * COUNT, bits(1)), out(COUNT);
        pool_volume<<<dim3(ACROSS, ACROSS, (SIDE + 4) / 5), dim3(7, 7, 5)>>>(out, in, SIDE);
    });
}
