add_library(yoke_partition STATIC balancer.c series.c speed.c split.c)
target_link_libraries(yoke_partition PRIVATE yoke_settings)
