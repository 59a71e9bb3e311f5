// Stress kernels for DRAM and the caches. Data that steers nothing is left at zero.
#pragma once

#include "../common.cuh"

// Only reads. Each warp streams through a stripe of its own.
__global__ void stripe_checksums(unsigned *sums, const uint2 *__restrict__ data, int length) {
    unsigned warp = thread_number() / 32, lane = threadIdx.x % 32, sum = 0;
#pragma unroll 8
    for (int i = lane; i < length; i += 32) {
        sum = 31 * sum + fold(data[warp * length + i]);
    }
    sum = __reduce_xor_sync(ALL_LANES, sum);
    if (lane == 0) {
        sums[warp] = sum;
    }
}

// Writes four bytes for each one that it reads.
__global__ void widen_samples(float4 *out, const char4 *__restrict__ in, float gain, int count) {
    for (int i = thread_number(); i < count; i += thread_count()) {
        char4 x = in[i];
        out[i] = {gain * x.x, gain * x.y, gain * x.z, gain * x.w};
    }
}

// Takes the first and the last word of each record, and so touches two of its five sectors.
__global__ void record_ends(unsigned *out, const unsigned *__restrict__ records, int words) {
    const unsigned *record = records + thread_number() * words;
    out[thread_number()] = record[0] + record[words - 1];
}

// Four lanes fetch a 64-byte record from a random place in a table that is larger than L2.
__global__ void random_records(unsigned *out, const uint4 *__restrict__ table, unsigned records) {
    unsigned sum = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        unsigned record = __umulhi(scramble(thread_number() / 4 * 4 + i), records);
        sum += fold(table[4 * record + threadIdx.x % 4]);
    }
    out[thread_number()] = sum;
}

// Blocks read pages in a scrambled order, past L1, from a table that stays in L2.
__global__ void resident_pages(unsigned *out, const uint4 *table, unsigned pages, int turns) {
    unsigned sum = 0;
#pragma unroll 4
    for (int turn = 0; turn < turns; turn++) {
        unsigned page = __umulhi(scramble(blockIdx.x * turns + turn), pages);
        sum += fold(__ldcg(&table[page * blockDim.x + threadIdx.x]));
    }
    out[thread_number()] = sum;
}

// Nearly every load hits in L1, and most of them straddle two lines.
__global__ void sliding_windows(float *out, const float *__restrict__ in, int step, int taps) {
    const float *window = in + thread_number();
    float sum = 0;
#pragma unroll 8
    for (int tap = 0; tap < taps; tap++) {
        sum += window[tap * step];
    }
    out[thread_number()] = sum;
}

// Eight lanes of a lone warp each follow a list. Early hops go to DRAM and later ones to L2.
__global__ void linked_lists(unsigned *out, const uint2 *nodes, int hops) {
    unsigned at = 61 * thread_number(), sum = 0;
    for (int hop = 0; hop < hops; hop++) {
        uint2 node = nodes[at];
        sum += node.y;
        at = node.x;
    }
    out[thread_number()] = sum + at;
}

inline void run_traffic(const Suite &suite) {
    suite.run("stripe_checksums", [] {
        constexpr int STRIPES = 6000, LENGTH = 1536;
        Buffer<uint2> data(STRIPES * LENGTH);
        Buffer<unsigned> sums(STRIPES);
        stripe_checksums<<<STRIPES / 8, 256>>>(sums, data, LENGTH);
    });
    suite.run("widen_samples", [] {
        constexpr int COUNT = 3500 * KILO;
        Buffer<char4> in(COUNT);
        Buffer<float4> out(COUNT);
        widen_samples<<<16 * SMS, 256>>>(out, in, 1 / 128.0f, COUNT);
    });
    suite.run("record_ends", [] {
        constexpr int RECORDS = 450 * KILO, WORDS = 40;
        Buffer<unsigned> records(RECORDS * WORDS), out(RECORDS);
        record_ends<<<RECORDS / 256, 256>>>(out, records, WORDS);
    });
    suite.run("random_records", [] {
        constexpr int RECORDS = 2500 * KILO, THREADS = 500 * KILO;
        Buffer<uint4> table(4 * RECORDS);
        Buffer<unsigned> out(THREADS);
        random_records<<<THREADS / 256, 256>>>(out, table, RECORDS);
    });
    suite.run("resident_pages", [] {
        constexpr int PAGES = 900, THREADS = 384, BLOCKS = 4 * SMS;
        Buffer<uint4> table(PAGES * THREADS);
        Buffer<unsigned> out(BLOCKS * THREADS);
        resident_pages<<<BLOCKS, THREADS>>>(out, table, PAGES, 36);
    });
    suite.run("sliding_windows", [] {
        constexpr int THREADS = 6 * SMS * 256, STEP = 3, TAPS = 480;
        Buffer<float> in(THREADS + STEP * TAPS), out(THREADS);
        sliding_windows<<<THREADS / 256, 256>>>(out, in, STEP, TAPS);
    });
    suite.run("linked_lists", [] {
        constexpr int NODES = 64 * KILO, BLOCKS = 120, LANES = 8;
        // This congruential step visits every node before it repeats.
        Buffer<uint2> nodes(NODES, [](size_t i) {
            return uint2{unsigned(i * 25173 + 13849) % NODES, random_bits(i, 1)};
        });
        Buffer<unsigned> out(BLOCKS * LANES);
        linked_lists<<<BLOCKS, LANES>>>(out, nodes, 72);
    });
}
