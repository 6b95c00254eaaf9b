file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(fuzzer|mutate|growth)\\.c$")
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC cli server sandbox probes policy)

# Every preset builds this with the tests, so the targets keep up with the code.
add_executable(growth EXCLUDE_FROM_ALL growth.c)
target_link_libraries(growth PRIVATE fuzz_targets)
add_dependencies(tests growth)

# Only the fuzz presets can link it. The others list its sources for clang-tidy.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.c mutate.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
