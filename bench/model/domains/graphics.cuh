// Video, vision and animation.
#pragma once

#include "../common.cuh"

constexpr int BILATERAL_RADIUS = 3;

// Smooths a depth map while keeping its edges.
__global__ void bilateral_filter(float *out, const float *__restrict__ depths, int width,
                                 int height, float by_distance, float by_depth) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float centre = depths[y * width + x], sum = 0, total = 0;
    for (int dy = -BILATERAL_RADIUS; dy <= BILATERAL_RADIUS; dy++) {
        const float *row = depths + min(max(y + dy, 0), height - 1) * width;
        for (int dx = -BILATERAL_RADIUS; dx <= BILATERAL_RADIUS; dx++) {
            float depth = row[min(max(x + dx, 0), width - 1)], gap = depth - centre;
            float weight = __expf(-by_distance * (dx * dx + dy * dy) - by_depth * gap * gap);
            sum += weight * depth;
            total += weight;
        }
    }
    out[y * width + x] = sum / total;
}

// BT.601, in fixed point with eight bits of fraction.
__device__ inline unsigned to_rgba(int luma, uchar2 chroma) {
    int level = 298 * (luma - 16) + 128, u = chroma.x - 128, v = chroma.y - 128;
    auto channel = [](int value) { return unsigned(min(max(value >> 8, 0), 255)); };
    return channel(level + 409 * v) | channel(level - 100 * u - 208 * v) << 8 |
           channel(level + 516 * u) << 16 | 0xff000000;
}

// A thread converts the 2 by 2 pixels that share a sample of colour.
__global__ void nv12_to_rgba(uint2 *out, const uchar2 *__restrict__ luma,
                             const uchar2 *__restrict__ chroma, int pairs) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    uchar2 colour = chroma[y * pairs + x];
    for (int i = 0; i < 2; i++) {
        int at = (2 * y + i) * pairs + x;
        out[at] = {to_rgba(luma[at].x, colour), to_rgba(luma[at].y, colour)};
    }
}

// JPEG's transform and quantisation. A block has four tiles side by side, and a thread one pixel.
__global__ void quantised_dct(short *out, const uint8_t *__restrict__ image,
                              const float *__restrict__ cosines, const float *__restrict__ steps) {
    __shared__ float basis[8][9], pixels[8][32], rows[8][32];
    int x = threadIdx.x, y = threadIdx.y, left = x / 8 * 8, u = x % 8;
    if (x < 8) {
        basis[y][x] = cosines[8 * y + x];
    }
    pixels[y][x] = image[(8 * blockIdx.y + y) * thread_count() + thread_number()] - 128;
    __syncthreads();
    float across = 0, down = 0;
    for (int i = 0; i < 8; i++) {
        across += basis[u][i] * pixels[y][left + i];
    }
    rows[y][x] = across;
    __syncthreads();
    for (int i = 0; i < 8; i++) {
        down += basis[y][i] * rows[i][x];
    }
    int tile = (blockIdx.y * gridDim.x + blockIdx.x) * 4 + x / 8;
    out[64 * tile + 8 * y + u] = __float2int_rn(__fdividef(down, steps[8 * y + u]));
}

// The mask of non-maximum suppression: a bit for each later box that overlaps this one too much.
__global__ void box_overlaps(uint64_t *masks, const float4 *__restrict__ boxes, float limit) {
    if (blockIdx.x < blockIdx.y) {
        return;
    }
    __shared__ float4 others[64];
    others[threadIdx.x] = boxes[thread_number()];
    __syncthreads();
    int self = blockIdx.y * 64 + threadIdx.x;
    auto area = [](float4 box) { return (box.z - box.x) * (box.w - box.y); };
    float4 a = boxes[self];
    uint64_t mask = 0;
    for (int i = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; i < 64; i++) {
        float4 b = others[i];
        float common = fmaxf(fminf(a.z, b.z) - fmaxf(a.x, b.x), 0) *
                       fmaxf(fminf(a.w, b.w) - fmaxf(a.y, b.y), 0);
        if (common > limit * (area(a) + area(b) - common)) {
            mask |= 1ull << i;
        }
    }
    masks[self * gridDim.x + blockIdx.x] = mask;
}

