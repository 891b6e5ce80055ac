# A program that drives tracer/machine/ alone, and a stand-in NVML, for e2e/test_machine.py.

cudelta_glob(machine_sources ${PROJECT_SOURCE_DIR}/tracer/machine/*.c)
add_executable(machine_probe probe.c ${machine_sources}
               ${PROJECT_SOURCE_DIR}/tracer/base/loaded.c)
target_link_libraries(machine_probe PRIVATE common Threads::Threads ${CMAKE_DL_LIBS})

add_library(stand_in_nvml MODULE nvml.c)
set_target_properties(stand_in_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SUFFIX .so.1 C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nvml
  LINK_FLAGS -Wl,--build-id=0x0123456789abcdef)
