// Whole steps of applications, with mixed limits.
#pragma once

#include "../common.cuh"

// D2Q9, on a torus.
__global__ void lattice_boltzmann(const float *in, float *out, int width, int height) {
    int x = thread_number(), y = blockIdx.y, area = width * height;
    int columns[3] = {x + 1 == width ? 0 : x + 1, x, x ? x - 1 : width - 1};
    int rows[3] = {y + 1 == height ? 0 : y + 1, y, y ? y - 1 : height - 1};
    float f[9], density = 0, u = 0, v = 0;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        f[i] = in[i * area + rows[i / 3] * width + columns[i % 3]];
        density += f[i];
        u += (i % 3 - 1) * f[i];
        v += (i / 3 - 1) * f[i];
    }
    u /= density;
    v /= density;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        float weight = i == 4 ? 4 / 9.f : i % 2 ? 1 / 9.f : 1 / 36.f;
        float along = 3 * ((i % 3 - 1) * u + (i / 3 - 1) * v);
        float rest = weight * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
        out[i * area + y * width + x] = f[i] + 1.2f * (rest - f[i]);
    }
}

// Eight lanes to a node.
__global__ void pull_ranks(const int *starts, const int *sources, const float *shares,
                           float *ranks) {
    int node = thread_number() / 8;
    float sum = 0;
    for (int i = starts[node] + threadIdx.x % 8; i < starts[node + 1]; i += 8) {
        sum += shares[sources[i]];
    }
    sum = sum_lanes<8>(sum);
    if (threadIdx.x % 8 == 0) {
        ranks[node] = 0.15f + 0.85f * sum;
    }
}

// A warp to a row of 1024.
__global__ void softmax_rows(const half2 *in, half2 *out) {
    int first = thread_number() / 32 * 512 + threadIdx.x % 32;
    float2 v[16];
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < 16; i++) {
        v[i] = __half22float2(in[first + 32 * i]);
        top = fmaxf(top, fmaxf(v[i].x, v[i].y));
    }
    for (int gap = 16; gap > 0; gap /= 2) {
        top = fmaxf(top, __shfl_xor_sync(ALL_LANES, top, gap));
    }
    for (float2 &p : v) {
        p = {__expf(p.x - top), __expf(p.y - top)};
        sum += p.x + p.y;
    }
    float scale = 1 / sum_lanes(sum);
    for (int i = 0; i < 16; i++) {
        out[first + 32 * i] = __floats2half2_rn(v[i].x * scale, v[i].y * scale);
    }
}

// The input has a border of two pixels.
__global__ void bilateral_filter(const float *in, float *out, int width) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    const float *centre = in + (y + 2) * (width + 4) + x + 2;
    float sum = 0, weights = 0;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            float value = centre[dy * (width + 4) + dx], gap = value - *centre;
            float weight = __expf(-8 * gap * gap - 0.2f * (dx * dx + dy * dy));
            sum += weight * value;
            weights += weight;
        }
    }
    out[y * width + x] = sum / weights;
}

// Four-bit weights, a warp to a row.
__global__ void nibble_matrix_vector(const unsigned *weights, const uint4 *vector, float *out,
                                     int words) {
    int row = thread_number() / 32;
    float sum = 0;
#pragma unroll 4
    for (int i = threadIdx.x % 32; i < words; i += 32) {
        unsigned word = weights[row * words + i];
        uint4 packed = vector[i];
        half2 x[4], partial = __float2half2_rn(0);
        memcpy(x, &packed, sizeof x);
        for (int k = 0; k < 4; k++) {
            unsigned biased = (word >> 4 * k & 0x000f000f) | 0x64006400; // 1024 plus each nibble
            half2 w;
            memcpy(&w, &biased, sizeof w);
            partial = __hfma2(w - __float2half2_rn(1032), x[k], partial);
        }
        sum += __low2float(partial) + __high2float(partial);
    }
    sum = sum_lanes(sum);
    if (threadIdx.x % 32 == 0) {
        out[row] = sum;
    }
}

