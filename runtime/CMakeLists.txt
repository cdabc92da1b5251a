add_library(yoke SHARED
  devices.c domain.c engine.c error.c exchange.c job.c kernel.c layout.c limits.c lower.c machine.c
  models.c pacer.c repeat.c runtime.c settings.c slab.c submit.c team.c transfer.c
  ../sched/policy.c ../sched/schedulers.c)
target_include_directories(yoke PUBLIC ../include)
target_link_libraries(yoke PRIVATE yoke_settings yoke_partition PkgConfig::STARPU PkgConfig::HWLOC
                                   OpenMP::OpenMP_C Threads::Threads)
set_target_properties(yoke PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(YOKE_CUDA)
  target_sources(yoke PRIVATE gpu_cuda.c gpu_kernels.cu gpu_memory.c gpu_run.c)
  target_link_libraries(yoke PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
else()
  target_sources(yoke PRIVATE gpu_none.c)
endif()
