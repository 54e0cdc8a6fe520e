# All from Debian 12: scripts/packages/build.txt names them.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost 1.81 REQUIRED)

# Static where the system has it, since each shared library adds to start-up time.
foreach(name IN ITEMS bz2 capstone csv deflate dw elf iberty lzma ncursesw re2 simdjson tinfo
                      traceevent z zstd Zydis)
  string(TOUPPER ${name} variable)
  find_library(${variable} NAMES lib${name}.a ${name} REQUIRED)
endforeach()
set(ZLIB ${Z})
