# Digests, `history` and the table of many runs. `compare` needs the stand-in: see tests/tracer.

add_executable(make_runs make_runs.c)
target_link_libraries(make_runs PRIVATE parser)

cudelta_glob(tests test_*.py)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  cudelta_add_pytest(series.${name} ${source})
endforeach()
