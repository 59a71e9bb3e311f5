// Stencils, dynamic programming, graphs and particles, in the style of the classic suites.
#pragma once

#include "../common.cuh"

__constant__ float blur_mask[5][5];

// Only the inner 28 by 28 threads of a block have an output.
__global__ void convolve_with_halo(float *out, const float *in, int width, int height) {
    __shared__ float tile[32][32];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 28 + tx - 2, y = blockIdx.y * 28 + ty - 2;
    bool inside = x >= 0 && x < width && y >= 0 && y < height;
    tile[ty][tx] = inside ? in[y * width + x] : 0;
    __syncthreads();
    if (inside && tx >= 2 && tx < 30 && ty >= 2 && ty < 30) {
        float sum = 0;
        for (int v = 0; v < 5; v++) {
            for (int u = 0; u < 5; u++) {
                sum += blur_mask[v][u] * tile[ty + v - 2][tx + u - 2];
            }
        }
        out[y * width + x] = sum;
    }
}

// The part of a block that is still right shrinks by a column on each side with every row.
__global__ void cheapest_paths(int *out, const int *costs, int width, int rows) {
    __shared__ int best[256];
    int t = threadIdx.x, x = blockIdx.x * (256 - 2 * rows) + t - rows, total = 0;
    bool inside = x >= 0 && x < width;
    best[t] = inside ? 0 : MEGA;
    for (int row = 0; row < rows; row++) {
        __syncthreads();
        bool active = inside && t > row && t < 255 - row;
        if (active) {
            total = min(best[t], min(best[t - 1], best[t + 1])) + costs[row * width + x];
        }
        __syncthreads();
        if (active) {
            best[t] = total;
        }
    }
    if (inside && t >= rows && t < 256 - rows) {
        out[x] = total;
    }
}

// Needleman and Wunsch's table, an anti-diagonal at a time.
__global__ void align_pairs(short *out, const char *a, const char *b) {
    constexpr int N = 80;
    __shared__ short score[N + 1][N + 2];
    __shared__ char across[N];
    int t = threadIdx.x;
    char mine = a[thread_number()];
    across[t] = b[thread_number()];
    score[0][t] = -2 * t;
    score[t + 1][0] = -2 * (t + 1);
    score[0][N] = -2 * N;
    for (int diagonal = 0; diagonal < 2 * N - 1; diagonal++) {
        __syncthreads();
        int j = diagonal - t;
        if (j >= 0 && j < N) {
            score[t + 1][j + 1] = max(score[t][j] + (mine == across[j] ? 3 : -1),
                                      max(score[t][j + 1], score[t + 1][j]) - 2);
        }
    }
    out[thread_number()] = score[t + 1][N];
}

constexpr int ATOMS = 420;
__constant__ float4 atoms[ATOMS];

__global__ void coulomb_slice(float *energies, int width, float spacing) {
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    float left = 0, right = 0;
    for (int i = 0; i < ATOMS; i++) {
        float dx = column * spacing - atoms[i].x, dy = row * spacing - atoms[i].y;
        float rest = dy * dy + atoms[i].z * atoms[i].z, far = dx + 16 * spacing;
        left += atoms[i].w * rsqrtf(dx * dx + rest);
        right += atoms[i].w * rsqrtf(far * far + rest);
    }
    energies[row * width + column] += left;
    energies[row * width + column + 16] += right;
}

// Padding has a negative column.
__global__ void multiply_ellpack(double *y, const double *values, const int *columns,
                                 const double *x, int rows, int slots) {
    int row = thread_number();
    if (row < rows) {
        double sum = 0;
        for (int slot = 0; slot < slots; slot++) {
            int column = columns[slot * rows + row];
            if (column >= 0) {
                sum += values[slot * rows + row] * x[column];
            }
        }
        y[row] = sum;
    }
}

__global__ void expand_frontier(char *next, const char *frontier, const char *visited,
                                const int *starts, const int *edges, int nodes) {
    int node = thread_number();
    if (node < nodes && frontier[node]) {
        for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
            if (!visited[edges[edge]]) {
                next[edges[edge]] = 1;
            }
        }
    }
}

// A point is read again for every centre.
__global__ void nearest_centres(int *out, const float *points, const float *centres, int count,
                                int features, int groups) {
    int i = thread_number(), nearest = 0;
    if (i >= count) {
        return;
    }
    float least = INFINITY;
    for (int group = 0; group < groups; group++) {
        float distance = 0;
        for (int f = 0; f < features; f++) {
            float d = points[f * count + i] - centres[group * features + f];
            distance += d * d;
        }
        if (distance < least) {
            least = distance;
            nearest = group;
        }
    }
    out[i] = nearest;
}

