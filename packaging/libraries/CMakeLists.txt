# The libraries that the portable packages link in, from source trees unpacked in SOURCES.
cmake_minimum_required(VERSION 3.15)
project(cudelta_libraries LANGUAGES C ASM)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_options(-O2 -ffunction-sections -fdata-sections -ffile-prefix-map=${SOURCES}=.)

function(add_bundled name)
  file(GLOB sources ${ARGN})
  add_library(${name} STATIC ${sources})
  install(TARGETS ${name} DESTINATION lib)
endfunction()

set(zstd ${SOURCES}/libzstd/lib)
add_bundled(zstd ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.[cS])
target_compile_options(zstd PRIVATE -O3)
target_compile_definitions(zstd PRIVATE ZSTD_NO_TRACE)
install(FILES ${zstd}/zstd.h ${zstd}/zstd_errors.h DESTINATION include)

set(lz4 ${SOURCES}/lz4/lib)
add_bundled(lz4 ${lz4}/lz4.c)
install(FILES ${lz4}/lz4.h DESTINATION include)

set(zlib ${SOURCES}/zlib)
add_bundled(z ${zlib}/*.c)
target_compile_definitions(z PRIVATE HAVE_UNISTD_H HAVE_HIDDEN _LARGEFILE64_SOURCE)
install(FILES ${zlib}/zlib.h ${zlib}/zconf.h DESTINATION include)

set(sqlite ${SOURCES}/sqlite3)
add_bundled(sqlite3 ${sqlite}/sqlite3.c)
target_compile_definitions(sqlite3 PRIVATE SQLITE_OMIT_LOAD_EXTENSION SQLITE_DEFAULT_MEMSTATUS=0)
install(FILES ${sqlite}/sqlite3.h DESTINATION include)

# libiberty is under the GPL and the LGPL, but this one file may be linked into any program.
# Building nothing else of it means that a call to anything else fails to link.
set(iberty ${SOURCES}/libiberty)
add_bundled(iberty ${iberty}/libiberty/cp-demangle.c)
target_include_directories(iberty PRIVATE ${iberty}/include)
target_compile_definitions(iberty PRIVATE HAVE_ALLOCA_H HAVE_LIMITS_H HAVE_STDLIB_H HAVE_STRING_H
                           HAVE_DECL_BASENAME=1)
install(FILES ${iberty}/include/demangle.h ${iberty}/include/libiberty.h
        ${iberty}/include/ansidecl.h DESTINATION include/libiberty)

set(licences share/licences)
install(FILES ${SOURCES}/libzstd/LICENSE DESTINATION ${licences} RENAME zstd.txt)
install(FILES ${lz4}/LICENSE DESTINATION ${licences} RENAME lz4.txt)
install(FILES ${zlib}/LICENSE DESTINATION ${licences} RENAME zlib.txt)
install(FILES ${sqlite}/LICENSE.md DESTINATION ${licences} RENAME sqlite.txt)
install(FILES ${SOURCES}/versions.txt DESTINATION ${licences})
file(READ ${iberty}/libiberty/cp-demangle.c demangler LIMIT 4096)
string(REGEX MATCH "^/\\*[^*]*\\*/\n" notice "${demangler}")
file(WRITE ${PROJECT_BINARY_DIR}/libiberty-cp-demangle.txt "${notice}")
install(FILES ${PROJECT_BINARY_DIR}/libiberty-cp-demangle.txt DESTINATION ${licences})
