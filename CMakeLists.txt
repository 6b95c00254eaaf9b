cmake_minimum_required(VERSION 3.22)
project(mcpassay VERSION 0.1.0 LANGUAGES C ASM)

option(MCPASSAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MCPASSAY_FUZZ "Instrument the code for libFuzzer, which needs clang" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(PkgConfig REQUIRED)
include(cmake/flags.cmake)
include(cmake/layers.cmake)
include(cmake/embed.cmake)

add_subdirectory(proto)
add_subdirectory(sandbox)
add_subdirectory(probes)
add_subdirectory(policy)
add_subdirectory(daemon)

enable_testing()
add_subdirectory(tests)
