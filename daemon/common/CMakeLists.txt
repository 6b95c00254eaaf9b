file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(common STATIC ${sources})
see_layers(common daemon policy proto)
target_link_libraries(common PUBLIC policy proto)
