// Tensor cores.
#pragma once

#include "../common.cuh"

#include <cuda_bf16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

// A times B transposed, in double-buffered tiles of 64 by 64.
__global__ void linear_bfloat(const nv_bfloat16 *a, const nv_bfloat16 *b, float *c, int depth) {
    __shared__ __align__(32) nv_bfloat16 tiles[2][2][64][40];
    auto fetch = [&](int step) {
        for (int i = threadIdx.x; i < 256; i += 128) {
            int row = i / 4, k = i % 4 * 8, along = row * depth + step * 32 + k;
            __pipeline_memcpy_async(&tiles[step & 1][0][row][k],
                                    a + blockIdx.y * 64 * depth + along, 16);
            __pipeline_memcpy_async(&tiles[step & 1][1][row][k],
                                    b + blockIdx.x * 64 * depth + along, 16);
        }
        __pipeline_commit();
    };
    int y = threadIdx.x / 64 * 32, x = threadIdx.x / 32 % 2 * 32, width = gridDim.x * 64;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    for (auto &sum : sums) {
        wmma::fill_fragment(sum, 0);
    }
    fetch(0);
    for (int step = 0; step < depth / 32; step++) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (step + 1 < depth / 32) {
            fetch(step + 1);
        }
        for (int k = 0; k < 32; k += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, nv_bfloat16, wmma::row_major> p[2];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, nv_bfloat16, wmma::col_major> q[2];
            for (int i = 0; i < 2; i++) {
                wmma::load_matrix_sync(p[i], &tiles[step & 1][0][y + 16 * i][k], 40);
                wmma::load_matrix_sync(q[i], &tiles[step & 1][1][x + 16 * i][k], 40);
            }
            for (int i = 0; i < 4; i++) {
                wmma::mma_sync(sums[i], p[i / 2], q[i % 2], sums[i]);
            }
        }
    }
    c += (blockIdx.y * 64 + y) * width + blockIdx.x * 64 + x;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        wmma::store_matrix_sync(c + i / 2 * 16 * width + i % 2 * 16, sums[i], width,
                                wmma::mem_row_major);
    }
}

// Each step's result is the next one's left operand.
__global__ void recurrent_tf32(float4 *states, const float2 *weights, int steps) {
    float4 s = states[thread_number()];
    float2 w = weights[threadIdx.x];
    for (int step = 0; step < steps; step++) {
        float4 d = {0.1f, 0.1f, 0.1f, 0.1f};
        asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
            "{%8,%9}, {%0,%1,%2,%3};"
            : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
            : "r"(__float_as_uint(s.x)), "r"(__float_as_uint(s.z)), "r"(__float_as_uint(s.y)),
              "r"(__float_as_uint(s.w)), "r"(__float_as_uint(w.x)), "r"(__float_as_uint(w.y)));
        s = {fmaxf(d.x, 0), fmaxf(d.y, 0), fmaxf(d.z, 0), fmaxf(d.w, 0)};
    }
    states[thread_number()] = s;
}

// A warp to a Gram matrix of 16 vectors. Warps share `sets` sets of vectors.
__global__ void gram_doubles(const double *vectors, double *grams, int length, int sets) {
    int warp = thread_number() / 32;
    const double *set = vectors + warp % sets * 16 * length;
    wmma::fragment<wmma::accumulator, 8, 8, 4, double> sums[4];
    for (auto &sum : sums) {
        wmma::fill_fragment(sum, 0);
    }
    for (int k = 0; k < length; k += 4) {
        wmma::fragment<wmma::matrix_a, 8, 8, 4, double, wmma::col_major> p[2];
        wmma::fragment<wmma::matrix_b, 8, 8, 4, double, wmma::row_major> q[2];
        for (int i = 0; i < 2; i++) {
            wmma::load_matrix_sync(p[i], set + k * 16 + i * 8, 16);
            wmma::load_matrix_sync(q[i], set + k * 16 + i * 8, 16);
        }
        for (int i = 0; i < 4; i++) {
            wmma::mma_sync(sums[i], p[i / 2], q[i % 2], sums[i]);
        }
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        wmma::store_matrix_sync(grams + warp * 256 + i * 64, sums[i], 8, wmma::mem_row_major);
    }
}

inline void run_tensors(const Suite &suite) {
    suite.run("linear_bfloat", [] {
        constexpr int ROWS = 1536, COLUMNS = 1280, DEPTH = 768;
        Buffer<nv_bfloat16> a(ROWS * DEPTH, between(-1, 1, 1)),
            b(COLUMNS * DEPTH, between(-1, 1, 2));
        Buffer<float> c(ROWS * COLUMNS);
        linear_bfloat<<<dim3(COLUMNS / 64, ROWS / 64), 128>>>(a, b, c, DEPTH);
    });
    suite.run("recurrent_tf32", [] {
        constexpr int BLOCKS = 390;
        Buffer<float> states(BLOCKS * 512, between(0, 1, 1)), weights(256, between(-0.3f, 0.3f, 2));
        recurrent_tf32<<<BLOCKS, 128>>>(view_as<float4>(states), view_as<float2>(weights), 640);
    });
    suite.run("gram_doubles", [] {
        constexpr int BLOCKS = 520, LENGTH = 384, SETS = 64;
        Buffer<double> vectors(SETS * 16 * LENGTH, between(-1, 1, 1)), grams(BLOCKS * 4 * 256);
        gram_doubles<<<BLOCKS, 128>>>(vectors, grams, LENGTH, SETS);
    });
}
