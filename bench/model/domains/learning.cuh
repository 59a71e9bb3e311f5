// Layers and optimisers of neural networks.
#pragma once

#include "../common.cuh"

#include <mma.h>

// One AdamW step with master weights in floats, and gradients and working weights in halves.
__global__ void adam_update(half *working, float *weights, float *means, float *squares,
                            const half *__restrict__ gradients, float rate, float decay) {
    unsigned i = thread_number();
    float gradient = gradients[i];
    float mean = 0.9f * means[i] + 0.1f * gradient;
    float square = 0.999f * squares[i] + 0.001f * gradient * gradient;
    float weight = weights[i] * (1 - rate * decay) - rate * mean / (sqrtf(square) + 1e-8f);
    means[i] = mean;
    squares[i] = square;
    weights[i] = weight;
    working[i] = weight;
}

// Rotates queries by their position. A block is one warp, for one head of one token.
__global__ void rotary_embedding(half2 *queries, const half2 *__restrict__ cosines,
                                 const half2 *__restrict__ sines, const int *positions) {
    half2 *head = queries + (blockIdx.y * gridDim.x + blockIdx.x) * 64;
    int lane = threadIdx.x, angle = positions[blockIdx.y] * 32 + lane;
    half2 low = head[lane], high = head[32 + lane];
    head[lane] = low * cosines[angle] - high * sines[angle];
    head[32 + lane] = high * cosines[angle] + low * sines[angle];
}

constexpr int EXPERTS = 128, CHOSEN = 6;

// A warp picks a token's best experts, weighs them by softmax, and counts the load on each.
__global__ void route_experts(float *weights, int *choices, int *loads,
                              const float *__restrict__ logits) {
    int token = thread_number() / 32, lane = threadIdx.x % 32, choice = 0;
    float scores[EXPERTS / 32], weight = 0;
    for (int i = 0; i < EXPERTS / 32; i++) {
        scores[i] = __expf(logits[token * EXPERTS + 32 * i + lane]);
    }
    for (int rank = 0; rank < CHOSEN; rank++) {
        float best = -1;
        int expert = 0;
        auto consider = [&](float score, int other) {
            if (score > best || (score == best && other < expert)) {
                best = score;
                expert = other;
            }
        };
        for (int i = 0; i < EXPERTS / 32; i++) {
            consider(scores[i], 32 * i + lane);
        }
        for (int distance = 16; distance > 0; distance /= 2) {
            consider(__shfl_xor_sync(ALL_LANES, best, distance),
                     __shfl_xor_sync(ALL_LANES, expert, distance));
        }
        for (int i = 0; i < EXPERTS / 32; i++) {
            scores[i] = 32 * i + lane == expert ? 0 : scores[i];
        }
        weight = lane == rank ? best : weight;
        choice = lane == rank ? expert : choice;
    }
    weight /= sum_lanes(weight);
    if (lane < CHOSEN) {
        weights[token * CHOSEN + lane] = weight;
        choices[token * CHOSEN + lane] = choice;
        atomicAdd(&loads[choice], 1);
    }
}

// The input transform of Winograd's F(2x2, 3x3). A thread spreads a 4 by 4 patch over 16 matrices.
__global__ void winograd_input(float *out, const float *__restrict__ planes, int side) {
    int tiles = side / 2, self = thread_number(), plane = self / (tiles * tiles);
    int top = self / tiles % tiles * 2 - 1, left = self % tiles * 2 - 1;
    float rows[4][4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float d[4];
#pragma unroll
        for (int j = 0; j < 4; j++) {
            unsigned y = top + i, x = left + j;
            d[j] = y < side && x < side ? planes[(plane * side + y) * side + x] : 0;
        }
        rows[i][0] = d[0] - d[2];
        rows[i][1] = d[1] + d[2];
        rows[i][2] = d[2] - d[1];
        rows[i][3] = d[1] - d[3];
    }
#pragma unroll
    for (int j = 0; j < 4; j++) {
        out[j * thread_count() + self] = rows[0][j] - rows[2][j];
        out[(4 + j) * thread_count() + self] = rows[1][j] + rows[2][j];
        out[(8 + j) * thread_count() + self] = rows[2][j] - rows[1][j];
        out[(12 + j) * thread_count() + self] = rows[1][j] - rows[3][j];
    }
}

constexpr int PRUNED_TILE = 64, PRUNED_PITCH = 72;
using PrunedPanel = half[PRUNED_TILE][PRUNED_PITCH];

__device__ inline void stage_tile(PrunedPanel &panel, const half *corner, int pitch) {
    for (int chunk = threadIdx.x; chunk < PRUNED_TILE * 8; chunk += 128) {
        int row = chunk / 8, column = chunk % 8 * 8;
        __pipeline_memcpy_async(&panel[row][column], corner + row * pitch + column, 16);
    }
}

