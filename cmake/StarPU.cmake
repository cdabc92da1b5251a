# Finds StarPU 1.4, with StarPU-MPI, as PkgConfig::STARPU, building it first if given a tarball, and sets
# STARPU_HAS_CUDA.
set(YOKE_STARPU_ROOT "" CACHE PATH "The prefix of an installed StarPU 1.4")
set(YOKE_STARPU_TARBALL "" CACHE FILEPATH "A StarPU 1.4 source tarball, to build into the cache")
option(YOKE_STARPU_FETCH "Given neither, build StarPU even if pkg-config knows one" OFF)

if(NOT YOKE_STARPU_ROOT AND NOT YOKE_STARPU_TARBALL)
  pkg_check_modules(INSTALLED_STARPU QUIET starpu-1.4>=1.4.3 starpumpi-1.4)
  if(YOKE_STARPU_FETCH OR NOT INSTALLED_STARPU_FOUND)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-source starpu 1.4.10+ 1.4.7+ 1.4.
                    OUTPUT_VARIABLE tarball OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "StarPU 1.4 could not be fetched. Download a release, and pass "
                          "-DYOKE_STARPU_TARBALL=FILE; or pass -DYOKE_STARPU_ROOT=PREFIX.")
    endif()
    set_property(CACHE YOKE_STARPU_TARBALL PROPERTY VALUE ${tarball})
  endif()
endif()

set(starpu_root "${YOKE_STARPU_ROOT}")
if(YOKE_STARPU_TARBALL AND NOT starpu_root)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/build-starpu ${YOKE_STARPU_TARBALL}
                          ${YOKE_CUDA_ROOT}
                  OUTPUT_VARIABLE starpu_root OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
endif()

# pkg-config's answers are cached, and must not outlive the choice of StarPU.
if(NOT starpu_root STREQUAL "${YOKE_STARPU_IN_USE}")
  foreach(cached __pkg_config_checked_STARPU pkgcfg_lib_STARPU_starpu-1.4
                 pkgcfg_lib_STARPU_starpumpi-1.4 STARPU_HAS_CUDA)
    unset(${cached} CACHE)
  endforeach()
  set(YOKE_STARPU_IN_USE "${starpu_root}" CACHE INTERNAL "")
endif()

list(PREPEND CMAKE_PREFIX_PATH ${starpu_root})
pkg_check_modules(STARPU IMPORTED_TARGET starpu-1.4>=1.4.3 starpumpi-1.4)
if(NOT STARPU_FOUND)
  message(FATAL_ERROR "StarPU 1.4 with StarPU-MPI was not found. Run scripts/setup, or pass "
                      "-DYOKE_STARPU_ROOT=PREFIX or -DYOKE_STARPU_TARBALL=FILE.")
endif()

include(CheckSymbolExists)
block()
  set(CMAKE_REQUIRED_INCLUDES ${STARPU_INCLUDE_DIRS})
  check_symbol_exists(STARPU_USE_CUDA starpu_config.h STARPU_HAS_CUDA)
endblock()
if(YOKE_CUDA AND NOT STARPU_HAS_CUDA)
  message(FATAL_ERROR "This StarPU was built without CUDA. Pass -DYOKE_STARPU_TARBALL=FILE to "
                      "build one with it, or -DYOKE_CUDA=OFF to use the cores alone.")
endif()
