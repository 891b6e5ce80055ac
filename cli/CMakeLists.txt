cudelta_glob(page_files render/html/page/*)
set(embed ${CMAKE_CURRENT_SOURCE_DIR}/render/html/embed.cmake)
set(template ${CMAKE_CURRENT_BINARY_DIR}/page_template.c)
add_custom_command(OUTPUT ${template} DEPENDS ${embed} ${page_files} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=${template} -P ${embed})

# A library, so that the unit tests can read its sentences.
cudelta_glob(view_sources view/*.c)
add_library(view STATIC ${view_sources})
target_link_libraries(view PUBLIC analyzer)

cudelta_glob(sources *.c)
list(REMOVE_ITEM sources ${view_sources})
add_executable(cudelta ${sources} ${template})
target_link_libraries(cudelta PRIVATE view ${CMAKE_DL_LIBS})
