add_library(yoke_partition STATIC balancer.c deal.c likeness.c ruler.c series.c speed.c split.c stretches.c
            trip.c)
target_link_libraries(yoke_partition PRIVATE yoke_settings)
