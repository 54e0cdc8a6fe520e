// What pprof's and OpenTelemetry's mappings both say of a module.
#pragma once

#include <string>

#include "model/module.h"

namespace proflens {

// As in perf's records, the kernel's name ends with the symbol at which its mapping starts.
inline std::string mapping_file_name(const Module& module) {
  return module.path.ends_with(']') ? module.path + module.anchor_symbol : module.path;
}

// If so, its addresses must be written as named, or a reader would take names from that file.
inline bool is_other_file_at_path(const Module& module) {
  return module.symbol_status == SymbolStatus::other_host ||
         module.symbol_status == SymbolStatus::replaced;
}

}  // namespace proflens
