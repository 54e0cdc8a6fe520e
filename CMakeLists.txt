cmake_minimum_required(VERSION 3.25)
project(proflens VERSION 0.1.0 LANGUAGES CXX)

option(PROFLENS_WARNINGS_ARE_ERRORS "Fail the build on a compiler warning" OFF)
set(PROFLENS_SANITIZERS "" CACHE STRING "The value for -fsanitize=, if any")

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
add_subdirectory(packaging)

option(BUILD_TESTING "Configure the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
