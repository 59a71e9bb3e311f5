// Databases, search and graphs.
#pragma once

#include "../common.cuh"

// TPC-H's sixth query. A column is read only in the rows that have passed the tests before it.
__global__ void discount_revenue(unsigned long long *revenue, const uint16_t *__restrict__ dates,
                                 const uint8_t *__restrict__ discounts,
                                 const uint8_t *__restrict__ quantities,
                                 const unsigned *__restrict__ prices, int rows) {
    constexpr int FIRST_DAY = 730, LAST_DAY = 1094;
    unsigned sum = 0;
    for (int row = thread_number(); row < rows; row += thread_count()) {
        if (dates[row] >= FIRST_DAY && dates[row] <= LAST_DAY && discounts[row] >= 5 &&
            discounts[row] <= 7 && quantities[row] < 24) {
            sum += prices[row] * discounts[row];
        }
    }
    sum = __reduce_add_sync(ALL_LANES, sum);
    if (threadIdx.x % 32 == 0) {
        atomicAdd(revenue, sum);
    }
}

constexpr int SUBSPACES = 16, CENTROIDS = 256;

// Nearest neighbours under product quantisation: each byte of a code picks a partial distance.
__global__ void scan_codes(unsigned long long *nearest, const uint4 *__restrict__ codes,
                           const float *__restrict__ tables, int count) {
    __shared__ float table[SUBSPACES * CENTROIDS];
    for (int i = threadIdx.x; i < SUBSPACES * CENTROIDS; i += blockDim.x) {
        table[i] = tables[blockIdx.y * SUBSPACES * CENTROIDS + i];
    }
    __syncthreads();
    unsigned long long best = UINT64_MAX; // the distance's bits, above the code's number
    for (int at = thread_number(); at < count; at += thread_count()) {
        uint4 code = codes[at];
        unsigned words[] = {code.x, code.y, code.z, code.w};
        float distance = 0;
#pragma unroll
        for (int i = 0; i < SUBSPACES; i++) {
            distance += table[i * CENTROIDS + (words[i / 4] >> i % 4 * 8 & 255)];
        }
        best = min(best, (unsigned long long)__float_as_uint(distance) << 32 | at);
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        best = min(best, __shfl_xor_sync(ALL_LANES, best, distance));
    }
    if (threadIdx.x % 32 == 0) {
        nearest[(blockIdx.y * thread_count() + thread_number()) / 32] = best;
    }
}

constexpr int PATH_TILE = 32;

// The last phase of a round of blocked Floyd-Warshall: paths through the pivot's 32 vertices.
__global__ void shortest_paths(int *lengths, int vertices, int pivot) {
    if (blockIdx.x == pivot || blockIdx.y == pivot) {
        return;
    }
    __shared__ int inward[PATH_TILE][PATH_TILE], onward[PATH_TILE][PATH_TILE];
    int x = threadIdx.x, column = thread_number(), top = blockIdx.y * PATH_TILE, best[4];
    for (int i = 0; i < 4; i++) {
        int y = threadIdx.y + 8 * i;
        inward[y][x] = lengths[(top + y) * vertices + pivot * PATH_TILE + x];
        onward[y][x] = lengths[(pivot * PATH_TILE + y) * vertices + column];
        best[i] = lengths[(top + y) * vertices + column];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < PATH_TILE; k++) {
        for (int i = 0; i < 4; i++) {
            best[i] = min(best[i], inward[threadIdx.y + 8 * i][k] + onward[k][x]);
        }
    }
    for (int i = 0; i < 4; i++) {
        lengths[(top + threadIdx.y + 8 * i) * vertices + column] = best[i];
    }
}

constexpr int ALPHABET = 32, STATES = 1500, FIRST_ACCEPTING = 1400;

// A thread runs a packet through a table of transitions, as an intrusion detector does.
__global__ void match_packets(int *matches, const uint4 *__restrict__ packets,
                              const uint16_t *__restrict__ transitions, int chunks) {
    int state = 0, found = 0;
    for (int chunk = 0; chunk < chunks; chunk++) {
        uint4 text = packets[thread_number() * chunks + chunk];
        unsigned words[] = {text.x, text.y, text.z, text.w};
#pragma unroll
        for (int i = 0; i < 16; i++) {
            state = transitions[state * ALPHABET + (words[i / 4] >> i % 4 * 8) % ALPHABET];
            found += state >= FIRST_ACCEPTING;
        }
    }
    matches[thread_number()] = found;
}

inline void run_queries(const Suite &suite) {
    suite.run("discount_revenue", [] {
        constexpr int ROWS = 3000 * KILO;
        Buffer<uint16_t> dates(ROWS, [](size_t i) { return scramble(i) % 2526; });
        Buffer<uint8_t> discounts(ROWS, [](size_t i) { return scramble(ROWS + i) % 11; });
        Buffer<uint8_t> quantities(ROWS, [](size_t i) { return 1 + scramble(~i) % 50; });
        Buffer<unsigned> prices(ROWS, [](size_t i) { return 900 + i % 100000; });
        Buffer<unsigned long long> revenue(1);
        discount_revenue<<<6 * SMS, 256>>>(revenue, dates, discounts, quantities, prices, ROWS);
    });
    suite.run("scan_codes", [] {
        constexpr int COUNT = 300000, QUERIES = 8, SLICES = 64;
        Buffer<uint32_t> codes(4 * COUNT, bits(1));
        Buffer<float> tables(QUERIES * SUBSPACES * CENTROIDS, between(0, 1, 2));
        Buffer<unsigned long long> nearest(QUERIES * SLICES * 256 / 32);
        scan_codes<<<dim3(SLICES, QUERIES), 256>>>(nearest, view_as<uint4>(codes), tables, COUNT);
    });
    suite.run("shortest_paths", [] {
        constexpr int TILES = 52, VERTICES = TILES * PATH_TILE;
        Buffer<int> lengths(VERTICES * VERTICES, [](size_t i) { return 1 + scramble(i) % 1000; });
        shortest_paths<<<dim3(TILES, TILES), dim3(PATH_TILE, 8)>>>(lengths, VERTICES, 17);
    });
    suite.run("match_packets", [] {
        constexpr int PACKETS = 48 * KILO, CHUNKS = 8;
        Buffer<uint32_t> packets(4 * CHUNKS * PACKETS, bits(1));
        // Most transitions fall back to a state near the root.
        Buffer<uint16_t> transitions(STATES * ALPHABET,
                                     [](size_t i) { return STATES * powf(random_unit(i, 2), 6); });
        Buffer<int> matches(PACKETS);
        match_packets<<<PACKETS / 128, 128>>>(matches, view_as<uint4>(packets), transitions,
                                              CHUNKS);
    });
}
