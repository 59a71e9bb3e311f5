// The held-out suite, which measures the cycle model's error. No figure of the model may be fitted
// to it: kernels that have guided a change belong in another suite.
#include "applications.cuh"
#include "atomics.cuh"
#include "bandwidth.cuh"
#include "lookups.cuh"
#include "pipes.cuh"
#include "shapes.cuh"
#include "shared.cuh"
#include "tensors.cuh"

int main(int argc, char **argv) {
    const Suite suite = {{argc - 1, argv + 1}};
    run_bandwidth(suite);
    run_lookups(suite);
    run_shared(suite);
    run_atomics(suite);
    run_pipes(suite);
    run_tensors(suite);
    run_shapes(suite);
    run_applications(suite);
}
