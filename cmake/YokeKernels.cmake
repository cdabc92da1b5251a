# What projects that use Yoke call. These are macros, because a function cannot enable a language.

# nvcc refuses a g++ that is newer than itself. Unless the user chose one, takes the newest it accepts.
function(yoke_choose_cuda_host)
  if(CMAKE_CUDA_HOST_COMPILER OR DEFINED ENV{CUDAHOSTCXX})
    return()
  endif()
  foreach(host "" g++-15 g++-14 g++-13 g++-12)
    list(TRANSFORM host PREPEND -ccbin= OUTPUT_VARIABLE option)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${option} -E -x cu /dev/null
                    RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
    if(NOT refused)
      if(host)
        find_program(CMAKE_CUDA_HOST_COMPILER ${host})
      endif()
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} accepts none of this machine's C++ compilers. Install "
                      "one that it supports, such as g++-12, or name one in CUDAHOSTCXX.")
endfunction()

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
      yoke_choose_cuda_host()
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
  target_compile_features(${target} PRIVATE cuda_std_20)
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared
                                             CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
endfunction()
