// Dense linear algebra, from plain loops to tensor cores.
#pragma once

#include "../common.cuh"

#include <cuda_bf16.h>
#include <mma.h>

// A thread walks a row, and the rows are a power of two apart.
__global__ void row_per_thread(float *y, const float *a, const float *x, int columns, int pitch) {
    int row = thread_number();
    float sum = 0;
    for (int j = 0; j < columns; j++) {
        sum += a[size_t(row) * pitch + j] * x[j];
    }
    y[row] = sum;
}

// The lower triangle of a'a. The sum stays in memory, as the pointers may alias.
__global__ void gram_in_memory(float *c, const float *a, int n, int depth) {
    int j = thread_number(), i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n && j <= i) {
        for (int k = 0; k < depth; k++) {
            c[i * n + j] += a[k * n + i] * a[k * n + j];
        }
    }
}

// A block factors a matrix of 40 by 40 without pivoting.
__global__ void factor_small_lu(float *matrices) {
    constexpr int N = 40;
    __shared__ float a[N][N];
    float *matrix = matrices + blockIdx.x * N * N;
    int row = threadIdx.x;
    for (int i = 0; i < N; i++) {
        a[i][row] = matrix[i * N + row];
    }
    for (int pivot = 0; pivot < N - 1; pivot++) {
        __syncthreads();
        if (row > pivot) {
            float factor = a[row][pivot] /= a[pivot][pivot];
            for (int j = pivot + 1; j < N; j++) {
                a[row][j] -= factor * a[pivot][j];
            }
        }
    }
    __syncthreads();
    for (int i = 0; i < N; i++) {
        matrix[i * N + row] = a[i][row];
    }
}

__device__ inline void load_four_matrices(unsigned (&to)[4], const void *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row)))
                 : "memory");
}

__device__ inline void mma_bf16(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
        "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// Four warps make 64 by 64 of ab'. A row of either input has `chunks` times eight numbers.
__global__ void product_ldmatrix(float2 *c, const uint4 *a, const uint4 *b, int n, int chunks) {
    __shared__ uint4 left[64][9], right[64][9];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float sums[8][4] = {};
    for (int first = 0; first < chunks; first += 8) {
        for (int pass = 0; pass < 4; pass++) {
            int row = pass * 16 + threadIdx.x / 8, chunk = threadIdx.x % 8;
            left[row][chunk] = a[(blockIdx.y * 64 + row) * chunks + first + chunk];
            right[row][chunk] = b[(blockIdx.x * 64 + row) * chunks + first + chunk];
        }
        __syncthreads();
        for (int k = 0; k < 8; k += 2) {
            unsigned x[4], y[4];
            load_four_matrices(x, &left[warp * 16 + lane % 16][k + lane / 16]);
            for (int j = 0; j < 4; j++) {
                load_four_matrices(y, &right[j * 16 + lane % 16][k + lane / 16]);
                mma_bf16(sums[2 * j], x, y[0], y[2]);
                mma_bf16(sums[2 * j + 1], x, y[1], y[3]);
            }
        }
        __syncthreads();
    }
    int row = blockIdx.y * 64 + warp * 16 + lane / 4;
    for (int j = 0; j < 8; j++) {
        int pair = blockIdx.x * 32 + j * 4 + lane % 4;
        c[row * n / 2 + pair] = {sums[j][0], sums[j][1]};
        c[(row + 8) * n / 2 + pair] = {sums[j][2], sums[j][3]};
    }
}

// A warp takes 16 rows through layers of 16 by 16 weights.
__global__ void layers_tf32(float *rows, const float *weights, int layers) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) float staged[4][16 * 20];
    float *mine = staged[threadIdx.x / 32], *home = rows + thread_number() / 32 * 256;
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a;
    fragment<matrix_b, 16, 16, 8, precision::tf32, col_major> b;
    fragment<accumulator, 16, 16, 8, float> c;
    load_matrix_sync(c, home, 16, mem_row_major);
    for (int layer = 0; layer < layers; layer++) {
        store_matrix_sync(mine, c, 20, mem_row_major);
        __syncwarp();
        for (int k = 0; k < 16; k += 8) {
            load_matrix_sync(a, mine + k, 20);
            load_matrix_sync(b, weights + layer * 256 + k, 16);
            for (int i = 0; i < a.num_elements; i++) {
                a.x[i] = __float_to_tf32(fmaxf(a.x[i], 0));
            }
            mma_sync(c, a, b, c);
        }
        __syncwarp();
    }
    store_matrix_sync(home, c, 16, mem_row_major);
}

