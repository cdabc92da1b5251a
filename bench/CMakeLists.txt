add_executable(ceilings ceilings.c $<$<BOOL:${YOKE_CUDA}>:ceilings_cuda.cu>)
target_compile_definitions(ceilings PRIVATE $<$<BOOL:${YOKE_CUDA}>:WITH_CUDA>)
target_compile_options(ceilings PRIVATE $<$<COMPILE_LANGUAGE:C>:-ffp-contract=fast>)
target_link_libraries(ceilings PRIVATE yoke_settings OpenMP::OpenMP_C m)

add_executable(overhead overhead.c)
target_link_libraries(overhead PRIVATE yoke yoke_settings PkgConfig::STARPU)

add_executable(model model.c)
target_link_libraries(model PRIVATE yoke_settings yoke_partition)

add_executable(matrices matrices.c)
target_link_libraries(matrices PRIVATE yoke_settings m)

if(YOKE_CUDA)
  add_executable(jacobi_plain jacobi_plain.cu)
  target_link_libraries(jacobi_plain PRIVATE yoke_settings)
endif()
if(YOKE_CUDA AND TARGET CUDA::cusparse)
  add_executable(cg_cusparse cg_cusparse.c)
  target_link_libraries(cg_cusparse PRIVATE yoke_apps CUDA::cudart CUDA::cublas CUDA::cusparse)
endif()
