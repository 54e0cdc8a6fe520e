# One library a folder. Each links only the folders that it may use; docs/architecture.md says why.
proflens_library(base PUBLIC fmt::fmt Boost::headers Threads::Threads
  PRIVATE ${ZSTD} ${ZLIB} ${DEFLATE})
proflens_library(model PUBLIC base)
proflens_library(binary PUBLIC model
  PRIVATE ${DW} ${ELF} ${IBERTY} ${ZYDIS} ${CAPSTONE} ${LZMA} ${BZ2} ${DEFLATE} ${ZSTD} ${ZLIB} ${CMAKE_DL_LIBS})
proflens_library(unwind PUBLIC binary)
proflens_library(read PUBLIC binary unwind PRIVATE ${SIMDJSON} ${CSV} ${RE2} ${DEFLATE})
proflens_library(symbolize PUBLIC binary)
proflens_library(select PUBLIC model PRIVATE ${RE2})
find_library(ARCHIVE NAMES libarchive.a archive REQUIRED)
proflens_library(load PUBLIC read symbolize select PRIVATE ${ARCHIVE} ${ZSTD} ${ZLIB})
proflens_library(analyze PUBLIC binary PRIVATE ${RE2})
proflens_library(write PUBLIC analyze PRIVATE ${CSV} ${DEFLATE})
proflens_library(tui PUBLIC write PRIVATE ${NCURSESW} ${TINFO})
proflens_library(cli PUBLIC load write tui)

proflens_embed(analyze network_rules_text rules/network.toml)
proflens_embed(analyze system_rules_text rules/system.toml)
include(${PROJECT_SOURCE_DIR}/web/embed.cmake)

proflens_table(read format)
proflens_table(cli command)
target_compile_definitions(cli PRIVATE PROFLENS_VERSION="${PROJECT_VERSION}")
set_property(SOURCE load/store/transfer.cpp
  PROPERTY COMPILE_DEFINITIONS PROFLENS_VERSION="${PROJECT_VERSION}")

add_executable(proflens main.cpp)
target_link_libraries(proflens PRIVATE cli)
set_target_properties(proflens PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(fleet)
