#pragma once

#include <fmt/core.h>

#include <string>

#include "base/text.h"
#include "perf_data/header.h"

namespace proflens {

// Lines without their "# ". Text from the file cannot start a line of its own.
class HeaderLines {
 public:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text += "# " + printable(fmt::format(format, std::forward<Args>(args)...)) + '\n';
  }
  std::string text;
};

// Of the processors, their caches and the memory.
void add_topology_lines(const PerfHeader& header, Feature feature, Cursor bytes,
                        HeaderLines& lines);

}  // namespace proflens
