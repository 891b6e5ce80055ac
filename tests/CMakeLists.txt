# Every unit/**/test_*.c is a cmocka program, and every e2e/test_*.py a pytest file.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

find_path(cmocka_INCLUDE_DIR cmocka.h)
find_library(cmocka_LIBRARY cmocka)
find_program(PYTEST NAMES pytest pytest-3)
if(NOT cmocka_INCLUDE_DIR OR NOT cmocka_LIBRARY OR NOT PYTEST)
  message(STATUS "Not building the tests: they need cmocka and pytest (./bootstrap test)")
  return()
endif()

# The exit status by which a test says that it skipped itself.
set(SKIPPED 77)

function(cudelta_add_pytest name file)
  add_test(NAME ${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${file})
  set(environment CUDELTA_TEST_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1)
  string(REPLACE ";" " " emulator "${CMAKE_CROSSCOMPILING_EMULATOR}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${SKIPPED}
                       ENVIRONMENT "${environment};CUDELTA_TEST_EMULATOR=${emulator}")
endfunction()

cudelta_glob(support_sources support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support SYSTEM PUBLIC ${cmocka_INCLUDE_DIR})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC view ${cmocka_LIBRARY})

cudelta_glob(unit_tests unit/common/test_*.c unit/parser/test_*.c unit/analyzer/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit.${name} COMMAND ${name})
endforeach()

cudelta_glob(e2e_tests e2e/test_*.py)
foreach(source ${e2e_tests})
  get_filename_component(name ${source} NAME_WE)
  cudelta_add_pytest(e2e.${name} ${source})
endforeach()

add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(page)
add_subdirectory(series)
add_subdirectory(sites)
if(TARGET cudelta_tracer)
  add_subdirectory(tracer)
endif()

cudelta_glob(gpu_tests gpu/test_*.py)
foreach(source ${gpu_tests})
  get_filename_component(name ${source} NAME_WE)
  cudelta_add_pytest(gpu.${name} ${source})
  set_tests_properties(gpu.${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
endforeach()
add_subdirectory(machine)
