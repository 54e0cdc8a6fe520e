# One library a folder. Its PUBLIC list names the folders that it may use, which scripts/lint checks.
# docs/architecture.md says what each is for.
find_library(ARCHIVE NAMES libarchive.a archive REQUIRED)

proflens_library(base PUBLIC fmt::fmt Boost::headers)
proflens_library(exec PUBLIC base Threads::Threads)
proflens_library(io PUBLIC base PRIVATE ${CSV} ${RE2} ${ZSTD} ${ZLIB} ${DEFLATE})
proflens_library(model PUBLIC exec io)
proflens_library(query PUBLIC model PRIVATE ${RE2})

proflens_library(elf PUBLIC io PRIVATE ${ELF} ${IBERTY} ${LZMA} ${DEFLATE} ${ZSTD} ${ZLIB})
proflens_library(debug_files PUBLIC elf model PRIVATE ${DEFLATE} ${ZLIB} ${CMAKE_DL_LIBS})
proflens_library(dwarf PUBLIC debug_files PRIVATE ${DW} ${ELF} ${LZMA} ${BZ2} ${ZSTD} ${ZLIB})
proflens_library(disasm PUBLIC elf PRIVATE ${ZYDIS} ${CAPSTONE})
proflens_library(symbolize PUBLIC dwarf)
proflens_library(unwind PUBLIC symbolize)

proflens_library(perf_data PUBLIC model)
proflens_library(read PUBLIC perf_data unwind PRIVATE ${SIMDJSON} ${RE2} ${DEFLATE})
proflens_library(load PUBLIC read query PRIVATE ${ARCHIVE} ${ZSTD} ${ZLIB})

proflens_library(render PUBLIC model PRIVATE ${CSV})
proflens_library(write PUBLIC query render PRIVATE ${DEFLATE})
proflens_library(views/annotate PUBLIC disasm query render symbolize)
proflens_library(views/match PUBLIC query render PRIVATE ${RE2})
proflens_library(views/groups PUBLIC views/match PRIVATE ${RE2})
proflens_library(views/classic PUBLIC views/annotate views/groups)
proflens_library(views/cover PUBLIC views/groups)
proflens_library(views/diff PUBLIC views/groups)
proflens_library(views/flame PUBLIC views/groups)
proflens_library(views/info PUBLIC model)
proflens_library(views/report PUBLIC render symbolize PRIVATE ${RE2})
proflens_library(views/script PUBLIC render symbolize)
proflens_library(views/top PUBLIC query render)
proflens_library(page PUBLIC views/annotate views/cover views/flame PRIVATE ${DEFLATE})
proflens_library(tui PUBLIC views/annotate views/flame PRIVATE ${NCURSESW} ${TINFO})

proflens_library(cli PUBLIC load render)
proflens_program(proflens apps/proflens PUBLIC cli write page tui
  views/classic views/diff views/info views/report views/script views/top)

proflens_table(read read format)
proflens_table(proflens apps/proflens command)
proflens_embed(views_groups network_rules_text rules/network.toml)
proflens_embed(views_groups system_rules_text rules/system.toml)
include(${PROJECT_SOURCE_DIR}/web/embed.cmake)
target_compile_definitions(proflens PRIVATE PROFLENS_VERSION="${PROJECT_VERSION}")
target_compile_definitions(load PRIVATE PROFLENS_VERSION="${PROJECT_VERSION}")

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

proflens_library(fleet PUBLIC load render PRIVATE ${SIMDJSON} ${PROFLENS_DUCKDB}/lib/libduckdb.so)
proflens_program(proflens-fleet apps/fleet PUBLIC cli fleet)
proflens_embed(fleet fleet_views_sql src/fleet/views.sql)
proflens_embed(fleet fleet_trend_sql src/fleet/trend.sql)
target_include_directories(fleet SYSTEM PUBLIC ${PROFLENS_DUCKDB}/include)
