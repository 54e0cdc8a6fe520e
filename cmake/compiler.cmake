set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initializers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports overlapping copies inside std::string that cannot happen (GCC bug 105329).
  add_compile_options(-Wno-restrict)
  # In a batched build it takes source files for headers.
  add_compile_options(-Wno-subobject-linkage)
else()
  # Clang blames the caller of std::stable_sort for what libstdc++ 12 uses inside it.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(PROFLENS_WARNINGS_ARE_ERRORS)
  add_compile_options(-Werror)
endif()

if(PROFLENS_SANITIZERS)
  add_compile_options(-fsanitize=${PROFLENS_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PROFLENS_SANITIZERS})
else()
  # Start-up time counts on small profiles, and the loader spends it on relocations.
  add_compile_options(-fno-pie)
  add_link_options(-no-pie)
endif()
add_link_options(LINKER:--as-needed)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
