# Installs the libraries that cargo has built, with their header, a CMake package and a pkg-config file.
cmake_minimum_required(VERSION 3.20)
project(Framewright VERSION 0.1.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(FRAMEWRIGHT_BUILD_DIR "${PROJECT_SOURCE_DIR}/../../target/release" CACHE PATH "Where cargo left the libraries")
set(STATIC_LIBRARY "${CMAKE_STATIC_LIBRARY_PREFIX}framewright_capi${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(SHARED_LIBRARY "${CMAKE_SHARED_LIBRARY_PREFIX}framewright_capi${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(PACKAGE_DIR "${CMAKE_INSTALL_LIBDIR}/cmake/Framewright")

# What Luau and Rust's standard library need beside the static library.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "Only Linux is packaged. Link cargo's libraries directly: docs/embedding.md says how.")
endif()
set(SYSTEM_LIBRARIES stdc++ util rt pthread m dl)
list(JOIN SYSTEM_LIBRARIES " -l" SYSTEM_FLAGS)
file(RELATIVE_PATH PREFIX_FROM_PKGCONFIG "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")

configure_package_config_file(cmake/FramewrightConfig.cmake.in FramewrightConfig.cmake
  INSTALL_DESTINATION "${PACKAGE_DIR}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(FramewrightConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/framewright.pc.in framewright.pc @ONLY)

install(FILES include/framewright.h TYPE INCLUDE)
install(CODE "
  set(FROM [[${FRAMEWRIGHT_BUILD_DIR}/${STATIC_LIBRARY}]])
  set(TO [[${PROJECT_BINARY_DIR}/${STATIC_LIBRARY}]])
  set(LINKER [[${CMAKE_LINKER}]])
  set(OBJCOPY [[${CMAKE_OBJCOPY}]])
  set(AR [[${CMAKE_AR}]])
  include([[${PROJECT_SOURCE_DIR}/cmake/seal.cmake]])")
install(FILES "${PROJECT_BINARY_DIR}/${STATIC_LIBRARY}" "${FRAMEWRIGHT_BUILD_DIR}/${SHARED_LIBRARY}" TYPE LIB)
install(FILES "${PROJECT_BINARY_DIR}/FramewrightConfig.cmake" "${PROJECT_BINARY_DIR}/FramewrightConfigVersion.cmake"
  DESTINATION "${PACKAGE_DIR}")
install(FILES "${PROJECT_BINARY_DIR}/framewright.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
