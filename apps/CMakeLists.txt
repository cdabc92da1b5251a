pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

# What the command shares with programs that call yoke_main.
add_library(yoke_frame STATIC
  common/figures.c common/frame.c common/guard.c common/option_values.c common/options.c
  common/output.c common/progress.c common/report.c common/run.c common/trace.c)
target_link_libraries(yoke_frame PUBLIC yoke yoke_settings yoke_simd PkgConfig::JANSSON)

add_library(yoke_app SHARED common/app.c)
target_link_libraries(yoke_app PUBLIC yoke PRIVATE yoke_frame)
set_target_properties(yoke_app PROPERTIES SOVERSION ${abi})
yoke_publish(yoke_app app)

# All but main, so that tests can link it too.
add_library(yoke_apps STATIC
  commands.c tools.c
  calcium/calcium.c calcium/fields.c calcium/layout.c calcium/scheme.c calcium/setting.c
  calcium/sparks.c calcium/stack.c
  cardiac/anatomy.c cardiac/beat.c cardiac/cardiac.c cardiac/heart.c cardiac/maps.c cardiac/mesh.c
  cardiac/pace.c cardiac/tissue.c
  cg/cg.c cg/market.c cg/matrix.c cg/npb.c cg/npb_matrix.c cg/solve.c cg/solver.c cg/system.c
  cg/tiles.c
  common/checkpoint.c common/document.c common/field.c common/field_output.c common/picture.c
  common/pool.c common/restart.c common/rows.c common/table.c common/text.c common/threads.c
  common/ledger.c common/series.c common/vtk.c
  compare/compare.c compare/comparison.c compare/summary.c compare/sweep.c compare/tables.c
  compare/trial.c compare/words.c
  lj/all_pairs.c lj/atoms.c lj/cells.c lj/data_file.c lj/dynamics.c lj/layers.c lj/lj.c lj/melt.c
  lj/printing.c
  mc3/chain.c mc3/consensus.c mc3/crew.c mc3/job.c mc3/journal.c mc3/mc3.c mc3/mcmc.c
  mc3/model.c mc3/moves.c mc3/option_tables.c mc3/options.c mc3/parameter_moves.c mc3/parsimony.c
  mc3/prior.c mc3/record.c mc3/sampler.c mc3/script.c mc3/sets.c mc3/splits.c mc3/state.c
  mc3/statistics.c mc3/sump.c mc3/sumt.c mc3/swap.c mc3/tree_moves.c mc3/walker.c
  nbody/barnes_hut.c nbody/bodies.c nbody/nbody.c nbody/pictures.c nbody/scenes.c nbody/simulate.c
  nbody/system.c
  new/new.c
  page/comparison_charts.c page/html.c page/page.c page/run_charts.c page/verdict.c
  phylo/alignment.c phylo/formats.c phylo/gamma.c phylo/likelihood.c phylo/lnl.c phylo/names.c
  phylo/newick.c phylo/nexus.c phylo/patterns.c phylo/plan.c phylo/scanner.c phylo/substitution.c
  phylo/tree.c
  stencil/stencil.c
  voxel/fill.c voxel/npy.c voxel/request.c voxel/voxels.c
  vorticity/cavity.c vorticity/profiles.c vorticity/vorticity.c)
target_include_directories(yoke_apps SYSTEM PUBLIC ${CSV_INCLUDE_DIR})
target_link_libraries(yoke_apps PUBLIC yoke_frame yoke_codelets
                                PRIVATE hdf5::hdf5 PNG::PNG ZLIB::ZLIB ${CSV_LIBRARY}
                                        OpenMP::OpenMP_C)

add_executable(yoke_command main.c)
target_link_libraries(yoke_command PRIVATE yoke_apps)
set_target_properties(yoke_command PROPERTIES OUTPUT_NAME yoke)
yoke_publish(yoke_command command)