// Linear blend skinning. A vertex follows four bones, each of which is three rows of a matrix.
__global__ void skin_vertices(float3 *out, const float3 *__restrict__ rest,
                              const uchar4 *__restrict__ joints, const float4 *__restrict__ shares,
                              const float4 *__restrict__ bones) {
    float3 from = rest[thread_number()], to = {};
    auto apply = [&](float4 row) {
        return row.x * from.x + row.y * from.y + row.z * from.z + row.w;
    };
    auto follow = [&](int bone, float share) {
        to.x += share * apply(bones[3 * bone]);
        to.y += share * apply(bones[3 * bone + 1]);
        to.z += share * apply(bones[3 * bone + 2]);
    };
    uchar4 joint = joints[thread_number()];
    float4 share = shares[thread_number()];
    follow(joint.x, share.x);
    follow(joint.y, share.y);
    follow(joint.z, share.z);
    follow(joint.w, share.w);
    out[thread_number()] = to;
}

inline void run_graphics(const Suite &suite) {
    suite.run("bilateral_filter", [] {
        constexpr int WIDTH = 960, HEIGHT = 544;
        Buffer<float> depths(WIDTH * HEIGHT, between(1, 2, 1)), out(WIDTH * HEIGHT);
        bilateral_filter<<<dim3(WIDTH / 16, HEIGHT / 16), dim3(16, 16)>>>(out, depths, WIDTH,
                                                                          HEIGHT, 0.1f, 8);
    });
    suite.run("nv12_to_rgba", [] {
        constexpr int PAIRS = 1920, HEIGHT = 2160;
        Buffer<uint32_t> luma(PAIRS * HEIGHT / 2, bits(1)), chroma(PAIRS * HEIGHT / 4, bits(2));
        Buffer<uint2> out(PAIRS * HEIGHT);
        nv12_to_rgba<<<dim3(PAIRS / 64, HEIGHT / 8), dim3(64, 4)>>>(out, view_as<uchar2>(luma),
                                                                    view_as<uchar2>(chroma), PAIRS);
    });
    suite.run("quantised_dct", [] {
        constexpr int WIDTH = 1920, HEIGHT = 1080;
        Buffer<uint32_t> image(WIDTH * HEIGHT / 4, bits(1));
        Buffer<float> cosines(64, [](size_t i) {
            return cos((2 * (i % 8) + 1) * (i / 8) * M_PI / 16) * (i < 8 ? sqrt(0.125) : 0.5);
        });
        Buffer<float> steps(64, [](size_t i) { return 10 + 6 * (i / 8 + i % 8); });
        Buffer<short> out(WIDTH * HEIGHT);
        quantised_dct<<<dim3(WIDTH / 32, HEIGHT / 8), dim3(32, 8)>>>(out, view_as<uint8_t>(image),
                                                                     cosines, steps);
    });
    suite.run("box_overlaps", [] {
        constexpr int GROUPS = 90, BOXES = 64 * GROUPS;
        Buffer<float4> boxes(BOXES, [](size_t i) {
            float x = 800 * random_unit(i, 1), y = 600 * random_unit(i, 2);
            return float4{x, y, x + 20 + 200 * random_unit(i, 3), y + 20 + 200 * random_unit(i, 4)};
        });
        Buffer<uint64_t> masks(BOXES * GROUPS);
        box_overlaps<<<dim3(GROUPS, GROUPS), 64>>>(masks, boxes, 0.5f);
    });
    suite.run("skin_vertices", [] {
        constexpr int VERTICES = 700 * KILO, BONES = 128;
        Buffer<float3> rest(VERTICES), out(VERTICES);
        // Neighbouring vertices draw on the same eight bones.
        Buffer<uint32_t> joints(VERTICES, [](size_t i) {
            return i / 300 % (BONES - 8) * 0x01010101 + (random_bits(i, 1) & 0x07070707);
        });
        Buffer<float4> shares(VERTICES, [](size_t) { return float4{0.4f, 0.3f, 0.2f, 0.1f}; });
        Buffer<float> bones(12 * BONES, between(-1, 1, 2));
        skin_vertices<<<VERTICES / 128, 128>>>(out, rest, view_as<uchar4>(joints), shares,
                                               view_as<float4>(bones));
    });
}
