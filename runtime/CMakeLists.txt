add_library(yoke SHARED
  abort.c array.c cache.c capacity.c collect.c custom.c describe.c devices.c domain.c engine.c error.c
  exchange.c first_cut.c foreign.c gather.c gather_plan.c ghosts.c job.c kernel.c launcher.c
  layout.c learner.c limits.c link.c lower.c machine.c mail.c models.c pacer.c parcel.c
  rebalance.c recall.c record.c reduce.c repeat.c ring.c runtime.c sandbox.c settings.c sharing.c
  requests.c slab.c spread.c submit.c team.c transfer.c verify.c world.c
  ../sched/policy.c ../sched/schedulers.c)
target_include_directories(yoke PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(yoke INTERFACE m)
target_link_libraries(yoke PRIVATE yoke_settings yoke_partition PkgConfig::STARPU PkgConfig::HWLOC
                                   MPI::MPI_C OpenMP::OpenMP_C Threads::Threads)
set_target_properties(yoke PROPERTIES SOVERSION ${abi})
yoke_publish(yoke yoke)

# For programs with StarPU kernels of their own, which must use the same StarPU.
add_library(yoke_starpu INTERFACE)
target_include_directories(yoke_starpu SYSTEM INTERFACE "$<BUILD_INTERFACE:${STARPU_INCLUDE_DIRS}>")
target_link_libraries(yoke_starpu INTERFACE yoke $<BUILD_INTERFACE:${pkgcfg_lib_STARPU_starpu-1.4}>)
yoke_publish(yoke_starpu starpu)

if(YOKE_CUDA)
  target_sources(yoke PRIVATE gpu_cuda.c gpu_host.c gpu_kernels.cu gpu_memory.c gpu_run.c
                              gpu_trace.c gpu_trips.c)
  target_link_libraries(yoke PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
  set_target_properties(yoke PROPERTIES
    YOKE_CUDA_COMPILER ${CMAKE_CUDA_COMPILER} YOKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}"
    EXPORT_PROPERTIES "YOKE_CUDA_COMPILER;YOKE_CUDA_ARCHITECTURES")
else()
  target_sources(yoke PRIVATE gpu_none.c)
endif()
