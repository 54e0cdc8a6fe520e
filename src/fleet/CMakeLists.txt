# proflens-fleet, which is built only where DuckDB is found. `make fleet` installs it.
if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cached_duckdb $ENV{HOME}/.cache/proflens/tools/duckdb)
else()
  set(cached_duckdb $ENV{XDG_CACHE_HOME}/proflens/tools/duckdb)
endif()
set(PROFLENS_DUCKDB ${cached_duckdb} CACHE PATH "Has include/duckdb.h and lib/libduckdb.so")
# A glob, so that the next build notices DuckDB coming or going.
file(GLOB duckdb_header CONFIGURE_DEPENDS ${PROFLENS_DUCKDB}/include/duckdb.h)
if(NOT duckdb_header)
  message(STATUS "No DuckDB in ${PROFLENS_DUCKDB}: proflens-fleet is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(proflens-fleet ${sources})
proflens_embed(proflens-fleet fleet_views_sql src/fleet/views.sql)
proflens_embed(proflens-fleet fleet_trend_sql src/fleet/trend.sql)
target_include_directories(proflens-fleet SYSTEM PRIVATE ${PROFLENS_DUCKDB}/include)
target_link_libraries(proflens-fleet PRIVATE cli ${SIMDJSON} ${PROFLENS_DUCKDB}/lib/libduckdb.so)
set_target_properties(proflens-fleet PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
