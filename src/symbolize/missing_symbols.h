#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

// A few words for a status, such as "not found".
std::string_view describe(SymbolStatus status);

// The self weight of each module's code that has no name.
IdVector<ModuleId, Weight> unnamed_self_weights(const Profile& profile);

// The binaries that lack symbols, over a profile or over all its parts.
class MissingSymbols {
 public:
  void add(const Profile& profile, BinaryStore& binaries);
  // One warning: how much weight has no name, the modules that matter, and what to do for each.
  void warn(const std::string& file, Diagnostics& diagnostics) const;

 private:
  struct Lacking {
    Module module;
    Weight unnamed_weight = 0;
    std::string next_step;  // once the module has mattered
  };

  std::map<ModuleId, Lacking> lacking_;
  Weight total_ = 0;
};

}  // namespace proflens
