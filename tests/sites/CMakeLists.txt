# Call sites by themselves, in real interpreters. They need neither CUDA nor its headers.

cudelta_glob(sites_sources ${PROJECT_SOURCE_DIR}/tracer/sites/*.c
             ${PROJECT_SOURCE_DIR}/tracer/base/*.c)
add_library(sites_alone STATIC ${sites_sources})
target_link_libraries(sites_alone PUBLIC common Threads::Threads ${CMAKE_DL_LIBS})

add_library(sites_probe SHARED probe.c)
target_link_libraries(sites_probe PRIVATE sites_alone)

add_executable(sites_native native_program.c)
target_compile_options(sites_native PRIVATE -O0)
target_link_libraries(sites_native PRIVATE sites_probe)

add_executable(sites_embedder embedder.c)
target_link_libraries(sites_embedder PRIVATE sites_probe ${CMAKE_DL_LIBS})

foreach(name test_loading test_peek test_sampling)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE sites_alone test_support)
  add_test(NAME sites.${name} COMMAND ${name})
endforeach()

add_library(slow_to_load MODULE slow_to_load.c)
target_compile_options(slow_to_load PRIVATE -fno-sanitize=all)
target_compile_definitions(test_loading PRIVATE SLOW_TO_LOAD="$<TARGET_FILE:slow_to_load>")
add_dependencies(test_loading slow_to_load)

cudelta_add_pytest(sites.test_python ${CMAKE_CURRENT_SOURCE_DIR}/test_python.py)
cudelta_add_pytest(sites.test_native ${CMAKE_CURRENT_SOURCE_DIR}/test_native.py)
