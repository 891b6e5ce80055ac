# What `cmake --install`, the wheel, the .deb and the tarball hold.

# The layout is fixed, since cudelta finds its tracer by a path relative to itself.
if(SKBUILD)
  set(bin ${SKBUILD_SCRIPTS_DIR})
  set(lib ${SKBUILD_DATA_DIR}/lib)
  set(share ${SKBUILD_DATA_DIR}/share)
else()
  set(bin bin)
  set(lib lib)
  set(share share)
endif()

# By file, since CMake before 3.13 installs no target of another folder.
install(PROGRAMS $<TARGET_FILE:cudelta> DESTINATION ${bin})
if(TARGET cudelta_tracer)
  install(FILES $<TARGET_FILE:cudelta_tracer> DESTINATION ${lib}/cudelta)
endif()
install(FILES LICENSE DESTINATION ${share}/doc/cudelta RENAME copyright)
install(FILES README.md DESTINATION ${share}/doc/cudelta OPTIONAL)
install(DIRECTORY docs DESTINATION ${share}/doc/cudelta)
install(FILES packaging/cudelta.1 DESTINATION ${share}/man/man1)
install(FILES packaging/cudelta.bash DESTINATION ${share}/bash-completion/completions RENAME cudelta)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_FILE_NAME cudelta-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Says why a CUDA program got slower after an upgrade")
# Debian's policy wants an address here. The project has none, so whoever publishes a package gives theirs.
set(CPACK_PACKAGE_CONTACT "The cudelta project <root@localhost>" CACHE STRING "The .deb's Maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()

if(CUDELTA_BUNDLED_LICENCES)
  install(DIRECTORY ${CUDELTA_BUNDLED_LICENCES}/ DESTINATION ${share}/doc/cudelta/bundled)
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
