# Every preset compiles the targets, so that they keep up with the code and clang-tidy knows them.
# Only the fuzz presets link them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC cli sandbox probes policy)
add_dependencies(tests fuzz_targets)

if(MCPASSAY_FUZZ)
  add_executable(fuzzer EXCLUDE_FROM_ALL)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
