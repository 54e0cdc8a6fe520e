#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "base/cursor.h"
#include "elf/elf_file.h"

namespace proflens {

bool has_dwarf(const ElfFile& file);

// A file's debug sections, each inflated and relocated at its first use. Thread-safe.
class DebugSections {
 public:
  explicit DebugSections(std::shared_ptr<const ElfFile> file);

  const ElfFile& file() const { return *file_; }
  // `name` is like "line", for .debug_line, .zdebug_line or .debug_line.dwo. Empty if there is no
  // such section. Throws if it is damaged.
  std::string_view operator[](std::string_view name) const;
  Cursor cursor(std::string_view name, uint64_t position = 0) const;

 private:
  struct Content {
    const ElfSection* stored = nullptr;
    std::string label;  // for errors
    mutable std::mutex mutex;
    mutable std::optional<std::string_view> bytes;
    mutable std::unique_ptr<char, decltype(&std::free)> memory{nullptr, std::free};
  };
  std::string_view prepare(const Content& content) const;

  std::shared_ptr<const ElfFile> file_;
  std::map<std::string_view, Content> contents_;
};

}  // namespace proflens
