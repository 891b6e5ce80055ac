# Finds each library as the target deps::NAME. Set NAME_LIBRARY and NAME_INCLUDE_DIR to choose a copy.

function(cudelta_require name header library package)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    set(missing_packages "${missing_packages} ${package}" PARENT_SCOPE)
    return()
  endif()
  add_library(deps::${name} UNKNOWN IMPORTED)
  set_target_properties(deps::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

cudelta_require(zstd zstd.h zstd libzstd-dev)
cudelta_require(lz4 lz4.h lz4 liblz4-dev)
cudelta_require(zlib zlib.h z zlib1g-dev)
cudelta_require(sqlite sqlite3.h sqlite3 libsqlite3-dev)
cudelta_require(iberty libiberty/demangle.h iberty libiberty-dev)
if(missing_packages)
  message(FATAL_ERROR
    "Building cudelta needs libraries that are missing. On Debian or Ubuntu, run:\n"
    "  sudo apt-get install${missing_packages}\n"
    "The ready-made wheel, .deb and tarball need none of them: see docs/install.md.")
endif()

find_package(Threads REQUIRED)

# pip has put NVIDIA's wheels of headers into the build's own environment.
if(SKBUILD)
  find_path(CUDELTA_CUDA_INCLUDE_DIRS cupti_activity.h PATHS ${CMAKE_PREFIX_PATH}
            PATH_SUFFIXES nvidia/cu13/include NO_DEFAULT_PATH)
endif()
