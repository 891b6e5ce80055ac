# Compiler settings and helpers that every folder shares.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROJECT_SOURCE_DIR})
add_definitions(-D_GNU_SOURCE -DCUDELTA_VERSION="${PROJECT_VERSION}")

# Without contraction, aarch64 rounds as x86-64 does, and both give the same analysis.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla -ffp-contract=off)
# A call site is found by unwinding through the tracer, and gcc 7 leaves the tables out on aarch64.
add_compile_options(-funwind-tables)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
  # It misfires on designated initializers that hold a compound literal.
  add_compile_options(-Wno-missing-field-initializers)
  # gcc 7 warns wherever inlining lets it fold a comparison such as start <= start + 5.
  add_compile_options(-Wno-strict-overflow)
endif()
if(CUDELTA_WERROR)
  add_compile_options(-Werror)
endif()
if(CUDELTA_FUZZ)
  if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "CUDELTA_FUZZ needs clang: use a new build folder, with CC=clang")
  endif()
  set(CUDELTA_SANITIZE address,undefined,fuzzer-no-link)
endif()
if(CUDELTA_SANITIZE)
  string(APPEND CMAKE_C_FLAGS
         " -g -fno-omit-frame-pointer -fsanitize=${CUDELTA_SANITIZE} -fno-sanitize-recover=all")
endif()

# Sets `variable` to the files below the current folder that match the remaining arguments.
function(cudelta_glob variable)
  if(NOT CMAKE_VERSION VERSION_LESS 3.12)
    set(rescan CONFIGURE_DEPENDS)
  endif()
  file(GLOB_RECURSE files ${rescan} ${ARGN})
  list(SORT files)
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
