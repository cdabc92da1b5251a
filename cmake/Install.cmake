# cmake --install, the packages, and find_package(Yoke) in both the build and the installed tree.
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Yoke)
set(exported yoke yoke_app yoke_starpu yoke_command)

# The StarPU that Yoke builds lives in a cache, so a copy goes with it, out of other programs' way.
set(starpu_folder ${CMAKE_INSTALL_LIBDIR}/yoke)
set(starpu_includes ${STARPU_INCLUDE_DIRS})
set(starpu_library ${pkgcfg_lib_STARPU_starpu-1.4})
if(EXISTS "${YOKE_STARPU_IN_USE}/complete")
  install(DIRECTORY ${YOKE_STARPU_IN_USE}/lib/ DESTINATION ${starpu_folder}
          FILES_MATCHING PATTERN "*.so*" PATTERN modules EXCLUDE PATTERN pkgconfig EXCLUDE)
  install(DIRECTORY ${YOKE_STARPU_IN_USE}/include/starpu/1.4/ DESTINATION ${starpu_folder}/include)
  install(FILES ${YOKE_STARPU_IN_USE}/share/doc/starpu/AUTHORS
                ${YOKE_STARPU_IN_USE}/share/doc/starpu/COPYING.LGPL scripts/build-starpu
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/starpu)
  list(REMOVE_ITEM starpu_includes ${YOKE_STARPU_IN_USE}/include/starpu/1.4)
  list(PREPEND starpu_includes $<INSTALL_PREFIX>/${starpu_folder}/include)
  set(starpu_library $<INSTALL_PREFIX>/${starpu_folder}/libstarpu-1.4.so)
  set(runpath $ORIGIN/yoke)
  foreach(library ${MPI_C_LIBRARIES} ${HWLOC_LINK_LIBRARIES})
    cmake_path(GET library PARENT_PATH folder)
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND runpath ${folder})
    endif()
  endforeach()
  set_target_properties(yoke PROPERTIES INSTALL_RPATH "${runpath}")
else()
  set_target_properties(yoke PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
foreach(folder ${starpu_includes})
  target_include_directories(yoke_starpu SYSTEM INTERFACE $<INSTALL_INTERFACE:${folder}>)
endforeach()
target_link_libraries(yoke_starpu INTERFACE $<INSTALL_INTERFACE:${starpu_library}>)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(yoke_app PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(yoke_command PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}
                                              INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${exported} EXPORT Yoke INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

install(EXPORT Yoke NAMESPACE Yoke:: FILE YokeTargets.cmake DESTINATION ${config_folder})
export(EXPORT Yoke NAMESPACE Yoke:: FILE YokeTargets.cmake)
write_basic_package_version_file(YokeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/YokeConfigVersion.cmake DESTINATION ${config_folder})
foreach(file YokeConfig.cmake YokeKernels.cmake)
  configure_file(cmake/${file} ${file} COPYONLY)
  install(FILES cmake/${file} DESTINATION ${config_folder})
endforeach()

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/yoke.pc.in yoke.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/yoke.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT yoke.1 DEPENDS yoke_command cmake/ManPage.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DYOKE=$<TARGET_FILE:yoke_command> -DOUTPUT=yoke.1
          -DVERSION=${PROJECT_VERSION} -DDESCRIPTION=${PROJECT_DESCRIPTION}
          -DDOCS=${CMAKE_INSTALL_DOCDIR}/docs -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake)
add_custom_target(yoke_man_page ALL DEPENDS yoke.1)
install(FILES ${PROJECT_BINARY_DIR}/yoke.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME yoke)
set(CPACK_PACKAGE_VENDOR Yoke)
set(CPACK_PACKAGE_CONTACT "The Yoke project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
include(CPack)
