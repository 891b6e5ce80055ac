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

# Private copies, so that the program's own are neither shadowed nor needed. Some distributions'
# archives cannot go into a shared library; the system's shared one then serves.
include(CheckCSourceCompiles)
function(link_privately name symbol)
  find_library(${name}_STATIC_LIBRARY lib${name}.a)
  if(${name}_STATIC_LIBRARY)
    set(CMAKE_REQUIRED_LIBRARIES -shared ${${name}_STATIC_LIBRARY} -Wl,--exclude-libs,ALL -pthread)
    check_c_source_compiles("void ${symbol}(void); int main(void) { ${symbol}(); }"
                            ${name}_ARCHIVE_IS_PIC)
  endif()
  target_include_directories(tracer_core SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
  if(${name}_ARCHIVE_IS_PIC)
    target_link_libraries(tracer_core PUBLIC ${${name}_STATIC_LIBRARY} -Wl,--exclude-libs,ALL)
  else()
    target_link_libraries(tracer_core PUBLIC deps::${name})
  endif()
endfunction()

# All but the entry points, for the tests and benchmarks to link too.
cudelta_glob(core_sources base/*.c code/*.c cupti/*.c deep/*.c host/*.c machine/*.c nvtx/*.c output/*.c
             pytorch/*.c session/*.c sites/*.c)
add_library(tracer_core STATIC ${core_sources})
target_link_libraries(tracer_core PUBLIC cuda_headers common Threads::Threads ${CMAKE_DL_LIBS} rt)
link_privately(zstd ZSTD_compress)
link_privately(lz4 LZ4_decompress_safe)

# nodelete: its threads and handlers outlive any dlclose. now: nothing is bound in a signal handler.
cudelta_glob(entry_sources entry/*.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
add_library(cudelta_tracer SHARED ${entry_sources})
set_target_properties(cudelta_tracer PROPERTIES OUTPUT_NAME cudelta LINK_DEPENDS ${exports})
target_link_libraries(cudelta_tracer PRIVATE tracer_core
  -Wl,--version-script=${exports} -Wl,--exclude-libs,ALL -Wl,-Bsymbolic -Wl,-z,nodelete -Wl,-z,now)
