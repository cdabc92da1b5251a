# Yoke's problems in other portable frameworks: programs for each one that is found. This project
# is not part of Yoke's build; bench/build-portable configures it.
cmake_minimum_required(VERSION 4.4)
project(YokePortable LANGUAGES C CXX)

set(PORTABLE_SM "" CACHE STRING "The GPU's compute capability, such as 90; empty for host cores")
set(PORTABLE_KOKKOS_SOURCE "" CACHE PATH "Kokkos's source, to use in place of an installed copy")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(PORTABLE_SM)
  include(../../cmake/YokeKernels.cmake)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda
               PATH_SUFFIXES bin REQUIRED)
  yoke_choose_cuda_host()
  set(CMAKE_CUDA_ARCHITECTURES ${PORTABLE_SM}-real)
  set(CMAKE_CUDA_STANDARD 20) # nvcc has none newer,
  set(CMAKE_CXX_STANDARD 20) # and Kokkos wants the two alike.
  enable_language(CUDA)
endif()
find_package(OpenMP COMPONENTS CXX)

add_library(driver OBJECT main.c stencil.c lj.c vorticity.c cg.c)
target_include_directories(driver PUBLIC ../..)
target_compile_definitions(driver PUBLIC _GNU_SOURCE)
target_compile_options(driver PRIVATE -Wall -Wextra -Wshadow -Wconversion)
target_link_libraries(driver PUBLIC m)

# Builds NAME.cpp into portable-NAME, with these libraries.
function(add_program name)
  string(REPLACE - _ source ${name}.cpp)
  add_executable(portable-${name} ${source})
  target_compile_definitions(portable-${name} PRIVATE PORTABLE_GPU=$<BOOL:${PORTABLE_SM}>)
  target_link_libraries(portable-${name} PRIVATE driver ${ARGN})
  target_link_options(portable-${name} PRIVATE LINKER:--as-needed)
  if(NOT PORTABLE_SM)
    target_compile_options(portable-${name} PRIVATE -march=native)
  endif()
endfunction()

# ---- OpenMP ----

add_library(offload INTERFACE)
set(offload_found ${OpenMP_CXX_FOUND})
if(PORTABLE_SM AND offload_found)
  # The driver compiles GCC's PTX for the GPU, so any target up to the GPU's will do.
  set(offload_flags -fopenmp -foffload=nvptx-none -fcf-protection=none -fno-stack-protector
                    -foffload-options=nvptx-none=-march-map=sm_${PORTABLE_SM})
  include(CheckSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state()
  list(JOIN offload_flags " " CMAKE_REQUIRED_FLAGS)
  check_source_compiles(CXX "int main() {\n#pragma omp target\n;\n}" PORTABLE_OFFLOADS)
  cmake_pop_check_state()
  set(offload_found ${PORTABLE_OFFLOADS})
  target_compile_options(offload INTERFACE ${offload_flags})
  # Another compiler's libgomp may come first on the library path, and know no GPU.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libgomp.so
                  OUTPUT_VARIABLE gomp OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH "${gomp}" gomp)
  cmake_path(GET gomp PARENT_PATH gomp_folder)
  target_link_options(offload INTERFACE ${offload_flags} -no-pie
                      LINKER:--disable-new-dtags,-rpath,${gomp_folder})
  target_link_libraries(offload INTERFACE ${gomp})
elseif(offload_found)
  target_link_libraries(offload INTERFACE OpenMP::OpenMP_CXX)
endif()
if(offload_found)
  foreach(problem stencil lj vorticity cg)
    add_program(openmp-${problem} offload)
  endforeach()
endif()

# ---- Kokkos ----

if(PORTABLE_KOKKOS_SOURCE)
  if(PORTABLE_SM)
    file(READ ${PORTABLE_KOKKOS_SOURCE}/cmake/kokkos_arch.cmake architectures)
    if(NOT architectures MATCHES "([A-Z]+${PORTABLE_SM}) sm_")
      message(FATAL_ERROR "This Kokkos does not know sm_${PORTABLE_SM}")
    endif()
    set(Kokkos_ARCH_${CMAKE_MATCH_1} ON CACHE BOOL "")
    set(Kokkos_ENABLE_CUDA ON CACHE BOOL "")
    set(Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE ON CACHE BOOL "")
    set(Kokkos_COMPILE_LANGUAGE CUDA)
  else()
    set(Kokkos_ENABLE_OPENMP ON CACHE BOOL "")
    set(Kokkos_COMPILE_LANGUAGE CXX)
  endif()
  add_subdirectory(${PORTABLE_KOKKOS_SOURCE} kokkos EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(Kokkos 5 CONFIG QUIET)
endif()
if(TARGET Kokkos::kokkos)
  add_program(kokkos Kokkos::kokkos)
  set_source_files_properties(kokkos.cpp PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
endif()

# ---- RAJA and OCCA ----

if(PORTABLE_SM AND NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER g++) # RAJA wants it named, even where it is the default.
endif()
block(SCOPE_FOR POLICIES)
  cmake_policy(VERSION 3.26) # RAJA uses FindCUDA, which later policies remove.
  find_package(RAJA CONFIG QUIET)
endblock()
if(RAJA_FOUND)
  add_program(raja RAJA)
  if(PORTABLE_SM)
    set_source_files_properties(raja.cpp PROPERTIES LANGUAGE CUDA)
    target_compile_options(portable-raja PRIVATE --extended-lambda --expt-relaxed-constexpr)
  endif()
endif()

find_package(OCCA CONFIG QUIET)
if(OCCA_FOUND)
  add_program(occa OCCA::libocca)
  target_sources(portable-occa PRIVATE occa_source.c)
endif()

get_directory_property(programs BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX ^portable-)
message(STATUS "Programs for the frameworks that were found: ${programs}")
