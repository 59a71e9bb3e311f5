// Stress kernels for the arithmetic pipes, divergence and spills.
#pragma once

#include "../common.cuh"

constexpr int CHEBYSHEV_TERMS = 200;

__constant__ float chebyshev[CHEBYSHEV_TERMS];

// Sums a Chebyshev series from constant memory at four points. The second wave is a quarter full.
__global__ void clenshaw_series(float *out, int terms) {
    float twice[4], last[4] = {}, before[4] = {};
    for (int i = 0; i < 4; i++) {
        twice[i] = (4 * thread_number() + i) * 1e-6f - 1;
    }
#pragma unroll 8
    for (int term = terms - 1; term >= 0; term--) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            float next = fmaf(twice[i], last[i], chebyshev[term] - before[i]);
            before[i] = last[i];
            last[i] = next;
        }
    }
    out[thread_number()] = last[0] + last[1] + last[2] + last[3];
}

// Horner's rule in doubles, carrying along the rounding error of each product and each sum.
__global__ void compensated_horner(double *out, double coefficient, int degree) {
    double x = 0.5 + 1e-6 * thread_number(), sum = 1, error = 0;
#pragma unroll 4
    for (int i = 0; i < degree; i++) {
        double product = __dmul_rn(sum, x), lost_product = fma(sum, x, -product);
        sum = product + coefficient;
        double added = sum - product;
        double lost_sum = (product - (sum - added)) + (coefficient - added);
        error = fma(error, x, lost_product + lost_sum);
    }
    out[thread_number()] = sum + error;
}

// The Mish activation, over and over: an exponential, a logarithm and a tanh for each step.
__global__ void mish_chains(float *out, float bias, int turns) {
    float x[2] = {1e-5f * thread_number(), -1e-5f * thread_number()};
    for (int turn = 0; turn < turns; turn++) {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            float gate = __logf(1 + __expf(x[i]));
            asm("tanh.approx.f32 %0, %0;" : "+f"(gate));
            x[i] = fmaf(-x[i], gate, bias);
        }
    }
    out[thread_number()] = x[0] + x[1];
}

// Three independent chains of TF32 products, with two warps to a scheduler.
__global__ void tf32_chains(float *out, const uint4 *operands, int turns) {
    uint4 a = operands[threadIdx.x], b = operands[blockDim.x + threadIdx.x];
    float sums[3][4] = {{1}, {2}, {3}};
#pragma unroll 4
    for (int turn = 0; turn < turns; turn++) {
#pragma unroll
        for (auto &sum : sums) {
            asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
        }
    }
    float total = 0;
    for (auto &sum : sums) {
        total += sum[0] + sum[1] + sum[2] + sum[3];
    }
    out[thread_number()] = total;
}

// Jacobi symbols by shifts and subtractions. Lanes leave both loops at different times.
__global__ void jacobi_symbols(int *out, int symbols) {
    int total = 0;
    for (int i = 0; i < symbols; i++) {
        unsigned top = scramble(thread_number() * symbols + i), bottom = scramble(~top) | 1;
        unsigned flips = 0;
        while (top != 0) {
            while (top % 2 == 0) {
                top /= 2;
                flips ^= bottom ^ bottom >> 1;
            }
            if (top < bottom) {
                flips ^= top & bottom;
                unsigned smaller = top;
                top = bottom;
                bottom = smaller;
            }
            top -= bottom;
        }
        total += bottom == 1 ? 1 - int(flips & 2) : 0;
    }
    out[thread_number()] = total;
}

constexpr int LONG_LAG = 55, SHORT_LAG = 24;

// A lagged Fibonacci generator whose state does not fit in the 32 registers that it is allowed.
__global__ void __launch_bounds__(256, 8) spilled_lags(unsigned *out, int turns) {
    unsigned state[LONG_LAG], sum = 0;
#pragma unroll
    for (int i = 0; i < LONG_LAG; i++) {
        state[i] = (thread_number() + 1) * (2 * i + 747796405) ^ i;
    }
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++) {
#pragma unroll
        for (int i = 0; i < LONG_LAG; i++) {
            state[i] += state[(i + LONG_LAG - SHORT_LAG) % LONG_LAG];
            sum = 5 * sum + state[i];
        }
    }
    out[thread_number()] = sum;
}

inline void run_arithmetic(const Suite &suite) {
    suite.run("clenshaw_series", [] {
        constexpr int BLOCKS = 10 * SMS;
        float coefficients[CHEBYSHEV_TERMS];
        for (int i = 0; i < CHEBYSHEV_TERMS; i++) {
            coefficients[i] = random_unit(i, 1) / (i + 1);
        }
        require(cudaMemcpyToSymbol(chebyshev, coefficients, sizeof coefficients));
        Buffer<float> out(BLOCKS * 256);
        clenshaw_series<<<BLOCKS, 256>>>(out, CHEBYSHEV_TERMS);
    });
    suite.run("compensated_horner", [] {
        Buffer<double> out(7 * SMS * 128);
        compensated_horner<<<7 * SMS, 128>>>(out, 0.3, 260);
    });
    suite.run("mish_chains", [] {
        Buffer<float> out(4 * SMS * 256);
        mish_chains<<<4 * SMS, 256>>>(out, 0.7f, 64);
    });
    suite.run("tf32_chains", [] {
        Buffer<float> operands(2 * 4 * 256, between(-1, 1, 1)), out(SMS * 256);
        tf32_chains<<<SMS, 256>>>(out, view_as<uint4>(operands), 800);
    });
    suite.run("jacobi_symbols", [] {
        Buffer<int> out(4 * SMS * 192);
        jacobi_symbols<<<4 * SMS, 192>>>(out, 4);
    });
    suite.run("spilled_lags", [] {
        Buffer<unsigned> out(3 * SMS * 256);
        spilled_lags<<<3 * SMS, 256>>>(out, 8);
    });
}
