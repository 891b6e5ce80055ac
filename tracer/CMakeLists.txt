# libcudelta.so. It needs the headers of CUPTI and NVTX, and links no part of CUDA.

set(CUDELTA_CUDA_INCLUDE_DIRS "" CACHE STRING
    "Folders with the CUPTI, NVTX and CUDA headers, instead of a toolkit's")

set(folders ${CUDELTA_CUDA_INCLUDE_DIRS})
if(NOT folders)
  find_program(CUDELTA_NVCC nvcc)
  get_filename_component(nvcc_toolkit "${CUDELTA_NVCC}/../.." ABSOLUTE)
  foreach(toolkit $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${nvcc_toolkit} /usr/local/cuda /opt/cuda /usr)
    list(APPEND folders ${toolkit}/include ${toolkit}/extras/CUPTI/include)
  endforeach()
endif()

set(include_dirs "")
foreach(header cupti_activity.h cuda.h builtin_types.h crt/host_defines.h nvtx3/nvToolsExt.h)
  set(found "")
  foreach(folder ${folders})
    if(NOT found AND EXISTS ${folder}/${header})
      set(found ${folder})
    endif()
  endforeach()
  if(NOT found)
    message(STATUS "Not building the tracer: ${header} was not found. Install the CUDA toolkit "
                   "with CUPTI, set CUDELTA_CUDA_INCLUDE_DIRS, or run ./bootstrap")
    return()
  endif()
  list(APPEND include_dirs ${found})
endforeach()
list(REMOVE_DUPLICATES include_dirs)
add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${include_dirs})

# A private zstd, so that the program's own copy is neither shadowed nor needed. Some distributions'
# archives cannot go into a shared library; the system's shared zstd then serves.
find_library(zstd_STATIC_LIBRARY libzstd.a)
set(zstd deps::zstd)
if(zstd_STATIC_LIBRARY)
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES -shared ${zstd_STATIC_LIBRARY} -Wl,--exclude-libs,ALL -pthread)
  check_c_source_compiles("void ZSTD_compress(void); int main(void) { ZSTD_compress(); }"
                          zstd_ARCHIVE_IS_PIC)
  if(zstd_ARCHIVE_IS_PIC)
    set(zstd ${zstd_STATIC_LIBRARY} -Wl,--exclude-libs,ALL)
  endif()
endif()

# All but the entry points, for the tests and benchmarks to link too.
cudelta_glob(core_sources base/*.c code/*.c cupti/*.c deep/*.c host/*.c machine/*.c nvtx/*.c output/*.c
             pytorch/*.c session/*.c sites/*.c)
add_library(tracer_core STATIC ${core_sources})
target_link_libraries(tracer_core PUBLIC cuda_headers common ${zstd} Threads::Threads ${CMAKE_DL_LIBS} rt)

# nodelete: its threads and handlers outlive any dlclose. now: nothing is bound in a signal handler.
cudelta_glob(entry_sources entry/*.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
add_library(cudelta_tracer SHARED ${entry_sources})
set_target_properties(cudelta_tracer PROPERTIES OUTPUT_NAME cudelta LINK_DEPENDS ${exports})
target_link_libraries(cudelta_tracer PRIVATE tracer_core
  -Wl,--version-script=${exports} -Wl,--exclude-libs,ALL -Wl,-Bsymbolic -Wl,-z,nodelete -Wl,-z,now)
