// Data that is touched once: widths, mixes of reads and writes, strides and alignment.
#pragma once

#include "../common.cuh"

__global__ void blend_doubles(double *out, const double *a, const double *b, double t, int count) {
    int i = thread_number();
    if (i < count) {
        out[i] = a[i] + t * (b[i] - a[i]);
    }
}

__global__ void upper_case(unsigned char *text, int count) {
    for (int i = thread_number(); i < count; i += thread_count()) {
        unsigned char c = text[i];
        text[i] = c >= 'a' && c <= 'z' ? c - 32 : c;
    }
}

__global__ void clear_frame(float4 *pixels, float4 colour, int count) {
    for (int i = thread_number(); i < count; i += thread_count()) {
        pixels[i] = colour;
    }
}

__global__ void parity_words(unsigned *out, const uint4 *__restrict__ words, int count) {
    unsigned parity = 0;
    for (int i = thread_number(); i < count; i += thread_count()) {
        parity ^= fold(words[i]);
    }
    out[thread_number()] = parity;
}

__global__ void mix_seven_tracks(short2 *out, const short2 *__restrict__ tracks, int length) {
    int i = thread_number();
    if (i < length) {
        int left = 0, right = 0;
        for (int track = 0; track < 7; track++) {
            short2 sample = tracks[track * length + i];
            left += sample.x;
            right += sample.y;
        }
        out[i] = make_short2(left >> 3, right >> 3);
    }
}

__global__ void five_powers(float *out, const float *in, int count) {
    int i = thread_number();
    if (i < count) {
        float x = in[i], power = x;
        for (int plane = 0; plane < 5; plane++) {
            out[plane * count + i] = power;
            power *= x;
        }
    }
}

__global__ void crop_misaligned(float *out, const float *in, int width, int pitch) {
    int x = thread_number(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width) {
        out[y * width + x] = in[y * pitch + x + 13];
    }
}

struct Droplet {
    float x, y, z, vx, vy, vz, age;
};

__global__ void move_droplets(Droplet *droplets, float dt, int count) {
    int i = thread_number();
    if (i < count) {
        Droplet &d = droplets[i];
        d.vz -= 9.81f * dt;
        d.x += d.vx * dt;
        d.y += d.vy * dt;
        d.z += d.vz * dt;
        d.age += dt;
    }
}

__global__ void pick_column(int *out, const int *table, int rows, int width, int column) {
    int row = thread_number();
    if (row < rows) {
        out[row] = table[row * width + column];
    }
}

inline void run_streams(const Suite &suite) {
    suite.run("blend_doubles", [] {
        constexpr int COUNT = 2'730'011;
        Buffer<double> a(COUNT, between(0, 1, 1)), b(COUNT, between(0, 1, 2)), out(COUNT);
        blend_doubles<<<(COUNT + 319) / 320, 320>>>(out, a, b, 0.3, COUNT);
    });
    suite.run("upper_case", [] {
        constexpr int COUNT = 9'100'003;
        Buffer<unsigned char> text(COUNT, [](size_t i) { return 32 + random_bits(i, 1) % 95; });
        upper_case<<<1000, 256>>>(text, COUNT);
    });
    suite.run("clear_frame", [] {
        constexpr int COUNT = 2880 * 1620;
        Buffer<float4> pixels(COUNT);
        clear_frame<<<SMS * 5, 384>>>(pixels, {0.1f, 0.2f, 0.4f, 1}, COUNT);
    });
    suite.run("parity_words", [] {
        constexpr int COUNT = 3'900'017, BLOCKS = SMS * 3;
        Buffer<unsigned> words(COUNT * 4, bits(1)), out(BLOCKS * 512);
        parity_words<<<BLOCKS, 512>>>(out, view_as<uint4>(words), COUNT);
    });
    suite.run("mix_seven_tracks", [] {
        constexpr int LENGTH = 44'100 * 32;
        Buffer<unsigned> tracks(7 * LENGTH, bits(1));
        Buffer<short2> out(LENGTH);
        mix_seven_tracks<<<(LENGTH + 191) / 192, 192>>>(out, view_as<short2>(tracks), LENGTH);
    });
    suite.run("five_powers", [] {
        constexpr int COUNT = 2'150'400;
        Buffer<float> in(COUNT, between(-2, 2, 1)), out(5 * COUNT);
        five_powers<<<(COUNT + 511) / 512, 512>>>(out, in, COUNT);
    });
    suite.run("crop_misaligned", [] {
        constexpr int WIDTH = 2477, PITCH = 2731, HEIGHT = 1900;
        Buffer<float> in(PITCH * HEIGHT, between(0, 1, 1)), out(WIDTH * HEIGHT);
        crop_misaligned<<<dim3((WIDTH + 63) / 64, HEIGHT / 4), dim3(64, 4)>>>(out, in, WIDTH,
                                                                              PITCH);
    });
    suite.run("move_droplets", [] {
        constexpr int COUNT = 830'000;
        Buffer<float> droplets(COUNT * 7, between(-1, 1, 1));
        move_droplets<<<(COUNT + 127) / 128, 128>>>(view_as<Droplet>(droplets), 0.01f, COUNT);
    });
    suite.run("pick_column", [] {
        constexpr int ROWS = 610'000, WIDTH = 43;
        Buffer<int> table(ROWS * WIDTH, bits(1)), out(ROWS);
        pick_column<<<(ROWS + 255) / 256, 256>>>(out, table, ROWS, WIDTH, 17);
    });
}
