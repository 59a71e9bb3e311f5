// Kernels that vary one thing at a time, from cold caches. Figures are fitted to these.
#include "atomics.cuh"
#include "clusters.cuh"
#include "copies.cuh"
#include "jumps.cuh"
#include "launches.cuh"
#include "textures.cuh"
#include "traffic.cuh"

int main(int argc, char **argv) {
    const Suite suite = {{argc - 1, argv + 1}};
    sweep_launches(suite);
    sweep_cold_starts(suite);
    sweep_streams(suite);
    sweep_strides(suite);
    sweep_random_places(suite);
    sweep_reuse(suite);
    sweep_local_memory(suite);
    sweep_atomics(suite);
    sweep_textures(suite);
    sweep_moves(suite);
    sweep_hot_spots(suite);
    sweep_rows(suite);
    sweep_copies(suite);
    sweep_jumps(suite);
    sweep_clusters(suite);
    return 0;
}
