#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "io/file.h"

namespace proflens {

// Reads each kallsyms or System.map once. The kernel and all its modules share one, and the running
// kernel takes tens of milliseconds for each reading. Thread-safe.
class KernelLists {
 public:
  // Valid as long as this object.
  std::string_view text_of(const std::string& path);

 private:
  struct List {
    std::string text;
    std::optional<MappedFile> mapping;
  };

  std::mutex mutex_;
  std::map<std::string, List> lists_;
};

}  // namespace proflens
