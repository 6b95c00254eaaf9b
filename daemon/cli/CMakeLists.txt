file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(cli STATIC ${sources})
see_layers(cli daemon policy proto)
target_link_libraries(cli PUBLIC common)

add_executable(mcpassay main.c)
see_layers(mcpassay daemon policy proto)
target_link_libraries(mcpassay PRIVATE cli)
