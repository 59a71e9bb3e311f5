// 60 kernels of 7 to 50 microseconds on an H100, each with a different bottleneck.
#include "arithmetic.cuh"
#include "caches.cuh"
#include "collectives.cuh"
#include "conflicts.cuh"
#include "divergence.cuh"
#include "resources.cuh"
#include "streams.cuh"
#include "tiles.cuh"

int main(int argc, char **argv) {
    const Suite suite = {{argc - 1, argv + 1}};
    run_streams(suite);
    run_caches(suite);
    run_tiles(suite);
    run_conflicts(suite);
    run_collectives(suite);
    run_divergence(suite);
    run_arithmetic(suite);
    run_resources(suite);
}
