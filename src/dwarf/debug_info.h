// An instruction of optimized code belongs to several functions at once. The line table gives only
// its innermost line; each outer line is the call site that an inlined scope records:
//
//   line table    0x1234 -> vec.h:12                     frames
//   scopes        main                                   size   vec.h:12
//                   sum, inlined at main.c:40            sum    sum.h:7
//                     size, inlined at sum.h:7           main   main.c:40
#pragma once

#include <memory>
#include <span>

#include "base/diagnostics.h"
#include "debug_files/debug_file_finder.h"
#include "dwarf/source_point.h"
#include "elf/elf_file.h"
#include "model/module.h"

namespace proflens {

enum class SourceDetail : uint8_t { scopes, scopes_and_lines };

// The DWARF of one binary. Thread-safe. What is damaged gives a warning and empty points.
class DebugInfo {
 public:
  DebugInfo(const Module& module, std::shared_ptr<const ElfFile> file,
            const DebugFileFinder& debug_files, Diagnostics& diagnostics);
  ~DebugInfo();

  // One point for each of the link-time `addresses`, which must rise.
  SourcePoints locate(std::span<const uint64_t> addresses, SourceDetail detail,
                      unsigned jobs) const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace proflens
