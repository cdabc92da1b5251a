add_executable(copy_rate copy_rate.c)
target_link_libraries(copy_rate PRIVATE yoke_settings OpenMP::OpenMP_C)

add_executable(overhead overhead.c)
target_link_libraries(overhead PRIVATE yoke yoke_settings PkgConfig::STARPU)

add_executable(model model.c)
target_link_libraries(model PRIVATE yoke_settings yoke_partition)
