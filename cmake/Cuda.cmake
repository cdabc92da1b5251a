# Sets YOKE_CUDA, on by default where there is a toolkit, and enables the language.
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
             PATH_SUFFIXES bin)
if(CMAKE_CUDA_COMPILER)
  option(YOKE_CUDA "Build for NVIDIA GPUs" ON)
else()
  option(YOKE_CUDA "Build for NVIDIA GPUs" OFF)
endif()

set(cuda_root "")
if(YOKE_CUDA)
  # Newer cards compile the PTX of the last entry when a kernel is first used.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;86-real;90" CACHE STRING "GPUs to build for")
  endif()
  set(CMAKE_CUDA_STANDARD 20) # nvcc has none newer.
  yoke_choose_cuda_host()
  # StarPU loads the shared runtime, and the two must share its state.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
elseif(NOT CMAKE_CUDA_COMPILER AND EXISTS /dev/nvidiactl)
  message(NOTICE "This machine has an NVIDIA GPU but no CUDA toolkit; to use it, install CUDA 12 "
                 "or 13, delete the build folder and build again.")
endif()
set(YOKE_CUDA_ROOT "${cuda_root}" CACHE INTERNAL "")
