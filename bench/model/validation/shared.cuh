// Shared memory, barriers and shuffles.
#pragma once

#include "../common.cuh"

// Stockham, 512 points to a block.
__global__ void fourier_512(float2 *signals) {
    __shared__ float2 stage[2][512];
    int t = threadIdx.x, from = 0;
    float2 *signal = signals + blockIdx.x * 512;
    stage[0][t] = signal[t];
    stage[0][t + 256] = signal[t + 256];
    __syncthreads();
    for (int span = 1; span < 512; span *= 2, from ^= 1) {
        int k = t & (span - 1), to = 2 * t - k;
        float s, c;
        __sincosf(-3.14159265f / span * k, &s, &c);
        float2 a = stage[from][t], b = stage[from][t + 256];
        b = {b.x * c - b.y * s, b.x * s + b.y * c};
        stage[from ^ 1][to] = {a.x + b.x, a.y + b.y};
        stage[from ^ 1][to + span] = {a.x - b.x, a.y - b.y};
        __syncthreads();
    }
    signal[t] = stage[from][t];
    signal[t + 256] = stage[from][t + 256];
}

// Local alignment of two sequences of 128 letters, an antidiagonal at a time.
__global__ void align_wavefront(const uint8_t *letters, int *scores) {
    __shared__ int diagonals[2][129];
    __shared__ uint8_t other[128];
    int t = threadIdx.x, left = 0, corner = 0, best = 0;
    int mine = letters[blockIdx.x * 256 + t] & 3;
    other[t] = letters[blockIdx.x * 256 + 128 + t] & 3;
    for (int i = t; i < 129; i += 128) {
        diagonals[0][i] = diagonals[1][i] = 0;
    }
    __syncthreads();
    for (int d = 0; d < 255; d++) {
        if (d >= t && d - t < 128) {
            int up = diagonals[d & 1][t];
            left = max(max(corner + (mine == other[d - t] ? 2 : -1), 0), max(up, left) - 1);
            corner = up;
            best = max(best, left);
            diagonals[~d & 1][t + 1] = left;
        }
        __syncthreads();
    }
    scores[thread_number()] = best;
}

__global__ void table_cipher(uint4 *blocks, const unsigned *tables, int rounds) {
    __shared__ unsigned box[4][256];
    for (int i = 0; i < 4; i++) {
        box[i][threadIdx.x] = tables[i * 256 + threadIdx.x];
    }
    __syncthreads();
    auto column = [&](unsigned a, unsigned b, unsigned c, unsigned d) {
        return box[0][a & 255] ^ box[1][b >> 8 & 255] ^ box[2][c >> 16 & 255] ^ box[3][d >> 24];
    };
    uint4 v = blocks[thread_number()];
    for (int round = 0; round < rounds; round++) {
        v = {column(v.x, v.y, v.z, v.w) ^ round, column(v.y, v.z, v.w, v.x),
             column(v.z, v.w, v.x, v.y), column(v.w, v.x, v.y, v.z)};
    }
    blocks[thread_number()] = v;
}

// Floyd-Warshall on graphs of 32 nodes. Weights are not negative.
__global__ void all_pairs_paths(float *graphs) {
    __shared__ float distance[32][32];
    int x = threadIdx.x % 32, y = threadIdx.x / 32;
    float mine = distance[y][x] = graphs[thread_number()];
    for (int via = 0; via < 32; via++) {
        __syncthreads();
        float detour = distance[y][via] + distance[via][x];
        if (detour < mine) {
            distance[y][x] = mine = detour;
        }
    }
    graphs[thread_number()] = mine;
}

__global__ void bitonic_lanes(unsigned *keys) {
    unsigned key = keys[thread_number()], lane = threadIdx.x % 32;
#pragma unroll
    for (int run = 2; run <= 32; run *= 2) {
#pragma unroll
        for (int gap = run / 2; gap > 0; gap /= 2) {
            unsigned other = __shfl_xor_sync(ALL_LANES, key, gap);
            key = !(lane & run) == !(lane & gap) ? min(key, other) : max(key, other);
        }
    }
    keys[thread_number()] = key;
}

inline void run_shared(const Suite &suite) {
    suite.run("fourier_512", [] {
        constexpr int BLOCKS = 3000;
        Buffer<float> signals(BLOCKS * 1024, between(-1, 1, 1));
        fourier_512<<<BLOCKS, 256>>>(view_as<float2>(signals));
    });
    suite.run("align_wavefront", [] {
        constexpr int BLOCKS = 360;
        Buffer<uint8_t> letters(BLOCKS * 256, bits(1));
        Buffer<int> scores(BLOCKS * 128);
        align_wavefront<<<BLOCKS, 128>>>(letters, scores);
    });
    suite.run("table_cipher", [] {
        constexpr int BLOCKS = 1100;
        Buffer<unsigned> blocks(BLOCKS * 1024, bits(1)), tables(1024, bits(2));
        table_cipher<<<BLOCKS, 256>>>(view_as<uint4>(blocks), tables, 10);
    });
    suite.run("all_pairs_paths", [] {
        constexpr int BLOCKS = 900;
        Buffer<float> graphs(BLOCKS * 1024, between(1, 100, 1));
        all_pairs_paths<<<BLOCKS, 1024>>>(graphs);
    });
    suite.run("bitonic_lanes", [] {
        constexpr int BLOCKS = 7000;
        Buffer<unsigned> keys(BLOCKS * 384, bits(1));
        bitonic_lanes<<<BLOCKS, 384>>>(keys);
    });
}
