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
