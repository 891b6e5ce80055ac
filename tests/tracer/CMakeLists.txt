# The real libcudelta.so, driven through a stand-in for CUDA.

set(stand_in ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/stand_in)

# The library lib`name`.so.`suffix`, in a folder of its own below stand_in/.
function(add_stand_in target folder name suffix)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${suffix}
    LIBRARY_OUTPUT_DIRECTORY ${stand_in}/${folder} C_VISIBILITY_PRESET default)
  target_link_libraries(${target} PRIVATE cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
  # Call sites are found by these libraries' frames.
  target_compile_options(${target} PRIVATE -fno-optimize-sibling-calls)
endfunction()

add_stand_in(stand_in_driver driver cuda 1 stand_in/driver.c)
add_stand_in(stand_in_runtime driver cudart 12 stand_in/runtime.c)
target_link_libraries(stand_in_runtime PUBLIC stand_in_driver)

add_executable(host host.c profiler.c)
target_compile_options(host PRIVATE -fno-optimize-sibling-calls -fno-inline)
target_link_libraries(host PRIVATE stand_in_runtime cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(host PROPERTIES ENABLE_EXPORTS ON)

add_executable(busy_host busy_host.c)
target_compile_options(busy_host PRIVATE -fno-optimize-sibling-calls -fno-inline
                       -fno-omit-frame-pointer)
target_link_libraries(busy_host PRIVATE stand_in_runtime cuda_headers Threads::Threads)

add_library(protected_files MODULE protected_files.c)
add_library(strict_malloc MODULE strict_malloc.c)

add_custom_target(tracer_tests)
add_dependencies(tracer_tests cudelta cudelta_tracer busy_host host protected_files strict_malloc stand_in_nvml)

function(add_stand_in_cupti name suffix release version)
  set(target stand_in_cupti_${release})
  add_stand_in(${target} ${name} cupti ${suffix} stand_in/activity.c stand_in/counters.c
    stand_in/cupti.c stand_in/records.c)
  target_compile_definitions(${target} PRIVATE RELEASE=${release} VERSION=${version})
  target_link_libraries(${target} PRIVATE stand_in_driver)
  add_dependencies(tracer_tests ${target})
endfunction()

add_stand_in_cupti(10.2 10.2 10020 12)
add_stand_in_cupti(11.4 11.4 11040 14)
add_stand_in_cupti(11.8 11.8 11080 18)
add_stand_in_cupti(12.9 12 12090 28)
add_stand_in_cupti(13.0 13 13000 130001)

add_executable(print_details print_details.c)
target_link_libraries(print_details PRIVATE parser)
add_executable(choose_metrics choose_metrics.c)
target_link_libraries(choose_metrics PRIVATE tracer_core)
add_dependencies(tracer_tests print_details choose_metrics)

add_library(layout_check STATIC layout_check.c)
target_link_libraries(layout_check PRIVATE cuda_headers)

add_library(capture_records MODULE capture_records.c)
target_link_libraries(capture_records PRIVATE tracer_core)

cudelta_glob(tests test_*.py)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  cudelta_add_pytest(tracer.${name} ${source})
endforeach()
set_tests_properties(tracer.test_deep tracer.test_host_samples tracer.test_writer
                     tracer.test_on_demand tracer.test_flight_recorder PROPERTIES LABELS threads)
# The longest start first, so that the others run beside them.
set_tests_properties(tracer.test_host_samples tracer.test_flight_recorder PROPERTIES COST 100)
