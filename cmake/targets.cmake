# The library of every source file under src/NAME. The other arguments are what it links.
function(proflens_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    add_library(${name} INTERFACE)
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} ${ARGN})
endfunction()

# Writes KIND_table.inc, with one entry for each file NAME_KIND.cpp of a library.
function(proflens_table library kind)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${library}/*_${kind}.cpp)
  list(TRANSFORM files REPLACE "^.*/([^/]+)\\.cpp$" "PROFLENS_ENTRY(\\1)\n")
  list(SORT files)
  list(JOIN files "" entries)
  file(CONFIGURE OUTPUT generated/${kind}_table.inc CONTENT "${entries}")
  target_include_directories(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()

# Compiles a file into a library, as `extern const std::string_view NAME` in namespace proflens.
function(proflens_embed library name path)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.cpp)
  file(READ ${PROJECT_SOURCE_DIR}/${path} content)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace proflens {
using namespace std::string_view_literals;
extern const std::string_view @name@ = R"embedded(@content@)embedded"sv;
}
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
  target_sources(${library} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
