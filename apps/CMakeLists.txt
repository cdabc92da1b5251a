pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_executable(yoke_command
  main.c tools.c
  common/checkpoint.c common/field.c common/field_output.c common/guard.c common/options.c
  common/output.c common/picture.c common/pool.c common/progress.c common/report.c common/restart.c common/rows.c
  common/run.c common/table.c common/trace.c
  nbody/bodies.c nbody/nbody.c nbody/plummer.c nbody/simulate.c
  phylo/alignment.c phylo/formats.c phylo/gamma.c phylo/likelihood.c phylo/lnl.c phylo/newick.c
  phylo/nexus.c phylo/patterns.c phylo/plan.c phylo/scanner.c phylo/substitution.c phylo/tree.c
  stencil/stencil.c)
target_include_directories(yoke_command SYSTEM PRIVATE ${CSV_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(yoke_command PRIVATE yoke_settings yoke_codelets PkgConfig::JANSSON
                                           hdf5::hdf5 PNG::PNG ZLIB::ZLIB ${CSV_LIBRARY})
set_target_properties(yoke_command PROPERTIES OUTPUT_NAME yoke
                                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
