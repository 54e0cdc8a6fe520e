# All from Debian: scripts/packages/build.txt names them.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)

# Static where the system has it, since each shared library adds to start-up time.
foreach(name IN ITEMS bz2 capstone csv deflate dw elf iberty lzma ncursesw re2 simdjson tinfo
                      traceevent z zstd Zydis)
  string(TOUPPER ${name} variable)
  find_library(${variable} NAMES lib${name}.a ${name} REQUIRED)
endforeach()
set(ZLIB ${Z})

# Debian has these three only as shared libraries. A program with the property PROFLENS_STATIC takes
# them from what `scripts/install-tools static-libraries` compiles.
if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(TOOLS $ENV{HOME}/.cache/proflens/tools)
else()
  set(TOOLS $ENV{XDG_CACHE_HOME}/proflens/tools)
endif()
set(FMT fmt::fmt)
foreach(variable IN ITEMS FMT SIMDJSON ZYDIS)
  set(${variable}
      $<IF:$<BOOL:$<TARGET_PROPERTY:PROFLENS_STATIC>>,${TOOLS}/static-libraries/libraries.a,${${variable}}>)
endforeach()

# From version 11 on, RE2 needs dozens of Abseil's libraries, which its shared form brings along.
find_library(SHARED_RE2 NAMES libre2.so.11)
if(SHARED_RE2)
  set(RE2 ${SHARED_RE2})
endif()

# The static form of elfutils 0.192 lacks some of its own functions.
include(CheckCXXSymbolExists)
block(PROPAGATE DW ELF)
  set(CMAKE_REQUIRED_LIBRARIES ${DW} ${ELF} ${LZMA} ${BZ2} ${ZSTD} ${ZLIB})
  check_cxx_symbol_exists(dwarf_end elfutils/libdw.h LIBDW_LINKS)
  if(NOT LIBDW_LINKS)
    set(DW -ldw)
    set(ELF -lelf)
  endif()
endblock()
