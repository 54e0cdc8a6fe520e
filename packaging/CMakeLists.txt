# What `cmake --install` and the packages hold; docs/install.md lists it. The component `fleet` is
# apart because DuckDB is several times the size of the rest. The prefix can be moved as a whole.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(programs proflens)
if(TARGET proflens-fleet)
  list(APPEND programs proflens-fleet)
endif()

add_custom_command(OUTPUT ${generated}/_proflens
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
          $<TARGET_FILE:proflens> ${generated}
  DEPENDS ${programs} generate.py help_text.py man_pages.py completions.py proflens.bash.in
  COMMENT "Writing the man pages and completions")
add_custom_command(OUTPUT copyright
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-copyright copyright
  DEPENDS write-copyright copyright.txt proflens
  COMMENT "Collecting the libraries' notices")
add_custom_target(installed_files ALL DEPENDS ${generated}/_proflens copyright)

install(TARGETS proflens DESTINATION bin)
install(DIRECTORY ${generated}/classic DESTINATION lib/proflens)
install(DIRECTORY ${generated}/man/ DESTINATION share/man/man1)
install(FILES ${generated}/proflens.bash DESTINATION share/bash-completion/completions
        RENAME proflens)
# Debian's zsh looks in one folder under /usr, and in another under /usr/local.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()]])
install(FILES ${generated}/_proflens DESTINATION "share/zsh/\${zsh_folder}")
install(FILES ../README.md ../LICENSE ${CMAKE_CURRENT_BINARY_DIR}/copyright
        DESTINATION share/doc/proflens)
install(DIRECTORY ../docs ../rules DESTINATION share/doc/proflens)

if(TARGET proflens-fleet)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME fleet)
  set_target_properties(proflens-fleet PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/proflens")
  install(TARGETS proflens-fleet DESTINATION bin)
  file(GLOB duckdb ${PROFLENS_DUCKDB}/lib/libduckdb.so*)
  install(FILES ${duckdb} DESTINATION lib/proflens)
  install(DIRECTORY ${generated}/fleet-man/ DESTINATION share/man/man1)
  install(FILES ../spark/fleet_job.py ../spark/views.sql DESTINATION share/proflens/spark)
  install(DIRECTORY systemd/ DESTINATION lib/systemd/system)
  install(FILES fleet-copyright.txt DESTINATION share/doc/proflens-fleet RENAME copyright)
endif()

add_executable(launcher EXCLUDE_FROM_ALL launcher.cpp)
target_link_options(launcher PRIVATE -static -s)

# The self-contained program of `make static`: the same objects, with every library linked in.
add_executable(proflens-static EXCLUDE_FROM_ALL no_shared_libraries.cpp)
set_target_properties(proflens-static PROPERTIES PROFLENS_STATIC ON)
target_link_libraries(proflens-static PRIVATE proflens_objects)
target_link_options(proflens-static PRIVATE -static -s LINKER:--wrap=dlopen,--wrap=dlerror)

include(deb.cmake)
