find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(yoke_simd STATIC common/simd_level.c)
target_link_libraries(yoke_simd PRIVATE yoke_settings)

add_library(yoke_codelets STATIC)
target_link_libraries(yoke_codelets PUBLIC yoke yoke_simd PRIVATE yoke_settings)

target_include_directories(yoke_codelets SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})

set(instruction_sets plain)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
endif()
set(flags_avx2 -mavx2 -mfma)
set(flags_avx512 -mavx512f -mavx512dq -mfma -mprefer-vector-width=512)

function(add_variant target precision)
  add_library(${target} OBJECT ${ARGN})
  target_compile_definitions(${target} PRIVATE PRECISION=${precision} PRECISION_${precision}
                                               $<$<BOOL:${YOKE_CUDA}>:WITH_CUDA>)
  target_include_directories(${target} SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE yoke_settings)
  target_sources(yoke_codelets PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Builds NAME/NAME.c, NAME_cpu.c and NAME_cuda.cu in each of the precisions that follow NAME.
function(add_codelet name)
  foreach(precision ${ARGN})
    add_variant(yoke_${name}_${precision} ${precision} ${name}/${name}.c
                $<$<BOOL:${YOKE_CUDA}>:${name}/${name}_cuda.cu>)
    foreach(simd ${instruction_sets})
      set(target yoke_${name}_${precision}_${simd})
      add_variant(${target} ${precision} ${name}/${name}_cpu.c)
      target_compile_definitions(${target} PRIVATE SIMD=${simd})
      target_compile_options(${target} PRIVATE ${flags_${simd}} -fopenmp-simd -ffp-contract=fast
                                               -fno-math-errno -fno-trapping-math)
    endforeach()
  endforeach()
endfunction()

add_codelet(calcium double)
add_codelet(cardiac double)
add_codelet(cg double)
add_codelet(flow double)
add_codelet(gravity double mixed single)
add_codelet(heat double single)
add_codelet(leapfrog double single)
add_codelet(lj double)
add_codelet(lj_pairs double)
add_codelet(neighbours single)
add_codelet(pruning double)
add_codelet(tree double single)
add_codelet(walk double mixed single)

add_variant(yoke_tree_sort double tree/sort_cpu.c $<$<BOOL:${YOKE_CUDA}>:tree/sort_cuda.cu>)
set_source_files_properties(tree/sort_cpu.c tree/tree_cpu.c PROPERTIES COMPILE_OPTIONS
                            ${OpenMP_C_FLAGS})
target_link_libraries(yoke_codelets PRIVATE OpenMP::OpenMP_C)

# A cell model is one long function, whose chains GCC interleaves only when asked to.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT YOKE_SANITIZE)
  set_source_files_properties(cardiac/cardiac_cpu.c PROPERTIES
                              COMPILE_OPTIONS "-fschedule-insns;-fsched-pressure")
endif()