// A warp makes 24 by 24 of ab'.
__global__ void product_mma_doubles(double *c, const double *a, const double *b, int n, int depth) {
    using namespace nvcuda::wmma;
    int row = blockIdx.y * 24, column = thread_number() / 32 * 24;
    fragment<matrix_a, 8, 8, 4, double, row_major> x[3];
    fragment<matrix_b, 8, 8, 4, double, col_major> y[3];
    fragment<accumulator, 8, 8, 4, double> sums[9];
    for (auto &sum : sums) {
        fill_fragment(sum, 0);
    }
    for (int k = 0; k < depth; k += 4) {
        for (int i = 0; i < 3; i++) {
            load_matrix_sync(x[i], a + (row + 8 * i) * depth + k, depth);
            load_matrix_sync(y[i], b + (column + 8 * i) * depth + k, depth);
        }
        for (int i = 0; i < 9; i++) {
            mma_sync(sums[i], x[i / 3], y[i % 3], sums[i]);
        }
    }
    for (int i = 0; i < 9; i++) {
        store_matrix_sync(c + (row + i / 3 * 8) * n + column + i % 3 * 8, sums[i], n,
                          mem_row_major);
    }
}

// A thread scores its vector of 64 bytes against every query.
__global__ void best_dp4a(int *out, const int4 *vectors, const int4 *queries) {
    __shared__ int4 staged[64 * 4];
    staged[threadIdx.x] = queries[threadIdx.x];
    int4 mine[4];
    for (int i = 0; i < 4; i++) {
        mine[i] = vectors[i * thread_count() + thread_number()];
    }
    __syncthreads();
    int best = 0;
    for (int query = 0; query < 64; query++) {
        int dot = 0;
        for (int i = 0; i < 4; i++) {
            int4 q = staged[query * 4 + i], v = mine[i];
            dot = __dp4a(q.x, v.x, __dp4a(q.y, v.y, __dp4a(q.z, v.z, __dp4a(q.w, v.w, dot))));
        }
        best = max(best, dot);
    }
    out[thread_number()] = best;
}

inline void run_matrices(const Suite &suite) {
    suite.run("row_per_thread", [] {
        constexpr int ROWS = 8192, COLUMNS = 400, PITCH = 1024;
        Buffer<float> a(ROWS * PITCH, between(-1, 1, 1)), x(COLUMNS, between(-1, 1, 2)), y(ROWS);
        row_per_thread<<<ROWS / 64, 64>>>(y, a, x, COLUMNS, PITCH);
    });
    suite.run("gram_in_memory", [] {
        constexpr int N = 730, DEPTH = 60;
        Buffer<float> a(N * DEPTH, between(-1, 1, 1)), c(N * N);
        gram_in_memory<<<dim3((N + 31) / 32, (N + 7) / 8), dim3(32, 8)>>>(c, a, N, DEPTH);
    });
    suite.run("factor_small_lu", [] {
        constexpr int COUNT = 500;
        Buffer<float> matrices(COUNT * 1600,
                               [](size_t i) { return random_unit(i, 1) + 50 * !(i % 1600 % 41); });
        factor_small_lu<<<COUNT, 40>>>(matrices);
    });
    suite.run("product_ldmatrix", [] {
        constexpr int M = 23 * 64, N = 21 * 64, K = 12 * 64;
        Buffer<nv_bfloat16> a(M * K, between(-1, 1, 1)), b(N * K, between(-1, 1, 2));
        Buffer<float2> c(M * N / 2);
        product_ldmatrix<<<dim3(N / 64, M / 64), 128>>>(c, view_as<uint4>(a), view_as<uint4>(b), N,
                                                        K / 8);
    });
    suite.run("layers_tf32", [] {
        constexpr int BLOCKS = 640, LAYERS = 36;
        Buffer<float> rows(BLOCKS * 1024, between(-1, 1, 1));
        Buffer<float> weights(LAYERS * 256, between(-0.1f, 0.1f, 2));
        layers_tf32<<<BLOCKS, 128>>>(rows, weights, LAYERS);
    });
    suite.run("product_mma_doubles", [] {
        constexpr int M = 43 * 24, N = 12 * 96, DEPTH = 172;
        Buffer<double> a(M * DEPTH, between(-1, 1, 1)), b(N * DEPTH, between(-1, 1, 2)), c(M * N);
        product_mma_doubles<<<dim3(N / 96, M / 24), 128>>>(c, a, b, N, DEPTH);
    });
    suite.run("best_dp4a", [] {
        constexpr int BLOCKS = 620;
        Buffer<unsigned> vectors(BLOCKS * 256 * 16, bits(1)), queries(1024, bits(2));
        Buffer<int> out(BLOCKS * 256);
        best_dp4a<<<BLOCKS, 256>>>(out, view_as<int4>(vectors), view_as<int4>(queries));
    });
}
