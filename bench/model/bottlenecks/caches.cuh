// Indirect access, and reuse from the L2, L1, constant and texture caches.
#pragma once

#include "../common.cuh"

constexpr int FEATURES = 24;

__global__ void gather_short_rows(float *out, const float *table, const int *rows, int count) {
    int i = thread_number();
    if (i < count * FEATURES) {
        out[i] = table[rows[i / FEATURES] * FEATURES + i % FEATURES];
    }
}

__global__ void scatter_pairs(int2 *out, const int *keys, const int *places, int count) {
    int i = thread_number();
    if (i < count) {
        out[places[i]] = {keys[i], i};
    }
}

__global__ void bloom_probes(int *hits, const unsigned *__restrict__ filter, unsigned words) {
    unsigned hash = thread_number();
    int found = 0;
    for (int probe = 0; probe < 11; probe++) {
        hash = scramble(hash + 0x9e3779b9);
        found += filter[__umulhi(hash, words)] >> hash % 32 & 1;
    }
    hits[thread_number()] = found;
}

// Each block compares its own window of the signal, which fits L2 but not L1, with one level.
__global__ void sweep_windows(float *out, const float2 *__restrict__ signal, int window, int hop) {
    const float2 *start = signal + blockIdx.x * 37 % gridDim.x * hop;
    float level = blockIdx.x * 0.001f, distance = 0;
    for (int i = threadIdx.x; i < window; i += blockDim.x) {
        float2 v = start[i];
        distance += fabsf(v.x - level) + fabsf(v.y - level);
    }
    out[thread_number()] = distance;
}

// The transitions take 22 KB.
__global__ void step_automata(int *out, const unsigned short *__restrict__ next, int states,
                              int steps) {
    unsigned input = scramble(thread_number());
    int state = thread_number() % states;
    for (int step = 0; step < steps; step++) {
        state = next[state * 16 + (input >> 28)];
        input = input * 1664525 + 1013904223;
    }
    out[thread_number()] = state;
}

struct ListNode {
    int next, weight;
};

__global__ void walk_lists(int *out, const ListNode *nodes, int spacing, int hops) {
    int at = thread_number() * spacing, total = 0;
    for (int hop = 0; hop < hops; hop++) {
        total += nodes[at].weight;
        at = nodes[at].next;
    }
    out[thread_number()] = total;
}

__constant__ float step_gains[12];

__global__ void constant_gains(float *out, const unsigned *codes, int rounds) {
    unsigned code = codes[thread_number()];
    float level = 0;
    for (int round = 0; round < rounds; round++) {
        level = 0.9f * level + step_gains[__umulhi(code, 12)];
        code = code * 69069 + 1;
    }
    out[thread_number()] = level;
}

__global__ void spin_blur(float *out, cudaTextureObject_t image, int width, int height) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    float u = x - width / 2, v = y - height / 2, sum = 0;
    for (int tap = 0; tap < 9; tap++) {
        sum += tex2D<float>(image, u + width / 2, v + height / 2);
        float turned = 0.99995f * u - 0.01f * v;
        v = 0.01f * u + 0.99995f * v;
        u = turned;
    }
    out[y * width + x] = sum * (1.0f / 9);
}

inline void run_caches(const Suite &suite) {
    suite.run("gather_short_rows", [] {
        constexpr int ROWS = 500'009, COUNT = 141'000;
        Buffer<float> table(ROWS * FEATURES, between(-1, 1, 1)), out(COUNT * FEATURES);
        Buffer<int> rows(COUNT, [](size_t i) { return random_bits(i, 2) % ROWS; });
        gather_short_rows<<<(COUNT * FEATURES + 255) / 256, 256>>>(out, table, rows, COUNT);
    });
    suite.run("scatter_pairs", [] {
        constexpr int COUNT = 910'000;
        std::vector<int> order(COUNT);
        std::iota(order.begin(), order.end(), 0);
        for (int i = COUNT - 1; i > 0; i--) {
            std::swap(order[i], order[random_bits(i, 1) % (i + 1)]);
        }
        Buffer<int> keys(COUNT, bits(2)), places(COUNT, items_of(order));
        Buffer<int2> out(COUNT);
        scatter_pairs<<<(COUNT + 223) / 224, 224>>>(out, keys, places, COUNT);
    });
    suite.run("bloom_probes", [] {
        constexpr int WORDS = 1'300'021, BLOCKS = 1150;
        Buffer<unsigned> filter(WORDS, bits(1));
        Buffer<int> hits(BLOCKS * 256);
        bloom_probes<<<BLOCKS, 256>>>(hits, filter, WORDS);
    });
    suite.run("sweep_windows", [] {
        constexpr int BLOCKS = 250, WINDOW = 57'600, HOP = 2400;
        Buffer<float> signal(2 * (BLOCKS * HOP + WINDOW), between(0, 1, 1)), out(BLOCKS * 640);
        sweep_windows<<<BLOCKS, 640>>>(out, view_as<float2>(signal), WINDOW, HOP);
    });
    suite.run("step_automata", [] {
        constexpr int STATES = 701, BLOCKS = SMS * 6;
        Buffer<unsigned short> next(STATES * 16,
                                    [](size_t i) { return random_bits(i, 1) % STATES; });
        Buffer<int> out(BLOCKS * 160);
        step_automata<<<BLOCKS, 160>>>(out, next, STATES, 150);
    });
    suite.run("walk_lists", [] {
        constexpr int NODES = 9'000'011, BLOCKS = 45;
        Buffer<ListNode> nodes(
            NODES, [](size_t i) { return ListNode{int(random_bits(i, 1) % NODES), int(i % 97)}; });
        Buffer<int> out(BLOCKS * 32);
        walk_lists<<<BLOCKS, 32>>>(out, nodes, NODES / (BLOCKS * 32), 53);
    });
    suite.run("constant_gains", [] {
        constexpr int BLOCKS = 500;
        const float gains[12] = {-9, -6, -4, -2, -1, -0.5f, 0.5f, 1, 2, 4, 6, 9};
        require(cudaMemcpyToSymbol(step_gains, gains, sizeof gains));
        Buffer<unsigned> codes(BLOCKS * 192, bits(1));
        Buffer<float> out(BLOCKS * 192);
        constant_gains<<<BLOCKS, 192>>>(out, codes, 70);
    });
    suite.run("spin_blur", [] {
        constexpr int WIDTH = 1408, HEIGHT = 936;
        Buffer<float> pixels(WIDTH * HEIGHT, between(0, 1, 1)), out(WIDTH * HEIGHT);
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {pixels.items, cudaCreateChannelDesc<float>(), WIDTH, HEIGHT,
                                WIDTH * sizeof(float)};
        cudaTextureDesc sampling = {};
        sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
        sampling.filterMode = cudaFilterModeLinear;
        cudaTextureObject_t image;
        require(cudaCreateTextureObject(&image, &resource, &sampling, nullptr));
        spin_blur<<<dim3(WIDTH / 16, HEIGHT / 12), dim3(16, 12)>>>(out, image, WIDTH, HEIGHT);
        require(cudaDeviceSynchronize());
        require(cudaDestroyTextureObject(image));
    });
}
