// Pixels of single bytes, textures and surfaces.
#pragma once

#include "../common.cuh"

// Nine byte loads for each channel, each behind a boundary check.
__global__ void box_blur_rgb(unsigned char *out, const unsigned char *in, int width, int height) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    for (int channel = 0; channel < 3; channel++) {
        int sum = 0, count = 0;
        for (int i = 0; i < 9; i++) {
            int u = x + i % 3 - 1, v = y + i / 3 - 1;
            if (u >= 0 && u < width && v >= 0 && v < height) {
                sum += in[(v * width + u) * 3 + channel];
                count++;
            }
        }
        out[(y * width + x) * 3 + channel] = sum / count;
    }
}

// A block has a patch of 8 by 8 pixels, and each of its 9 by 9 threads tries one displacement.
__global__ void match_patches(unsigned short *out, const unsigned char *now,
                              const unsigned char *before, int pitch) {
    int corner = blockIdx.y * 8 * pitch + blockIdx.x * 8;
    const unsigned char *moved = before + corner + threadIdx.y * pitch + threadIdx.x;
    unsigned sum = 0;
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 8; x++) {
            sum = __usad(now[corner + y * pitch + x], moved[y * pitch + x], sum);
        }
    }
    out[(blockIdx.y * gridDim.x + blockIdx.x) * 81 + threadIdx.y * 9 + threadIdx.x] = sum;
}

__global__ void resize_rgba(uchar4 *out, cudaTextureObject_t image, int width, int height) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    float4 c = tex2D<float4>(image, (x + 0.5f) / width, (y + 0.5f) / height);
    out[y * width + x] = make_uchar4(c.x * 255, c.y * 255, c.z * 255, c.w * 255);
}

__global__ void march_volume(float *out, cudaTextureObject_t volume, int steps) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y, width = thread_count();
    float light = 0, clear = 1;
    for (int step = 0; step < steps; step++) {
        float depth = (step + 0.5f) / steps;
        float density =
            tex3D<float>(volume, (0.7f * x) / width + 0.3f * depth, float(y) / width, depth);
        light += clear * density;
        clear *= 1 - 0.05f * density;
    }
    out[y * width + x] = light;
}

__global__ void turn_surface(cudaSurfaceObject_t out, cudaSurfaceObject_t in, int side) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    surf2Dwrite(surf2Dread<float>(in, x * 4, y), out, (side - 1 - y) * 4, x);
}

// A square or a cube of random floats.
struct Array {
    cudaResourceDesc resource = {};

    Array(size_t side, size_t depth, unsigned flags) {
        const auto format = cudaCreateChannelDesc<float>();
        const size_t layers = std::max<size_t>(depth, 1);
        Buffer<float> items(side * side * layers, between(0, 1, 1));
        resource.resType = cudaResourceTypeArray;
        require(cudaMalloc3DArray(&resource.res.array.array, &format, {side, side, depth}, flags));
        cudaMemcpy3DParms copy = {};
        copy.srcPtr = {items.items, side * sizeof(float), side, side};
        copy.dstArray = resource.res.array.array;
        copy.extent = {side, side, layers};
        copy.kind = cudaMemcpyDeviceToDevice;
        require(cudaMemcpy3D(&copy));
    }
    ~Array() {
        require(cudaFreeArray(resource.res.array.array));
    }
    Array(const Array &) = delete;
};

template <typename Launch>
void with_filtered(const cudaResourceDesc &resource, cudaTextureReadMode mode, Launch launch) {
    cudaTextureDesc sampling = {};
    std::fill_n(sampling.addressMode, 3, cudaAddressModeClamp);
    sampling.filterMode = cudaFilterModeLinear;
    sampling.readMode = mode;
    sampling.normalizedCoords = 1;
    cudaTextureObject_t texture;
    require(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    launch(texture);
    require(cudaDeviceSynchronize());
    require(cudaDestroyTextureObject(texture));
}

inline void run_images(const Suite &suite) {
    suite.run("box_blur_rgb", [] {
        constexpr int WIDTH = 1021, HEIGHT = 767;
        Buffer<unsigned char> in(WIDTH * HEIGHT * 3, bits(1)), out(WIDTH * HEIGHT * 3);
        box_blur_rgb<<<dim3((WIDTH + 15) / 16, (HEIGHT + 15) / 16), dim3(16, 16)>>>(out, in, WIDTH,
                                                                                    HEIGHT);
    });
    suite.run("match_patches", [] {
        constexpr int ACROSS = 88, DOWN = 72, PITCH = 8 * ACROSS + 8,
                      BYTES = PITCH * (8 * DOWN + 8);
        Buffer<unsigned char> now(BYTES, bits(1)), before(BYTES, bits(2));
        Buffer<unsigned short> out(ACROSS * DOWN * 81);
        match_patches<<<dim3(ACROSS, DOWN), dim3(9, 9)>>>(out, now, before, PITCH);
    });
    suite.run("resize_rgba", [] {
        constexpr int PITCH = 2048, WIDTH = 2560, HEIGHT = 1440;
        Buffer<unsigned> pixels(PITCH * 1080, bits(1));
        Buffer<uchar4> out(WIDTH * HEIGHT);
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {pixels.items, cudaCreateChannelDesc<uchar4>(), 1920, 1080,
                                PITCH * sizeof(uchar4)};
        with_filtered(resource, cudaReadModeNormalizedFloat, [&](cudaTextureObject_t image) {
            resize_rgba<<<dim3(WIDTH / 32, HEIGHT / 8), dim3(32, 8)>>>(out, image, WIDTH, HEIGHT);
        });
    });
    suite.run("march_volume", [] {
        constexpr int SIDE = 352;
        const Array volume(128, 128, cudaArrayDefault);
        Buffer<float> out(SIDE * SIDE);
        with_filtered(volume.resource, cudaReadModeElementType, [&](cudaTextureObject_t texture) {
            march_volume<<<dim3(SIDE / 8, SIDE / 8), dim3(8, 8)>>>(out, texture, 56);
        });
    });
    suite.run("turn_surface", [] {
        constexpr int SIDE = 1760;
        const Array from(SIDE, 0, cudaArraySurfaceLoadStore),
            to(SIDE, 0, cudaArraySurfaceLoadStore);
        cudaSurfaceObject_t in, out;
        require(cudaCreateSurfaceObject(&in, &from.resource));
        require(cudaCreateSurfaceObject(&out, &to.resource));
        turn_surface<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(out, in, SIDE);
        require(cudaDeviceSynchronize());
        require(cudaDestroySurfaceObject(in));
        require(cudaDestroySurfaceObject(out));
    });
}
