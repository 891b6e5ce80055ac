cmake_minimum_required(VERSION 3.10)
project(cudelta VERSION 0.2.0 LANGUAGES C)

option(CUDELTA_WERROR "Treat compiler warnings as errors" OFF)
option(CUDELTA_TESTS "Build the tests, where cmocka is installed" ON)
option(CUDELTA_FUZZ "Build the libFuzzer targets, which needs clang" OFF)
set(CUDELTA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(CUDELTA_BUNDLED_LICENCES "" CACHE PATH "Licences of the libraries that a portable build links in")

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(common)
add_subdirectory(parser)
add_subdirectory(analyzer)
add_subdirectory(cli)
add_subdirectory(tracer)
include(cmake/Install.cmake)

if(CUDELTA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
