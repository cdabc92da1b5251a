pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(YOKE_REFERENCE_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Reference results from other programs; their tests are skipped if it is missing")

set(test_environment YOKE_REFERENCE_DATA=${YOKE_REFERENCE_DATA}
                     XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
# No folder can be made where this file is, so no test starts from what another learned.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/cache/yoke/splits "")
if(YOKE_SANITIZE)
  # hwloc's PCI plugin leaks, and is unloaded before a suppression could name it.
  list(APPEND test_environment HWLOC_PLUGINS_PATH=/nonexistent ASAN_OPTIONS=protect_shadow_gap=0
       LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.txt:print_suppressions=0)
endif()

add_library(test_support STATIC support/atoms.c support/command.c support/testing.c)
target_link_libraries(test_support PUBLIC yoke yoke_settings PkgConfig::CMOCKA PkgConfig::JANSSON)

add_library(test_codelets STATIC support/codelets.c $<$<BOOL:${YOKE_CUDA}>:support/codelets_cuda.cu>)
target_compile_definitions(test_codelets PRIVATE $<$<BOOL:${YOKE_CUDA}>:WITH_CUDA>)
target_link_libraries(test_codelets PUBLIC yoke yoke_settings)

add_executable(faulty support/faulty.c ../apps/common/guard.c)
target_link_libraries(faulty PRIVATE test_codelets)

add_executable(hog support/hog.c)
target_link_libraries(hog PRIVATE yoke_settings ${CMAKE_DL_LIBS})

add_library(restless MODULE support/restless.c)
target_link_libraries(restless PRIVATE yoke yoke_settings)

add_library(old_driver SHARED support/old_driver.c)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                            LIBRARY_OUTPUT_DIRECTORY old-driver)

if(YOKE_CUDA)
  add_library(logical_gpus SHARED support/logical_gpus.c)
  target_link_libraries(logical_gpus PRIVATE yoke_settings CUDA::cudart ${CMAKE_DL_LIBS})
  add_library(ranges MODULE support/ranges.c)
  target_link_libraries(ranges PRIVATE yoke_settings CUDA::toolkit)
endif()

function(add_run name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Looking for networks and cards is half of the time that mpirun takes to start.
  list(APPEND test_environment OMPI_MCA_pml=ob1)
  if(NOT name MATCHES "gpu$")
    list(APPEND test_environment HWLOC_PLUGINS_PATH=/nonexistent)
  endif()
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600 RUN_SERIAL ON ENVIRONMENT "${test_environment}")
endfunction()

# Builds test_NAME.c, and runs it once for each word after RUNS: "cpu" for the cores alone, and
# "gpu" for the GPU alone and with the cores. Each runs again on each number of ranks after RANKS.
# With the sanitizers, each pattern of names after QUICK is also a run of its own on the cores.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "RUNS;RANKS;QUICK;LINKS;SOURCES")
  add_executable(test_${name} test_${name}.c ${_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${_LINKS})
  foreach(devices ${_RUNS})
    add_run(${name}.${devices} test_${name} ${devices})
    foreach(ranks ${_RANKS})
      add_run(${name}.${ranks}-ranks.${devices} env LSAN_OPTIONS=detect_leaks=0
              mpirun --oversubscribe --allow-run-as-root -n ${ranks} $<TARGET_FILE:test_${name}>
              ${devices})
    endforeach()
  endforeach()
  if(YOKE_SANITIZE)
    foreach(pattern ${_QUICK})
      add_run(${name}.${pattern}.quick test_${name} cpu *${pattern}*)
      set_tests_properties(${name}.${pattern}.quick PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 ")
    endforeach()
  endif()
endfunction()

add_test_program(split RUNS cpu LINKS yoke_partition)
add_test_program(balancer RUNS cpu LINKS yoke_partition)
add_test_program(deal RUNS cpu LINKS yoke_partition)
add_test_program(trip RUNS cpu LINKS yoke_partition)
add_test_program(limits RUNS cpu SOURCES ../runtime/limits.c)
add_test_program(programs RUNS cpu gpu RANKS 2 3 LINKS test_codelets)
add_test_program(large RUNS cpu gpu RANKS 2 5 LINKS test_codelets)
add_test_program(runtime RUNS cpu gpu LINKS test_codelets OpenMP::OpenMP_C)
add_test_program(stencil RUNS cpu gpu QUICK odd_shapes)
add_test_program(nbody RUNS cpu gpu QUICK each_precision)
add_test_program(tree RUNS cpu gpu QUICK small_number)
add_test_program(lj RUNS cpu gpu QUICK odd_boxes refused)
add_test_program(lammps RUNS cpu gpu)
add_test_program(reference RUNS cpu gpu)
add_test_program(cg RUNS cpu gpu QUICK tiny saved refused)
add_test_program(vorticity RUNS cpu gpu QUICK tiny)
add_test_program(solvers RUNS cpu gpu)
add_test_program(cells RUNS cpu gpu)
add_test_program(cardiac RUNS cpu gpu QUICK every_scheduler refused LINKS yoke_apps)
add_test_program(calcium RUNS cpu gpu QUICK every_scheduler refused)
add_test_program(files RUNS cpu)
add_test_program(sizes RUNS cpu LINKS yoke_apps)
add_test_program(mishaps RUNS cpu gpu)
find_package(HDF5 REQUIRED COMPONENTS C)
add_library(fuzz_targets OBJECT fuzz/checkpoints.c fuzz/library.c fuzz/targets.c
            ../runtime/cache.c ../runtime/limits.c ../runtime/settings.c)
target_link_libraries(fuzz_targets PUBLIC yoke_apps yoke_partition Yoke::starpu PkgConfig::HWLOC
                                          MPI::MPI_C hdf5::hdf5 ${CMAKE_DL_LIBS})
add_test_program(parsers RUNS cpu LINKS fuzz_targets)
target_compile_definitions(test_parsers PRIVATE CASES="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/cases")
# scripts/fuzz builds this one, with Clang.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
add_test_program(ranks RUNS cpu gpu)
add_test_program(gpus RUNS gpu)
add_test_program(checkpoint RUNS cpu gpu)
file(COPY stored DESTINATION .)
add_test_program(moves RUNS cpu LINKS yoke_apps)
add_test_program(pruning RUNS cpu gpu LINKS yoke_apps)
add_test_program(lnl RUNS cpu gpu QUICK every_form refused)
add_test_program(mc3 RUNS cpu gpu QUICK every_scheduler abbreviated refused_by_name summaries)
add_test_program(posterior RUNS cpu gpu)
add_test_program(command RUNS cpu gpu)
add_test_program(verify RUNS cpu gpu RANKS 3 LINKS yoke_partition)
yoke_add_kernels(test_verify support/kernels.h)
add_test_program(extend RUNS cpu gpu LINKS test_codelets Yoke::starpu)
add_test_program(record RUNS cpu gpu LINKS Yoke::starpu)
add_test_program(compare RUNS cpu gpu)
configure_file(support/mock_app mock_app COPYONLY)
add_test_program(page RUNS cpu)
foreach(target test_command test_record)
  target_compile_definitions(${target} PRIVATE WITH_CUDA=$<BOOL:${YOKE_CUDA}>)
endforeach()

if(YOKE_CUDA)
  foreach(name programs large)
    add_run(${name}.logical.gpu env LD_PRELOAD=$<TARGET_FILE:logical_gpus>
            LOGICAL_GPUS=4096,4096,4096 $<TARGET_FILE:test_${name}> gpu)
  endforeach()
endif()