// Decimation in frequency, of 512 points.
__global__ void fourier_radix_two(float2 *signals) {
    __shared__ float2 points[512];
    float2 *signal = signals + blockIdx.x * 512;
    int t = threadIdx.x;
    points[t] = signal[t];
    points[t + 256] = signal[t + 256];
    for (int span = 256; span > 0; span /= 2) {
        __syncthreads();
        int k = t & (span - 1), i = 2 * t - k;
        float2 a = points[i], b = points[i + span];
        float s, c, x = a.x - b.x, y = a.y - b.y;
        __sincosf(-3.14159265f / span * k, &s, &c);
        points[i] = {a.x + b.x, a.y + b.y};
        points[i + span] = {x * c - y * s, x * s + y * c};
    }
    __syncthreads();
    signal[t] = points[__brev(t) >> 23];
    signal[t + 256] = points[__brev(t + 256) >> 23];
}

inline void run_textbook(const Suite &suite) {
    suite.run("convolve_with_halo", [] {
        constexpr int WIDTH = 1500, HEIGHT = 1000;
        const std::vector<float> mask(25, 0.04f);
        require(cudaMemcpyToSymbol(blur_mask, mask.data(), sizeof blur_mask));
        Buffer<float> in(WIDTH * HEIGHT, between(0, 1, 1)), out(WIDTH * HEIGHT);
        convolve_with_halo<<<dim3((WIDTH + 27) / 28, (HEIGHT + 27) / 28), dim3(32, 32)>>>(
            out, in, WIDTH, HEIGHT);
    });
    suite.run("cheapest_paths", [] {
        constexpr int WIDTH = 150'000, ROWS = 26;
        Buffer<int> costs(WIDTH * ROWS, [](size_t i) { return random_bits(i, 1) % 10; });
        Buffer<int> out(WIDTH);
        cheapest_paths<<<WIDTH / (256 - 2 * ROWS) + 1, 256>>>(out, costs, WIDTH, ROWS);
    });
    suite.run("align_pairs", [] {
        constexpr int PAIRS = 700;
        Buffer<char> a(PAIRS * 80, [](size_t i) { return "ACGT"[random_bits(i, 1) % 4]; });
        Buffer<char> b(PAIRS * 80, [](size_t i) { return "ACGT"[random_bits(i, 2) % 4]; });
        Buffer<short> out(PAIRS * 80);
        align_pairs<<<PAIRS, 80>>>(out, a, b);
    });
    suite.run("coulomb_slice", [] {
        constexpr int WIDTH = 256, HEIGHT = 224;
        Buffer<float> made(ATOMS * 4, between(0.5f, 25, 1)), energies(WIDTH * HEIGHT);
        require(cudaMemcpyToSymbol(atoms, made.items, sizeof atoms, 0, cudaMemcpyDeviceToDevice));
        coulomb_slice<<<dim3(WIDTH / 32, HEIGHT / 8), dim3(16, 8)>>>(energies, WIDTH, 0.1f);
    });
    suite.run("multiply_ellpack", [] {
        constexpr int ROWS = 170'003, SLOTS = 18;
        Buffer<int> columns(ROWS * SLOTS, [](size_t i) {
            int row = i % ROWS, length = 4 + random_bits(row, 1) % (SLOTS - 3);
            return int(i / ROWS) < length ? int((row + random_bits(i, 2) % 900) % ROWS) : -1;
        });
        Buffer<double> values(ROWS * SLOTS, between(-1, 1, 3)), x(ROWS, between(0, 1, 4)), y(ROWS);
        multiply_ellpack<<<(ROWS + 191) / 192, 192>>>(y, values, columns, x, ROWS, SLOTS);
    });
    suite.run("expand_frontier", [] {
        constexpr int NODES = 700'000;
        const auto rows = row_starts(NODES, [](int i) { return 2 + random_bits(i, 1) % 9; });
        Buffer<int> starts(NODES + 1, items_of(rows));
        Buffer<int> edges(rows[NODES], [](size_t i) { return random_bits(i, 2) % NODES; });
        Buffer<char> frontier(NODES, [](size_t i) { return random_unit(i, 3) < 0.12f; });
        Buffer<char> visited(NODES, [](size_t i) { return random_unit(i, 3) < 0.4f; }), next(NODES);
        expand_frontier<<<(NODES + 511) / 512, 512>>>(next, frontier, visited, starts, edges,
                                                      NODES);
    });
    suite.run("nearest_centres", [] {
        constexpr int COUNT = 110'001, FEATURES = 34, GROUPS = 7;
        Buffer<float> points(COUNT * FEATURES, between(0, 1, 1));
        Buffer<float> centres(GROUPS * FEATURES, between(0, 1, 2));
        Buffer<int> out(COUNT);
        nearest_centres<<<(COUNT + 255) / 256, 256>>>(out, points, centres, COUNT, FEATURES,
                                                      GROUPS);
    });
    suite.run("fourier_radix_two", [] {
        constexpr int SIGNALS = 2500;
        Buffer<float> signals(SIGNALS * 1024, between(-1, 1, 1));
        fourier_radix_two<<<SIGNALS, 256>>>(view_as<float2>(signals));
    });
}
