heddle_unit_test(timing_parts SOURCES parts_test.c USES timing)

set(command $<TARGET_FILE:heddle>)
set(built "${CMAKE_CURRENT_BINARY_DIR}")

# The program that heddle cc builds gets its SASS from heddle's assembler.
heddle_cuda_program(timing.heddle COMPILER heddle SOURCES programs.cu
                    FLAGS -arch=compute_90 -DWITHOUT_HOPPER)
heddle_cuda_program(timing.nvcc COMPILER nvcc SOURCES programs.cu)
foreach(name timing.heddle timing.nvcc)
  set(profile NEEDS ${name} ENVIRONMENT HEDDLE_PTXAS= COMMAND ${command} profile)
  foreach(group results time)
    heddle_command_test(${name}.${group} STDERR "Code: " ${profile} ${built}/${name} ${group})
  endforeach()
  foreach(group fault deadlock)
    heddle_command_test(${name}.${group} STDERR "at SASS offset"
                        ${profile} ${built}/${name} ${group})
  endforeach()
  heddle_command_test(${name}.sampling STDOUT "^ok [a-z_]+\nthe middle block\nok [a-z_]+\n$"
                      STDERR "[Ss]ampled" ${profile} --sampling on ${built}/${name} sampling)
endforeach()
heddle_command_test(timing.threads_change_nothing NEEDS timing.heddle STDOUT "sm__cycles_elapsed"
                    ENVIRONMENT HEDDLE_PTXAS=
                    COMMAND sh repeats.sh ${command} ${built}/timing.heddle order)
heddle_command_test(timing.a_missing_ptxas_leaves_the_work_to_heddle NEEDS timing.heddle
                    ENVIRONMENT HEDDLE_PTXAS=/absent/ptxas STDERR "heddle's assembler"
                    COMMAND ${command} profile ${built}/timing.heddle order)
heddle_command_test(timing.unknown_machine_code_runs_unmodelled NEEDS timing.heddle
                    STDERR "does not know the machine code of sm_100"
                    COMMAND ${command} profile --gpu b200 ${built}/timing.heddle order)

# The figures below were measured with ptxas's code. Here it is made from the program's PTX.
heddle_cuda_program(timing.vecadd COMPILER nvcc SOURCES vecadd.cu
                    FLAGS -gencode arch=compute_89,code=compute_89)
foreach(gpu h100 rtx4090)
  heddle_command_test(timing.reference_launch.${gpu} NEEDS timing.vecadd STDERR "ptxas"
    ENVIRONMENT "HEDDLE_PTXAS=${NVIDIA_PTXAS}"
    COMMAND sh within.sh data/vecadd_${gpu}.txt ${command} ${built}/timing.vecadd
            --gpu ${gpu})
endforeach()

# The recordings of an H100 hold for the code of one version of nvcc.
set(benchmarks "${PROJECT_SOURCE_DIR}/bench/model")
file(STRINGS "${benchmarks}/h100/about.tsv" recorded_version REGEX "^nvcc")
string(REGEX MATCH "cuda_[0-9]+\\.[0-9]+" recorded_version "${recorded_version}")
execute_process(COMMAND "${NVIDIA_NVCC}" --version OUTPUT_VARIABLE version ERROR_QUIET)
if(NOT version MATCHES "${recorded_version}")
  heddle_skipped_test(timing.recorded "NVIDIA's nvcc of ${recorded_version} is not installed")
  return()
endif()

foreach(suite micro patterns simple workloads assorted bottlenecks sweeps)
  heddle_cuda_program(timing.${suite} COMPILER nvcc SOURCES "${benchmarks}/${suite}/main.cu"
                      FLAGS -gencode arch=compute_90a,code=sm_90a)
endforeach()
heddle_command_test(timing.recorded.micro NEEDS timing.micro
  COMMAND sh figures.sh "${benchmarks}/h100/micro.tsv" ${command} ${built}/timing.micro)

function(recorded_test name suite)
  heddle_command_test(timing.recorded.${name} NEEDS timing.${suite}
    COMMAND sh recorded.sh "${benchmarks}/h100/${suite}.tsv" 10 ${command} ${built}/timing.${suite}
            ${ARGN})
endfunction()
recorded_test(memory simple triad fill gather read_strided transpose_naive reread_l1 local_array)
recorded_test(pipes simple fp64_map transcendentals tensor_products constant_divergent tail_wave)
recorded_test(cooperation simple warp_scans tree_sum histogram_shared sum_into_one)
recorded_test(divergence workloads spmv_scalar mandelbrot binary_search compact)
recorded_test(textures sweeps texture_float_fetch_cached texture_float_linear_chain
              texture_floats_linear_cached texture_floats_point_stream)
recorded_test(warp_sync assorted align_reads)
recorded_test(idle_lanes bottlenecks sweep_scan)
recorded_test(jumps sweeps call_pointer.2.32 call_pointer.8.1 jump_table.8.32)
recorded_test(clusters sweeps fence.1.0.16 cluster_load.9.16)
recorded_test(hot_spots sweeps reduce_int_random.128 write_hot_lines.16 read_hot_lines.1)
recorded_test(loaded_dram sweeps rows.48.24)

file(STRINGS "${benchmarks}/h100/patterns.tsv" patterns REGEX "^[a-z_0-9]+\\.")
list(TRANSFORM patterns REPLACE "\t.*" "")
file(STRINGS data/inexact_patterns.txt inexact REGEX "^[^#]")
list(REMOVE_ITEM patterns ${inexact})
recorded_test(patterns patterns ${patterns})
