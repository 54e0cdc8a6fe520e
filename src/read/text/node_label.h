#pragma once

#include <cstdint>
#include <string_view>

namespace proflens::pprof {

struct NodeLabel {
  uint64_t address = 0;
  std::string_view name;
  std::string_view file;
  uint32_t line = 0;
};

// Takes apart "[ADDRESS] NAME [FILE[:LINE]] [(inline)]". Only a space separates name and file, and
// both may hold spaces, so a file is known by its looks.
NodeLabel split_node_label(std::string_view text);

}  // namespace proflens::pprof
