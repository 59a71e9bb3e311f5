// Physics and finance.
#pragma once

#include "../common.cuh"

struct Water {
    double depth, along, across; // the last two are momenta, relative to a face
};

// The Rusanov flux through the face between two cells.
__device__ inline Water face_flux(Water a, Water b) {
    constexpr double GRAVITY = 9.81;
    double u = a.along / a.depth, v = b.along / b.depth;
    double speed = fmax(fabs(u) + sqrt(GRAVITY * a.depth), fabs(v) + sqrt(GRAVITY * b.depth));
    double pressure = 0.5 * GRAVITY * (a.depth * a.depth + b.depth * b.depth);
    return {0.5 * (a.along + b.along - speed * (b.depth - a.depth)),
            0.5 * (a.along * u + b.along * v + pressure - speed * (b.along - a.along)),
            0.5 * (a.across * u + b.across * v - speed * (b.across - a.across))};
}

// A finite-volume step on a torus. The planes hold depth, then momentum in x and in y.
__global__ void shallow_water(double *next, const double *__restrict__ now, int side, double step) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int plane = side * side, self = y * side + x;
    auto in_row = [&](int column) {
        int at = y * side + (column & (side - 1));
        return Water{now[at], now[plane + at], now[2 * plane + at]};
    };
    auto in_column = [&](int row) {
        int at = (row & (side - 1)) * side + x;
        return Water{now[at], now[2 * plane + at], now[plane + at]};
    };
    Water centre = in_row(x);
    Water west = face_flux(in_row(x - 1), centre), east = face_flux(centre, in_row(x + 1));
    Water south = face_flux(in_column(y - 1), in_column(y));
    Water north = face_flux(in_column(y), in_column(y + 1));
    next[self] = centre.depth - step * (east.depth - west.depth + north.depth - south.depth);
    next[plane + self] =
        centre.along - step * (east.along - west.along + north.across - south.across);
    next[2 * plane + self] =
        centre.across - step * (east.across - west.across + north.along - south.along);
}

constexpr int UNKNOWNS = 256;

// A block solves a tridiagonal system with a unit diagonal by parallel cyclic reduction.
__global__ void cyclic_reduction(float *sides, const float *lowers, const float *uppers) {
    __shared__ float below[UNKNOWNS], above[UNKNOWNS], right[UNKNOWNS];
    int self = threadIdx.x;
    float a = self > 0 ? lowers[thread_number()] : 0;
    float c = self < UNKNOWNS - 1 ? uppers[thread_number()] : 0, d = sides[thread_number()];
    for (int distance = 1; distance < UNKNOWNS; distance *= 2) {
        below[self] = a;
        above[self] = c;
        right[self] = d;
        __syncthreads();
        int low = max(self - distance, 0), high = min(self + distance, UNKNOWNS - 1);
        float scale = 1 / (1 - a * above[low] - c * below[high]);
        d = scale * (d - a * right[low] - c * right[high]);
        a *= -scale * below[low];
        c *= -scale * above[high];
        __syncthreads();
    }
    sides[thread_number()] = d;
}

constexpr int TREE_STEPS = 255;

// A block prices an American put on a binomial tree. Threads fall idle as the tree narrows.
__global__ void binomial_options(float *prices, const float *strikes, const float *volatilities,
                                 float spot, float rate, float years) {
    __shared__ float values[2][TREE_STEPS + 1];
    int node = threadIdx.x;
    float step = years / TREE_STEPS, move = volatilities[blockIdx.x] * sqrtf(step);
    float up = expf(move), discount = expf(-rate * step), strike = strikes[blockIdx.x];
    float rise = (1 - discount / up) / (up - 1 / up), fall = discount - rise;
    float price = spot * expf(move * (2 * node - TREE_STEPS));
    values[TREE_STEPS % 2][node] = fmaxf(strike - price, 0);
    for (int level = TREE_STEPS - 1; level >= 0; level--) {
        __syncthreads();
        if (node <= level) {
            const float *later = values[(level + 1) % 2];
            price *= up;
            values[level % 2][node] =
                fmaxf(rise * later[node + 1] + fall * later[node], strike - price);
        }
    }
    if (node == 0) {
        prices[blockIdx.x] = values[0][0];
    }
}

// A Metropolis update of the black squares of an Ising lattice. Each colour has its own array.
__global__ void ising_sweep(int8_t *black, const int8_t *__restrict__ white, float coupling) {
    int x = thread_number(), y = blockIdx.y, width = thread_count(), height = gridDim.y;
    int up = y == 0 ? height - 1 : y - 1, down = y == height - 1 ? 0 : y + 1;
    int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
    int self = y * width + x, spin = black[self];
    int field = white[up * width + x] + white[self] + white[down * width + x] +
                white[y * width + (y % 2 ? right : left)];
    if (scramble(self) * 0x1p-32f < expf(-2 * coupling * spin * field)) {
        black[self] = -spin;
    }
}

inline void run_simulation(const Suite &suite) {
    suite.run("shallow_water", [] {
        constexpr int SIDE = 1024, CELLS = SIDE * SIDE;
        Buffer<double> now(3 * CELLS, between(1, 2, 1)), next(3 * CELLS);
        shallow_water<<<dim3(SIDE / 32, SIDE / 4), dim3(32, 4)>>>(next, now, SIDE, 0.01);
    });
    suite.run("cyclic_reduction", [] {
        constexpr int SYSTEMS = 3000, COUNT = SYSTEMS * UNKNOWNS;
        Buffer<float> lowers(COUNT, between(-0.5f, -0.4f, 1)), sides(COUNT, between(-1, 1, 2));
        Buffer<float> uppers(COUNT, between(-0.5f, -0.4f, 3));
        cyclic_reduction<<<SYSTEMS, UNKNOWNS>>>(sides, lowers, uppers);
    });
    suite.run("binomial_options", [] {
        constexpr int OPTIONS = 500;
        Buffer<float> strikes(OPTIONS, between(80, 120, 1)), prices(OPTIONS);
        Buffer<float> volatilities(OPTIONS, between(0.1f, 0.5f, 2));
        binomial_options<<<OPTIONS, TREE_STEPS + 1>>>(prices, strikes, volatilities, 100, 0.03f, 1);
    });
    suite.run("ising_sweep", [] {
        constexpr int WIDTH = 1536, HEIGHT = 2560, WORDS = WIDTH * HEIGHT / 4;
        // Each byte is 1 or -1.
        auto spins = [](uint32_t seed) {
            return [=](size_t i) { return (random_bits(i, seed) & 0x01010101) * 254 | 0x01010101; };
        };
        Buffer<uint32_t> black(WORDS, spins(1)), white(WORDS, spins(2));
        ising_sweep<<<dim3(WIDTH / 256, HEIGHT), 256>>>(view_as<int8_t>(black),
                                                        view_as<int8_t>(white), 0.44f);
    });
}
