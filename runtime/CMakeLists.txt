add_library(yoke SHARED
  capacity.c devices.c domain.c engine.c error.c exchange.c first_cut.c ghosts.c job.c kernel.c
  launcher.c layout.c learner.c limits.c link.c lower.c machine.c models.c pacer.c parcel.c rebalance.c
  record.c reduce.c repeat.c ring.c runtime.c settings.c sharing.c slab.c spread.c submit.c team.c
  transfer.c world.c
  ../sched/policy.c ../sched/schedulers.c)
target_include_directories(yoke PUBLIC ../include)
target_link_libraries(yoke PRIVATE yoke_settings yoke_partition PkgConfig::STARPU PkgConfig::HWLOC
                                   MPI::MPI_C OpenMP::OpenMP_C Threads::Threads)
set_target_properties(yoke PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(YOKE_CUDA)
  target_sources(yoke PRIVATE gpu_cuda.c gpu_kernels.cu gpu_memory.c gpu_run.c gpu_trips.c)
  target_link_libraries(yoke PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
else()
  target_sources(yoke PRIVATE gpu_none.c)
endif()
