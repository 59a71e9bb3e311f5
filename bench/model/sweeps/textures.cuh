// Texture lookups, by their format, filter and footprint.
#pragma once

#include "names.cuh"

// A square image of zeros, in an array or in rows of plain memory.
template <typename T> struct Image {
    Buffer<T> rows;
    cudaArray_t array = nullptr;
    cudaTextureObject_t texture;

    Image(size_t side, cudaResourceType type, cudaTextureFilterMode filter) : rows(side * side) {
        const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
        const size_t pitch = side * sizeof(T);
        cudaResourceDesc resource = {};
        resource.resType = type;
        if (type == cudaResourceTypeArray) {
            require(cudaMallocArray(&array, &format, side, side));
            require(cudaMemcpy2DToArray(array, 0, 0, rows, pitch, pitch, side, cudaMemcpyDefault));
            resource.res.array.array = array;
        } else if (type == cudaResourceTypePitch2D) {
            resource.res.pitch2D = {rows.items, format, side, side, pitch};
        } else {
            resource.res.linear = {rows.items, format, side * pitch};
        }
        cudaTextureDesc sampling = {};
        sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
        sampling.filterMode = filter;
        sampling.readMode = format.x == 8 ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        require(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    }
    ~Image() {
        require(cudaDestroyTextureObject(texture));
        require(cudaFreeArray(array));
    }
};

__device__ inline float total(float value) {
    return value;
}

__device__ inline float total(float2 value) {
    return value.x + value.y;
}

__device__ inline float total(float4 value) {
    return value.x + value.y + value.z + value.w;
}

// Neighbouring lanes are `stride` texels apart. With `IS_CHAIN` each lookup waits for the last.
template <typename Result, bool IS_PLANE, bool IS_CHAIN>
__global__ void look_up(float *to, cudaTextureObject_t image, unsigned side_bits, unsigned stride,
                        int count) {
    const unsigned mask = (1 << side_bits) - 1;
    float sum = 0;
#pragma unroll 4
    for (int i = 0; i < count; i++) {
        const unsigned n = (thread_number() + i * gridDim.x * blockDim.x) * stride;
        const unsigned x = n & mask, y = n >> side_bits & mask;
        sum += total(IS_PLANE ? tex2D<Result>(image, x + (IS_CHAIN ? sum : 0.75f), y + 0.75f)
                              : tex1Dfetch<Result>(image, y << side_bits | x));
    }
    if (sum == 1) {
        *to = sum;
    }
}

template <typename T, typename Result, bool IS_PLANE>
void sweep_lookups(const Suite &suite, const std::string &family, cudaResourceType type,
                   cudaTextureFilterMode filter) {
    const auto run = [&](const char *label, auto kernel, int blocks, int threads, int side_bits,
                         int stride, int count) {
        suite.run("texture_" + family + "_" + label, [=] {
            const Image<T> image(1 << side_bits, type, filter);
            kernel<<<blocks, threads>>>(Buffer<float>(1), image.texture, side_bits, stride, count);
        });
    };
    const auto independent = look_up<Result, IS_PLANE, false>;
    run("cached", independent, SMS, KILO, 6, 1, 48);
    for (int stride : {0, 2, 4}) {
        run(name("cached", stride).c_str(), independent, SMS, KILO, 6, stride, 24);
    }
    run("apart", independent, SMS, KILO, 6, 9, 24);
    run("stream", independent, KILO, 256, sizeof(T) > 4 ? 10 : 11, 1, sizeof(T) > 4 ? 4 : 16);
    if (IS_PLANE) {
        run("chain", look_up<Result, true, true>, 1, 32, 5, 0, 128);
    }
}

template <typename T, typename Result>
void sweep_format(const Suite &suite, const std::string &format) {
    const cudaTextureFilterMode point = cudaFilterModePoint, linear = cudaFilterModeLinear;
    sweep_lookups<T, Result, false>(suite, format + "_fetch", cudaResourceTypeLinear, point);
    sweep_lookups<T, Result, true>(suite, format + "_point", cudaResourceTypeArray, point);
    sweep_lookups<T, Result, true>(suite, format + "_linear", cudaResourceTypeArray, linear);
    sweep_lookups<T, Result, true>(suite, format + "_rows", cudaResourceTypePitch2D, linear);
}

inline void sweep_textures(const Suite &suite) {
    sweep_format<float, float>(suite, "float");
    sweep_format<uchar4, float4>(suite, "bytes");
    sweep_format<float2, float2>(suite, "pairs");
    sweep_format<float4, float4>(suite, "floats");
}
