file(GLOB sources CONFIGURE_DEPENDS *.c install/*.c)
add_executable(mcpassay-worker ${sources})
see_layers(mcpassay-worker daemon sandbox probes policy proto)
target_link_libraries(mcpassay-worker PRIVATE sandbox probes policy)
embed_file(mcpassay-worker pip_download_py install/pip_download.py)

# It is loaded into the server, which has no sanitizer runtime.
add_library(waits MODULE preload/waits.c)
target_compile_options(waits PRIVATE -fno-sanitize=all)
target_link_options(waits PRIVATE -fno-sanitize=all)
add_dependencies(mcpassay-worker waits)
embed_file(mcpassay-worker waits_library ${CMAKE_CURRENT_BINARY_DIR}/libwaits.so)
