# Installs the header, the libraries, a CMake package and a pkg-config file.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/horsemat)
install(TARGETS ${libraries} EXPORT horsemat)
install(FILES include/horsemat.h TYPE INCLUDE)
install(EXPORT horsemat NAMESPACE horsemat:: FILE horsematConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(horsematConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/horsematConfigVersion.cmake DESTINATION ${package_dir})

# The prefix is relative to the .pc file, so `cmake --install --prefix` and moving the tree both work.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH includedir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/horsemat.pc.in horsemat.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/horsemat.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
