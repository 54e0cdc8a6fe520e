# Gives a target every source file under src/FOLDER. The other arguments are what it links.
function(proflens_build_from target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  list(TRANSFORM ARGN REPLACE "^views/" views_)
  target_link_libraries(${target} ${ARGN})
endfunction()

# A library is named after its folder: `views_top` for views/top.
function(proflens_library folder)
  string(REPLACE / _ target ${folder})
  add_library(${target} STATIC)
  proflens_build_from(${target} ${folder} ${ARGN})
endfunction()

# Its own files are the target NAME_objects, so that they can be linked a second way.
function(proflens_program name folder)
  add_library(${name}_objects OBJECT)
  proflens_build_from(${name}_objects ${folder} ${ARGN})
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}_objects)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

# Writes KIND_table.inc for a target, with one entry for each file NAME_KIND.cpp of its folder.
function(proflens_table target folder kind)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*_${kind}.cpp)
  list(TRANSFORM files REPLACE "^.*/([^/]+)\\.cpp$" "PROFLENS_ENTRY(\\1)\n")
  list(SORT files)
  list(JOIN files "" entries)
  file(CONFIGURE OUTPUT generated/${kind}_table.inc CONTENT "${entries}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()

# Compiles text into a library, as `extern const std::string_view NAME` in namespace proflens.
function(proflens_embed_text library name content)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace proflens {
using namespace std::string_view_literals;
extern const std::string_view @name@ = R"embedded(@content@)embedded"sv;
}
]])
  target_sources(${library} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

function(proflens_embed library name path)
  file(READ ${PROJECT_SOURCE_DIR}/${path} content)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
  proflens_embed_text(${library} ${name} "${content}")
endfunction()
