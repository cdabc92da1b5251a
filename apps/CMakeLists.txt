pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# All but main, so that tests can link it too.
add_library(yoke_apps STATIC
  tools.c
  common/checkpoint.c common/field.c common/field_output.c common/guard.c common/options.c
  common/output.c common/picture.c common/pool.c common/progress.c common/report.c common/restart.c
  common/rows.c common/run.c common/table.c common/trace.c
  mc3/chain.c mc3/consensus.c mc3/coupled.c mc3/job.c mc3/journal.c mc3/mc3.c mc3/mcmc.c mc3/model.c
  mc3/moves.c mc3/option_tables.c mc3/options.c mc3/parameter_moves.c mc3/parsimony.c mc3/prior.c
  mc3/record.c mc3/sampler.c mc3/script.c mc3/sets.c mc3/splits.c mc3/statistics.c mc3/sump.c
  mc3/sumt.c mc3/tree_moves.c
  nbody/bodies.c nbody/nbody.c nbody/plummer.c nbody/simulate.c
  phylo/alignment.c phylo/formats.c phylo/gamma.c phylo/likelihood.c phylo/lnl.c phylo/newick.c
  phylo/nexus.c phylo/patterns.c phylo/plan.c phylo/scanner.c phylo/substitution.c phylo/tree.c
  stencil/stencil.c)
target_include_directories(yoke_apps SYSTEM PUBLIC ${CSV_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(yoke_apps PUBLIC yoke_settings yoke_codelets PkgConfig::JANSSON
                                PRIVATE hdf5::hdf5 PNG::PNG ZLIB::ZLIB ${CSV_LIBRARY})

add_executable(yoke_command main.c)
target_link_libraries(yoke_command PRIVATE yoke_apps)
set_target_properties(yoke_command PROPERTIES OUTPUT_NAME yoke
                                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
