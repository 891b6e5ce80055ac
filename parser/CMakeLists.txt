cudelta_glob(sources *.c)
add_library(parser STATIC ${sources})
target_link_libraries(parser PUBLIC common deps::zstd deps::zlib deps::sqlite
                      Threads::Threads ${CMAKE_DL_LIBS} m)
