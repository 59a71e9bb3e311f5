// The arithmetic pipes, and divergence.
#pragma once

#include "../common.cuh"

__global__ void gravity_tiles(const float4 *bodies, float4 *pulls, int sources) {
    __shared__ float4 tile[128];
    float4 me = bodies[thread_number()], pull = {};
    for (int first = 0; first < sources; first += 128) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int i = 0; i < 128; i++) {
            float4 b = tile[i];
            float x = b.x - me.x, y = b.y - me.y, z = b.z - me.z;
            float r = rsqrtf(x * x + y * y + z * z + 0.01f), f = b.w * r * r * r;
            pull = {pull.x + f * x, pull.y + f * y, pull.z + f * z, 0};
        }
        __syncthreads();
    }
    pulls[thread_number()] = pull;
}

__global__ void price_options(const double *spots, const double *years, double *calls) {
    double spot = spots[thread_number()], t = years[thread_number()], spread = 0.3 * sqrt(t);
    double d = (log(spot / 100) + 0.065 * t) / spread;
    calls[thread_number()] = spot * normcdf(d) - 100 * exp(-0.02 * t) * normcdf(d - spread);
}

__global__ void philox_darts(unsigned *hits, int throws) {
    unsigned inside = 0;
    for (int i = 0; i < throws; i++) {
        uint4 c = {thread_number(), unsigned(i), inside, 1};
        for (unsigned round = 0; round < 10; round++) {
            uint64_t p = 0xd2511f53ull * c.x, q = 0xcd9e8d57ull * c.z;
            c = {unsigned(q >> 32) ^ c.y ^ round * 0x9e3779b9, unsigned(q),
                 unsigned(p >> 32) ^ c.w ^ round * 0xbb67ae85, unsigned(p)};
        }
        inside += __umulhi(c.x, c.x) < ~__umulhi(c.y, c.y);
        inside += __umulhi(c.z, c.z) < ~__umulhi(c.w, c.w);
    }
    hits[thread_number()] = inside;
}

__global__ void nearest_descriptor(const uint4 *queries, const uint4 *known, int *out, int count) {
    uint4 q = queries[thread_number()];
    int best = 1 << 30;
    for (int i = 0; i < count; i++) {
        uint4 k = known[i];
        int distance =
            __popc(q.x ^ k.x) + __popc(q.y ^ k.y) + __popc(q.z ^ k.z) + __popc(q.w ^ k.w);
        best = min(best, distance << 16 | i);
    }
    out[thread_number()] = best;
}

__global__ void filter_bank_bytes(const int *samples, const int *filters, int *out, int taps) {
    int sums[8] = {};
    for (int tap = 0; tap < taps; tap++) {
        int sample = samples[thread_number() + tap];
        int4 a = ((const int4 *)filters)[2 * tap], b = ((const int4 *)filters)[2 * tap + 1];
        int weights[8] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
        for (int i = 0; i < 8; i++) {
            sums[i] = __dp4a(sample, weights[i], sums[i]);
        }
    }
    for (int i = 0; i < 8; i++) {
        out[i * thread_count() + thread_number()] = max(sums[i], 0);
    }
}

__global__ void julia_escape(int *counts, int side, int limit) {
    int column = thread_number(), row = blockIdx.y * blockDim.y + threadIdx.y, n = 0;
    float x = 3.2f * column / side - 1.6f, y = 3.2f * row / side - 1.6f;
    for (; n < limit && x * x + y * y < 4; n++) {
        float next = x * x - y * y - 0.8f;
        y = 2 * x * y + 0.156f;
        x = next;
    }
    counts[row * side + column] = n;
}

__global__ void particle_fates(float *energies, int collisions) {
    float energy = energies[thread_number()];
    unsigned state = thread_number();
    for (int i = 0; i < collisions && energy > 0.05f; i++) {
        state = scramble(state + 1);
        float u = (state >> 8) * 0x1p-24f;
        if (state % 8 < 4) {
            energy /= 1 + 0.2f * energy * (1 - cosf(6.28f * u));
        } else if (state % 8 < 6) {
            energy *= expf(-u);
        } else if (state % 8 == 6) {
            energy = sqrtf(energy) + log1pf(u);
        } else {
            energy *= 0.1f;
        }
    }
    energies[thread_number()] = energy;
}

inline void run_pipes(const Suite &suite) {
    suite.run("gravity_tiles", [] {
        constexpr int BLOCKS = 250;
        Buffer<float> bodies(BLOCKS * 512, between(0, 9, 1)), pulls(BLOCKS * 512);
        gravity_tiles<<<BLOCKS, 128>>>(view_as<float4>(bodies), view_as<float4>(pulls), 512);
    });
    suite.run("price_options", [] {
        constexpr int BLOCKS = 4400, COUNT = BLOCKS * 128;
        Buffer<double> spots(COUNT, between(60, 140, 1)), years(COUNT, between(0.2f, 3, 2)),
            calls(COUNT);
        price_options<<<BLOCKS, 128>>>(spots, years, calls);
    });
    suite.run("philox_darts", [] {
        constexpr int BLOCKS = 500;
        Buffer<unsigned> hits(BLOCKS * 256);
        philox_darts<<<BLOCKS, 256>>>(hits, 36);
    });
    suite.run("nearest_descriptor", [] {
        constexpr int BLOCKS = 380, KNOWN = 200;
        Buffer<unsigned> queries(BLOCKS * 192 * 4, bits(1)), known(KNOWN * 4, bits(2));
        Buffer<int> out(BLOCKS * 192);
        nearest_descriptor<<<BLOCKS, 192>>>(view_as<uint4>(queries), view_as<uint4>(known), out,
                                            KNOWN);
    });
    suite.run("filter_bank_bytes", [] {
        constexpr int BLOCKS = 600, COUNT = BLOCKS * 256, TAPS = 112;
        Buffer<int> samples(COUNT + TAPS, bits(1)), filters(TAPS * 8, bits(2)), out(COUNT * 8);
        filter_bank_bytes<<<BLOCKS, 256>>>(samples, filters, out, TAPS);
    });
    suite.run("julia_escape", [] {
        constexpr int SIDE = 640;
        Buffer<int> counts(SIDE * SIDE);
        julia_escape<<<dim3(SIDE / 16, SIDE / 8), dim3(16, 8)>>>(counts, SIDE, 300);
    });
    suite.run("particle_fates", [] {
        constexpr int BLOCKS = 560;
        Buffer<float> energies(BLOCKS * 128, between(1, 20, 1));
        particle_fates<<<BLOCKS, 128>>>(energies, 30);
    });
}
