# find_package(Yoke) gives Yoke::yoke, Yoke::app, Yoke::starpu and Yoke::command, and the macros of
# YokeKernels.cmake.
include(${CMAKE_CURRENT_LIST_DIR}/YokeTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/YokeKernels.cmake)
