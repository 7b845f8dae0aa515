# What `cmake --install` installs, in the components Runtime and Tools.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Argand)

install(TARGETS ArgandC EXPORT ArgandRuntimeTargets
  LIBRARY COMPONENT Runtime
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS argand-run COMPONENT Runtime)
install(FILES ${PROJECT_SOURCE_DIR}/include/argand/runtime.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/argand COMPONENT Runtime)
install(EXPORT ArgandRuntimeTargets NAMESPACE Argand:: DESTINATION ${package_dir} COMPONENT Runtime)

write_basic_package_version_file(${PROJECT_BINARY_DIR}/cmake/ArgandConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES
  ${CMAKE_CURRENT_LIST_DIR}/package/ArgandConfig.cmake
  ${CMAKE_CURRENT_LIST_DIR}/package/ArgandRuntime.cmake
  ${PROJECT_BINARY_DIR}/cmake/ArgandConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT Runtime)

# These go on using the MLIR that they were built with.
set_target_properties(argand-opt argand-compile ArgandPlugin PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS argand-opt argand-compile COMPONENT Tools)
install(TARGETS ArgandPlugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT Tools)
