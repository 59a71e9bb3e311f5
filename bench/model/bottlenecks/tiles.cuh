// Transposes, matrix products and stencils.
#pragma once

#include "../common.cuh"

#include <mma.h>

__global__ void flip_naive(float *out, const float *in, int rows, int columns) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < columns && y < rows) {
        out[x * rows + y] = in[y * columns + x];
    }
}

__global__ void flip_tiled_doubles(double *out, const double *in, int rows, int columns) {
    __shared__ double tile[32][33];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 4) {
        tile[y][x] = in[(top + y) * columns + left + x];
    }
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 4) {
        out[(left + y) * rows + top + x] = tile[x][y];
    }
}

__global__ void product_naive(float *c, const float *a, const float *b, int m, int n, int k) {
    int column = thread_number(), row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && column < n) {
        float sum = 0;
        for (int i = 0; i < k; i++) {
            sum += a[row * k + i] * b[i * n + column];
        }
        c[row * n + column] = sum;
    }
}

// 16 by 16 threads make a tile of 48 by 48.
__global__ void product_three_by_three(float *c, const float *a, const float *b, int n, int k) {
    __shared__ float as[48][17], bs[16][48];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 48, left = blockIdx.x * 48;
    float sums[3][3] = {};
    for (int base = 0; base < k; base += 16) {
        for (int i = 0; i < 48; i += 16) {
            as[y + i][x] = a[(top + y + i) * k + base + x];
            bs[y][x + i] = b[(base + y) * n + left + x + i];
        }
        __syncthreads();
#pragma unroll
        for (int p = 0; p < 16; p++) {
            for (int i = 0; i < 3; i++) {
                for (int j = 0; j < 3; j++) {
                    sums[i][j] += as[y + 16 * i][p] * bs[p][x + 16 * j];
                }
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
        }
    }
}

// A warp makes 32 by 16 of the result, straight from global memory.
__global__ void product_wmma(float *c, const half *a, const half *b, int n, int k) {
    using namespace nvcuda::wmma;
    int top = blockIdx.y * 32, left = thread_number() / 32 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> rows;
    fragment<matrix_b, 16, 16, 16, half, col_major> columns;
    fragment<accumulator, 16, 16, 16, float> sums[2];
    fill_fragment(sums[0], 0);
    fill_fragment(sums[1], 0);
    for (int base = 0; base < k; base += 16) {
        load_matrix_sync(columns, b + left * k + base, k);
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(rows, a + (top + 16 * i) * k + base, k);
            mma_sync(sums[i], rows, columns, sums[i]);
        }
    }
    for (int i = 0; i < 2; i++) {
        store_matrix_sync(c + (top + 16 * i) * n + left, sums[i], n, mem_row_major);
    }
}

__global__ void mma_bytes(int *out, const uint4 *operands, int rounds) {
    uint4 a = operands[thread_number()];
    int sums[3][4] = {};
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < 3; i++) {
            int *d = sums[i];
            asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
                "{%8,%9}, {%0,%1,%2,%3};"
                : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(a.x + i), "r"(a.w - i));
        }
    }
    int best = 0;
    for (int i = 0; i < 12; i++) {
        best = max(best, sums[i / 4][i % 4]);
    }
    out[thread_number()] = best;
}

// The energy of the differences within each chunk of a row, three chunks in flight.
__global__ void staged_differences(float *out, const float4 *rows, int chunks) {
    __shared__ float4 stages[3][192];
    int self = threadIdx.x;
    const float4 *row = rows + blockIdx.x * chunks * 192;
    float energy = 0;
    for (int chunk = -2; chunk < chunks; chunk++) {
        if (chunk + 2 < chunks) {
            __pipeline_memcpy_async(&stages[(chunk + 2) % 3][self], row + (chunk + 2) * 192 + self,
                                    16);
        }
        __pipeline_commit();
        if (chunk >= 0) {
            __pipeline_wait_prior(2);
            __syncthreads();
            const float *samples = &stages[chunk % 3][0].x;
            for (int i = self; i < 767; i += 192) {
                float difference = samples[i + 1] - samples[i];
                energy += difference * difference;
            }
            __syncthreads();
        }
    }
    out[thread_number()] = energy;
}

__global__ void diffuse_volume(float *out, const float *in, int nx, int ny, int nz) {
    int x = thread_number() + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    int z = blockIdx.z * blockDim.z + threadIdx.z + 1;
    if (x < nx - 1 && y < ny - 1 && z < nz - 1) {
        int i = (z * ny + y) * nx + x;
        out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] +
                                        in[i - nx * ny] + in[i + nx * ny]);
    }
}

inline void run_tiles(const Suite &suite) {
    suite.run("flip_naive", [] {
        constexpr int ROWS = 1211, COLUMNS = 1533;
        Buffer<float> in(ROWS * COLUMNS, between(0, 1, 1)), out(ROWS * COLUMNS);
        flip_naive<<<dim3((COLUMNS + 31) / 32, (ROWS + 7) / 8), dim3(32, 8)>>>(out, in, ROWS,
                                                                               COLUMNS);
    });
    suite.run("flip_tiled_doubles", [] {
        constexpr int ROWS = 47 * 32, COLUMNS = 67 * 32;
        Buffer<double> in(ROWS * COLUMNS, between(0, 1, 1)), out(ROWS * COLUMNS);
        flip_tiled_doubles<<<dim3(COLUMNS / 32, ROWS / 32), dim3(32, 4)>>>(out, in, ROWS, COLUMNS);
    });
    suite.run("product_naive", [] {
        constexpr int M = 410, N = 530, K = 190;
        Buffer<float> a(M * K, between(-1, 1, 1)), b(K * N, between(-1, 1, 2)), c(M * N);
        product_naive<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(c, a, b, M, N, K);
    });
    suite.run("product_three_by_three", [] {
        constexpr int M = 17 * 48, N = 21 * 48, K = 176;
        Buffer<float> a(M * K, between(-1, 1, 1)), b(K * N, between(-1, 1, 2)), c(M * N);
        product_three_by_three<<<dim3(N / 48, M / 48), dim3(16, 16)>>>(c, a, b, N, K);
    });
    suite.run("product_wmma", [] {
        constexpr int M = 864, N = 960, K = 400;
        Buffer<half> a(M * K, between(-1, 1, 1)), b(K * N, between(-1, 1, 2));
        Buffer<float> c(M * N);
        product_wmma<<<dim3(N / 80, M / 32), 160>>>(c, a, b, N, K);
    });
    suite.run("mma_bytes", [] {
        constexpr int THREADS = SMS * 384;
        Buffer<unsigned> operands(THREADS * 4, bits(1));
        Buffer<int> out(THREADS);
        mma_bytes<<<SMS, 384>>>(out, view_as<uint4>(operands), 230);
    });
    suite.run("staged_differences", [] {
        constexpr int ROWS = 330, CHUNKS = 39;
        Buffer<float> rows(ROWS * CHUNKS * 768, between(-1, 1, 1)), out(ROWS * 192);
        staged_differences<<<ROWS, 192>>>(out, view_as<float4>(rows), CHUNKS);
    });
    suite.run("diffuse_volume", [] {
        constexpr int NX = 219, NY = 150, NZ = 110;
        Buffer<float> in(NX * NY * NZ, between(0, 1, 1)), out(NX * NY * NZ);
        diffuse_volume<<<dim3((NX + 29) / 32, (NY + 1) / 4, (NZ - 1) / 2), dim3(32, 4, 2)>>>(
            out, in, NX, NY, NZ);
    });
}