// Complete trees of depth 10. A node is a feature and a threshold.
__global__ void forest_votes(const uint2 *nodes, const unsigned *features, unsigned *votes,
                             int trees) {
    unsigned total = 0;
    for (int tree = 0; tree < trees; tree++) {
        unsigned at = 1;
        for (int level = 0; level < 10; level++) {
            uint2 node = nodes[tree * 1024 + at];
            at = 2 * at + (features[thread_number() * 16 + node.x % 16] > node.y);
        }
        total += at & 1;
    }
    votes[thread_number()] = total;
}

// Each warp packs the rows that pass at the start of its own segment.
__global__ void select_rows(const int *dates, const float *amounts, float *out, int *counts,
                            int per_warp) {
    int warp = thread_number() / 32, lane = threadIdx.x % 32, first = warp * per_warp, kept = 0;
    for (int i = first + lane; i < first + per_warp; i += 32) {
        bool passes = dates[i] >= 100 && dates[i] < 130;
        unsigned mask = __ballot_sync(ALL_LANES, passes);
        if (passes) {
            out[first + kept + __popc(mask & ((1u << lane) - 1))] = amounts[i];
        }
        kept += __popc(mask);
    }
    if (lane == 0) {
        counts[warp] = kept;
    }
}

inline void run_applications(const Suite &suite) {
    suite.run("lattice_boltzmann", [] {
        constexpr int WIDTH = 1280, HEIGHT = 720;
        Buffer<float> in(WIDTH * HEIGHT * 9, between(0.1f, 0.12f, 1)), out(WIDTH * HEIGHT * 9);
        lattice_boltzmann<<<dim3(WIDTH / 128, HEIGHT), 128>>>(in, out, WIDTH, HEIGHT);
    });
    suite.run("pull_ranks", [] {
        constexpr int NODES = 128000;
        auto rows = row_starts(
            NODES, [](int node) { return int(3 / sqrtf(random_unit(node, 1) + 0.0005f)) * 2; });
        Buffer<int> starts(NODES + 1, items_of(rows));
        Buffer<int> sources(rows.back(), [](size_t i) { return random_bits(i, 2) % NODES; });
        Buffer<float> shares(NODES, between(0, 1, 3)), ranks(NODES);
        pull_ranks<<<NODES / 32, 256>>>(starts, sources, shares, ranks);
    });
    suite.run("softmax_rows", [] {
        constexpr int ROWS = 8000;
        Buffer<half> in(ROWS * 1024, between(-4, 4, 1)), out(ROWS * 1024);
        softmax_rows<<<ROWS / 4, 128>>>(view_as<half2>(in), view_as<half2>(out));
    });
    suite.run("bilateral_filter", [] {
        constexpr int WIDTH = 1024, HEIGHT = 768;
        Buffer<float> in((WIDTH + 4) * (HEIGHT + 4), between(0, 1, 1)), out(WIDTH * HEIGHT);
        bilateral_filter<<<dim3(WIDTH / 32, HEIGHT / 4), dim3(32, 4)>>>(in, out, WIDTH);
    });
    suite.run("nibble_matrix_vector", [] {
        constexpr int ROWS = 11008, WORDS = 512;
        Buffer<unsigned> weights(ROWS * WORDS, bits(1));
        Buffer<half> vector(WORDS * 8, between(-1, 1, 2));
        Buffer<float> out(ROWS);
        nibble_matrix_vector<<<ROWS / 8, 256>>>(weights, view_as<uint4>(vector), out, WORDS);
    });
    suite.run("forest_votes", [] {
        constexpr int BLOCKS = 320, TREES = 10;
        Buffer<unsigned> nodes(TREES * 2048, bits(1)), features(BLOCKS * 128 * 16, bits(2)),
            votes(BLOCKS * 128);
        forest_votes<<<BLOCKS, 128>>>(view_as<uint2>(nodes), features, votes, TREES);
    });
    suite.run("select_rows", [] {
        constexpr int BLOCKS = 1000, PER_WARP = 640, COUNT = BLOCKS * 8 * PER_WARP;
        Buffer<int> dates(COUNT, [](size_t i) { return random_bits(i, 1) % 365; }),
            counts(BLOCKS * 8);
        Buffer<float> amounts(COUNT, between(0, 500, 2)), out(COUNT);
        select_rows<<<BLOCKS, 256>>>(dates, amounts, out, counts, PER_WARP);
    });
}