// Weights pruned to `kept` tiles in each row of tiles, times dense activations, on tensor cores.
__global__ void block_sparse_linear(float *out, const half *tiles, const int *columns,
                                    const half *activations, int kept, int width) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) PrunedPanel weights[2], inputs[2];
    int left = blockIdx.x * PRUNED_TILE, down = threadIdx.x / 32 * 16;
    auto fetch = [&](int step) {
        if (step < kept) {
            int tile = blockIdx.y * kept + step;
            stage_tile(weights[step % 2], tiles + tile * PRUNED_TILE * PRUNED_TILE, PRUNED_TILE);
            stage_tile(inputs[step % 2], activations + columns[tile] * PRUNED_TILE * width + left,
                       width);
        }
        __pipeline_commit();
    };
    fragment<accumulator, 16, 16, 16, float> sums[4];
    for (auto &sum : sums) {
        fill_fragment(sum, 0);
    }
    fetch(0);
    for (int step = 0; step < kept; step++) {
        fetch(step + 1);
        __pipeline_wait_prior(1);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < PRUNED_TILE; k += 16) {
            fragment<matrix_a, 16, 16, 16, half, row_major> a;
            load_matrix_sync(a, &weights[step % 2][down][k], PRUNED_PITCH);
#pragma unroll
            for (int i = 0; i < 4; i++) {
                fragment<matrix_b, 16, 16, 16, half, row_major> b;
                load_matrix_sync(b, &inputs[step % 2][k][16 * i], PRUNED_PITCH);
                mma_sync(sums[i], a, b, sums[i]);
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float *corner = out + (blockIdx.y * PRUNED_TILE + down) * width + left + 16 * i;
        store_matrix_sync(corner, sums[i], width, mem_row_major);
    }
}

inline void run_learning(const Suite &suite) {
    // Halves from 1/16 to 1/8 of either sign, two to a word.
    auto small_halves = [](size_t i) { return (random_bits(i, 1) & 0x83ff83ff) | 0x2c002c00; };
    suite.run("adam_update", [=] {
        constexpr int COUNT = 2200 * KILO;
        Buffer<uint32_t> gradients(COUNT / 2, small_halves);
        Buffer<float> weights(COUNT), means(COUNT), squares(COUNT);
        Buffer<half> working(COUNT);
        adam_update<<<COUNT / 512, 512>>>(working, weights, means, squares,
                                          view_as<half>(gradients), 1e-3f, 0.01f);
    });
    suite.run("rotary_embedding", [=] {
        constexpr int TOKENS = 640, HEADS = 28, CONTEXT = 4096;
        Buffer<uint32_t> queries(TOKENS * HEADS * 64, small_halves);
        Buffer<uint32_t> cosines(CONTEXT * 32, small_halves), sines(CONTEXT * 32, small_halves);
        Buffer<int> positions(TOKENS, [](size_t i) { return random_bits(i, 2) % CONTEXT; });
        rotary_embedding<<<dim3(HEADS, TOKENS), 32>>>(
            view_as<half2>(queries), view_as<half2>(cosines), view_as<half2>(sines), positions);
    });
    suite.run("route_experts", [] {
        constexpr int TOKENS = 9 * KILO;
        Buffer<float> logits(TOKENS * EXPERTS, between(-4, 4, 1)), weights(TOKENS * CHOSEN);
        Buffer<int> choices(TOKENS * CHOSEN), loads(EXPERTS);
        route_experts<<<TOKENS / 4, 128>>>(weights, choices, loads, logits);
    });
    suite.run("winograd_input", [] {
        constexpr int PLANES = 768, SIDE = 56, PIXELS = PLANES * SIDE * SIDE;
        Buffer<float> planes(PIXELS, between(0, 1, 1)), out(4 * PIXELS);
        winograd_input<<<PIXELS / 4 / 256, 256>>>(out, planes, SIDE);
    });
    suite.run("block_sparse_linear", [=] {
        constexpr int DOWN = 48, KEPT = 12, SPACING = 4, WIDTH = 768;
        Buffer<uint32_t> tiles(DOWN * KEPT * PRUNED_TILE * PRUNED_TILE / 2, small_halves);
        Buffer<uint32_t> activations(KEPT * SPACING * PRUNED_TILE * WIDTH / 2, small_halves);
        Buffer<int> columns(
            DOWN * KEPT, [](size_t i) { return i % KEPT * SPACING + random_bits(i, 2) % SPACING; });
        Buffer<float> out(DOWN * PRUNED_TILE * WIDTH);
        block_sparse_linear<<<dim3(WIDTH / PRUNED_TILE, DOWN), 128>>>(
            out, view_as<half>(tiles), columns, view_as<half>(activations), KEPT, WIDTH);
    });
}
