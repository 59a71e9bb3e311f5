// 60 kernels of 7 to 50 microseconds on an H100: textbook algorithms and everyday idioms.
#include "atomics.cuh"
#include "clusters.cuh"
#include "control.cuh"
#include "images.cuh"
#include "layouts.cuh"
#include "matrices.cuh"
#include "numerics.cuh"
#include "reductions.cuh"
#include "textbook.cuh"

int main(int argc, char **argv) {
    const Suite suite = {{argc - 1, argv + 1}};
    run_reductions(suite);
    run_textbook(suite);
    run_matrices(suite);
    run_atomics(suite);
    run_numerics(suite);
    run_control(suite);
    run_layouts(suite);
    run_images(suite);
    run_clusters(suite);
}
