add_subdirectory(common)
add_subdirectory(cli)
add_subdirectory(server)
add_subdirectory(worker)
