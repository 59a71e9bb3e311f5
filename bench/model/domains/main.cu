// 18 stress kernels, then 18 from applications of several domains, sized for 7 to 50 microseconds
// on an H100.
#include "arithmetic.cuh"
#include "graphics.cuh"
#include "learning.cuh"
#include "queries.cuh"
#include "sharing.cuh"
#include "simulation.cuh"
#include "traffic.cuh"

int main(int argc, char **argv) {
    const Suite suite = {{argc - 1, argv + 1}};
    run_traffic(suite);
    run_sharing(suite);
    run_arithmetic(suite);

    run_learning(suite);
    run_graphics(suite);
    run_simulation(suite);
    run_queries(suite);
}
