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

# Compiling is most of the brief run's cost, so the fuzz presets leave out what no target reaches.
function(compile_only library wanted)
  get_target_property(sources ${library} SOURCES)
  list(FILTER sources INCLUDE REGEX "/(${wanted})")
  set_target_properties(${library} PROPERTIES SOURCES "${sources}")
endfunction()

if(MCPASSAY_FUZZ)
  compile_only(cli "cli/batch/config/|cli/plan/(files|npmrc|script|text|toml)")
  compile_only(server "server/config")
  compile_only(probes "probes/arguments/|probes/payloads/targets")
endif()
