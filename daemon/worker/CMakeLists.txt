file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(mcpassay-worker ${sources})
see_layers(mcpassay-worker daemon sandbox probes policy proto)
target_link_libraries(mcpassay-worker PRIVATE sandbox probes policy)
