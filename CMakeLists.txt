cmake_minimum_required(VERSION 3.25)
project(poolbook VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "The flight recorder for Cluster API fleets")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(POOLBOOK_TESTS "Build the tests" ON)
option(POOLBOOK_WERROR "Treat warnings as errors" OFF)
set(POOLBOOK_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/embed.cmake)
include(cmake/web.cmake)

add_subdirectory(schema)
add_subdirectory(src)
add_subdirectory(tools)
add_subdirectory(tests/bench)
if(POOLBOOK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
