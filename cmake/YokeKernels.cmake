# What projects that use Yoke call. These are macros, because a function cannot enable a language.

# Enables CUDA, set up as Yoke's is, if Yoke has it and there is a toolkit. Sets YOKE_HAS_CUDA.
macro(yoke_enable_cuda)
  get_target_property(yoke_nvcc Yoke::yoke YOKE_CUDA_COMPILER)
  if(yoke_nvcc AND NOT DEFINED YOKE_HAS_CUDA)
    cmake_path(GET yoke_nvcc PARENT_PATH yoke_cuda_bin)
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${yoke_cuda_bin} ENV CUDA_HOME ENV CUDA_PATH
                 PATHS /usr/local/cuda PATH_SUFFIXES bin)
    if(CMAKE_CUDA_COMPILER)
      if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        get_target_property(CMAKE_CUDA_ARCHITECTURES Yoke::yoke YOKE_CUDA_ARCHITECTURES)
      endif()
      set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
      enable_language(CUDA)
      find_package(CUDAToolkit REQUIRED)
      set(YOKE_HAS_CUDA ON)
    else()
      message(NOTICE "There is no CUDA toolkit, so this project's kernels will use the cores alone.")
      set(YOKE_HAS_CUDA OFF)
    endif()
  endif()
endmacro()

# Builds the YOKE_KERNELs of the headers after TARGET for the GPU too.
macro(yoke_add_kernels target)
  yoke_enable_cuda()
  yoke_add_kernel_sources(${target} ${ARGN})
endmacro()

function(yoke_add_kernel_sources target)
  # The C library's errno would keep loops that call it from being vectorized.
  target_compile_options(${target} PRIVATE
                         "$<$<COMPILE_LANGUAGE:C>:-fno-math-errno;-fno-trapping-math>")
  if(NOT YOKE_HAS_CUDA)
    return()
  endif()
  foreach(header ${ARGN})
    cmake_path(ABSOLUTE_PATH header OUTPUT_VARIABLE path)
    string(MAKE_C_IDENTIFIER ${target}_${header} name)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/kernels/${name}.cu)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include \"@path@\"\n" @ONLY)
    target_sources(${target} PRIVATE ${source})
  endforeach()
  target_compile_definitions(${target} PRIVATE YOKE_KERNELS_HAVE_CUDA)
  target_compile_features(${target} PRIVATE cuda_std_17)
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared
                                             CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
endfunction()
