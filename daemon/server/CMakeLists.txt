file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(mcpassayd ${sources})
see_layers(mcpassayd daemon proto)
target_link_libraries(mcpassayd PRIVATE common)
