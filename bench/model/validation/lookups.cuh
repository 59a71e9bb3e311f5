// Gathers, searches and reuse in the caches.
#pragma once

#include "../common.cuh"

// A warp to a bag, and 128 floats to a row.
__global__ void embedding_bags(const float4 *table, const unsigned *rows, float4 *out,
                               int per_bag) {
    int bag = thread_number() / 32, lane = threadIdx.x % 32;
    float4 sum = {};
    for (int i = 0; i < per_bag; i++) {
        float4 v = table[rows[bag * per_bag + i] * 32 + lane];
        sum = {sum.x + v.x, sum.y + v.y, sum.z + v.z, sum.w + v.w};
    }
    out[thread_number()] = sum;
}

__global__ void search_sorted(const unsigned *keys, unsigned *queries, int count) {
    unsigned query = queries[thread_number()], at = 0;
    for (int step = count / 2; step > 0; step /= 2) {
        at += keys[at + step] <= query ? step : 0;
    }
    queries[thread_number()] = at;
}

// Key 0 marks an empty slot.
__global__ void join_probe(const uint2 *slots, const unsigned *keys, unsigned *out, unsigned mask) {
    unsigned key = keys[thread_number()], home = scramble(key), found = 0;
    for (int probe = 0; probe < 16; probe++) {
        uint2 slot = slots[(home + probe) & mask];
        if (slot.x == key || slot.x == 0) {
            found = slot.y;
            break;
        }
    }
    out[thread_number()] = found;
}

__global__ void rotate_bilinear(const float *in, float *out, int side, float c, float s) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    float middle = side * 0.5f, dx = x - middle, dy = y - middle;
    float u = middle + c * dx - s * dy, v = middle + s * dx + c * dy, value = 0;
    if (u >= 0 && v >= 0 && u < side - 1 && v < side - 1) {
        const float *p = in + int(v) * side + int(u);
        float a = u - int(u), b = v - int(v);
        value = (1 - b) * (p[0] + a * (p[1] - p[0])) + b * (p[side] + a * (p[side + 1] - p[side]));
    }
    out[y * side + x] = value;
}

// Each block scores one query of 512 floats against every item.
__global__ void best_match(const float4 *items, const float4 *queries, float *best, int count) {
    int lane = threadIdx.x % 32;
    float4 query[4];
    for (int i = 0; i < 4; i++) {
        query[i] = queries[blockIdx.x * 128 + i * 32 + lane];
    }
    float top = -INFINITY;
    for (int item = threadIdx.x / 32; item < count; item += blockDim.x / 32) {
        float score = 0;
        for (int i = 0; i < 4; i++) {
            float4 v = items[item * 128 + i * 32 + lane], q = query[i];
            score += v.x * q.x + v.y * q.y + v.z * q.z + v.w * q.w;
        }
        top = fmaxf(top, sum_lanes(score));
    }
    if (lane == 0) {
        best[thread_number() / 32] = top;
    }
}

inline void run_lookups(const Suite &suite) {
    suite.run("embedding_bags", [] {
        constexpr int ROWS = 100000, BAGS = 4096, PER_BAG = 26;
        Buffer<float> table(ROWS * 128, between(-1, 1, 1)), out(BAGS * 128);
        Buffer<unsigned> rows(BAGS * PER_BAG, [](size_t i) { return random_bits(i, 2) % ROWS; });
        embedding_bags<<<BAGS / 4, 128>>>(view_as<float4>(table), rows, view_as<float4>(out),
                                          PER_BAG);
    });
    suite.run("search_sorted", [] {
        constexpr int COUNT = 4 * MEGA, BLOCKS = 400;
        Buffer<unsigned> keys(COUNT, [](size_t i) { return i * 1024 + random_bits(i, 1) % 1024; });
        Buffer<unsigned> queries(BLOCKS * 256, bits(2));
        search_sorted<<<BLOCKS, 256>>>(keys, queries, COUNT);
    });
    suite.run("join_probe", [] {
        constexpr unsigned SLOTS = MEGA, BUILT = 450000, BLOCKS = 3600;
        std::vector<uint2> table(SLOTS);
        for (unsigned key = 1; key <= BUILT; key++) {
            unsigned at = scramble(key) % SLOTS;
            while (table[at].x) {
                at = (at + 1) % SLOTS;
            }
            table[at] = {key, key * 7};
        }
        Buffer<uint2> slots(SLOTS, items_of(table));
        Buffer<unsigned> keys(BLOCKS * 256,
                              [](size_t i) { return 1 + random_bits(i, 1) % (BUILT * 3 / 2); });
        Buffer<unsigned> out(BLOCKS * 256);
        join_probe<<<BLOCKS, 256>>>(slots, keys, out, SLOTS - 1);
    });
    suite.run("rotate_bilinear", [] {
        constexpr int SIDE = 1920;
        Buffer<float> in(SIDE * SIDE, between(0, 1, 1)), out(SIDE * SIDE);
        rotate_bilinear<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(in, out, SIDE, 0.6f, 0.8f);
    });
    suite.run("best_match", [] {
        constexpr int ITEMS = 600, QUERIES = 120;
        Buffer<float> items(ITEMS * 512, between(-1, 1, 1)),
            queries(QUERIES * 512, between(-1, 1, 2)), best(QUERIES * 24);
        best_match<<<QUERIES, 768>>>(view_as<float4>(items), view_as<float4>(queries), best, ITEMS);
    });
}
