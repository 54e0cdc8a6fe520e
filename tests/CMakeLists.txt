# The tests of tests/unit/. `unit_tests` also builds the fuzz targets that replay files.
find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE load record tui views_classic views_costs views_cover views_diff views_report views_timeline
  GTest::gmock_main ${RAPIDCHECK})
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

add_subdirectory(${PROJECT_SOURCE_DIR}/fuzz ${PROJECT_BINARY_DIR}/fuzz)
