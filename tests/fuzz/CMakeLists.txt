# Every fuzz_*.c is a libFuzzer target when CUDELTA_FUZZ is on, with a short pass as its test.
#
# A line "Seeds: FOLDER..." in the source names its first inputs, from the project's root, and a
# fuzz_NAME.dict beside it is its dictionary. To fuzz for longer than the test does:
#   build/tests/fuzz_NAME -max_total_time=600 $(mktemp -d) FOLDER...

cudelta_glob(fuzzers fuzz_*.c)

if(NOT CUDELTA_FUZZ)
  # Compiled all the same, so that any build notices when a fuzzer falls behind the code.
  if(fuzzers)
    add_library(fuzzers STATIC ${fuzzers})
    target_link_libraries(fuzzers PRIVATE test_support)
  endif()
  return()
endif()

function(cudelta_fuzz_seeds variable source)
  file(STRINGS ${source} line REGEX "Seeds: " LIMIT_COUNT 1)
  string(REGEX REPLACE ".*Seeds: " "" line "${line}")
  string(REGEX MATCHALL "[A-Za-z][^ ]*" folders "${line}")
  if(NOT folders)
    message(FATAL_ERROR "${source} needs a line \"Seeds: FOLDER...\"")
  endif()
  set(${variable} ${folders} PARENT_SCOPE)
endfunction()

add_custom_target(fuzzers)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})

  set(options -seed=1 -runs=20000 -max_total_time=8 -max_len=65536 -timeout=20
              -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}-)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
    list(APPEND options -dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
  endif()
  # libFuzzer adds what it finds to the first folder, which therefore is not one of the seeds.
  set(found ${CMAKE_CURRENT_BINARY_DIR}/${name}-corpus)
  file(MAKE_DIRECTORY ${found})
  cudelta_fuzz_seeds(seeds ${source})
  add_test(NAME fuzz.${name} COMMAND ${name} ${options} ${found} ${seeds}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endforeach()
# Not through the tracer's library, which needs CUDA's headers.
target_sources(fuzz_cubin PRIVATE ../../tracer/code/cubin.c ../../tracer/code/fatbin.c
               ../../tracer/code/hash.c)
target_link_libraries(fuzz_cubin PRIVATE deps::lz4 deps::zstd)
