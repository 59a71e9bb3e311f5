// Small seeded kernels whose counts of instructions, requests and sectors must be exact.
// SEEDS sets how many of each family run.
#include "accesses.cuh"
#include "flows.cuh"

int main(int argc, char **argv) {
    const Suite suite = {{argc - 1, argv + 1}};
    const char *seeds = getenv("SEEDS");
    run_accesses(suite, seeds ? atoi(seeds) : 16);
    run_flows(suite, std::make_integer_sequence<uint32_t, 160>());
    return 0;
}
