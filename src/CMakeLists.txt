# One library a folder. Its PUBLIC list names the folders that it may use, which scripts/lint checks.
# docs/architecture.md says what each is for.
find_library(ARCHIVE NAMES libarchive.a archive REQUIRED)

proflens_library(base PUBLIC ${FMT} Boost::headers)
proflens_library(exec PUBLIC base Threads::Threads)
proflens_library(io PUBLIC base PRIVATE ${CSV} ${RE2} ${DEFLATE} ${LZMA} ${ZSTD} ${ZLIB})
proflens_library(model PUBLIC exec io)
proflens_library(query PUBLIC model PRIVATE ${RE2})

proflens_library(elf PUBLIC io PRIVATE ${ELF} ${IBERTY} ${ZSTD} ${ZLIB})
proflens_library(debug_files PUBLIC elf model PRIVATE ${CMAKE_DL_LIBS})
proflens_library(dwarf PUBLIC debug_files PRIVATE ${DW} ${ELF} ${LZMA} ${BZ2} ${ZSTD} ${ZLIB})
proflens_library(disasm PUBLIC elf PRIVATE ${ZYDIS} ${CAPSTONE})
proflens_library(symbolize PUBLIC dwarf)
proflens_library(unwind PUBLIC symbolize)

proflens_library(perf_data PUBLIC model PRIVATE ${TRACEEVENT} ${RE2} ${CMAKE_DL_LIBS})
proflens_library(read PUBLIC perf_data unwind PRIVATE ${SIMDJSON} ${RE2})
proflens_library(record PUBLIC read)
proflens_library(load PUBLIC read query PRIVATE ${ARCHIVE} ${ZSTD} ${ZLIB})

proflens_library(render PUBLIC model PRIVATE ${CSV})
proflens_library(write PUBLIC disasm query render symbolize)
proflens_library(views/annotate PUBLIC disasm query render symbolize)
proflens_library(views/c2c PUBLIC render symbolize)
proflens_library(views/match PUBLIC query render PRIVATE ${RE2})
proflens_library(views/groups PUBLIC views/match PRIVATE ${RE2})
proflens_library(views/classic PUBLIC views/annotate views/groups)
proflens_library(views/cover PUBLIC views/groups)
proflens_library(views/diff PUBLIC views/groups)
proflens_library(views/costs PUBLIC views/diff)
proflens_library(views/flame PUBLIC views/groups)
proflens_library(views/info PUBLIC model)
proflens_library(views/report PUBLIC query render symbolize PRIVATE ${RE2})
proflens_library(views/script PUBLIC render symbolize)
proflens_library(views/timeline PUBLIC query render)
proflens_library(views/top PUBLIC query render)
proflens_library(views/graph PUBLIC views/top)
proflens_library(page PUBLIC views/annotate views/costs views/cover views/diff views/flame)
proflens_library(tui PUBLIC views/annotate views/flame views/timeline PRIVATE ${NCURSESW} ${TINFO})

proflens_library(cli PUBLIC load render)
# base/option.h leaves one function to cli. It is apart, since tests link the rest without cli.
get_target_property(cli_sources cli SOURCES)
list(FILTER cli_sources EXCLUDE REGEX /option_spelling.cpp$)
set_target_properties(cli PROPERTIES SOURCES "${cli_sources}")
add_library(option_spelling STATIC cli/option_spelling.cpp)
target_include_directories(option_spelling PRIVATE .)
target_link_libraries(base PUBLIC option_spelling)
proflens_program(proflens apps/proflens PUBLIC cli record write page tui
  views/c2c views/classic views/diff views/graph views/info views/report views/script
  views/timeline views/top)

proflens_table(read read format)
proflens_table(proflens_objects apps/proflens command)
proflens_embed(views_groups network_rules_text rules/network.toml)
proflens_embed(views_groups system_rules_text rules/system.toml)
include(${PROJECT_SOURCE_DIR}/web/embed.cmake)
target_compile_definitions(proflens_objects PRIVATE PROFLENS_VERSION="${PROJECT_VERSION}")
target_compile_definitions(load PRIVATE PROFLENS_VERSION="${PROJECT_VERSION}")

# proflens-fleet, which is built only where DuckDB is found. `make fleet` installs it.
set(PROFLENS_DUCKDB ${TOOLS}/duckdb CACHE PATH "Has include/duckdb.h and lib/libduckdb.so")
# A glob, so that the next build notices DuckDB coming or going.
file(GLOB duckdb_header CONFIGURE_DEPENDS ${PROFLENS_DUCKDB}/include/duckdb.h)
if(NOT duckdb_header)
  message(STATUS "No DuckDB in ${PROFLENS_DUCKDB}: proflens-fleet is left out")
  return()
endif()

proflens_library(fleet PUBLIC load views/costs PRIVATE ${PROFLENS_DUCKDB}/lib/libduckdb.so)
proflens_program(proflens-fleet apps/fleet PUBLIC cli fleet page)
proflens_embed(fleet fleet_views_sql src/fleet/views.sql)
target_include_directories(fleet SYSTEM PUBLIC ${PROFLENS_DUCKDB}/include)
