#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "io/file.h"

namespace proflens {

// Reads each kallsyms or System.map once, since the kernel and all its modules share one. The
// running kernel takes longer to write its list than most commands take, so that is also kept for
// the next command. Thread-safe.
class KernelLists {
 public:
  // Valid as long as this object.
  std::string_view text_of(const std::string& path);

 private:
  struct List {
    std::string text;
    std::optional<MappedFile> mapping;

    std::string_view bytes() const { return mapping ? mapping->bytes() : text; }
  };

  static void read(const std::string& path, List& list);

  std::mutex mutex_;
  std::map<std::string, List> lists_;
};

}  // namespace proflens
