#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "model/profile.h"

namespace proflens {

// A few words for a status, such as "not found".
std::string_view describe(SymbolStatus status);

// The binaries that lack symbols, over a profile or over all its parts.
class MissingSymbols {
 public:
  void add(const Profile& profile);
  // One warning: which they are, how much weight they hold, and what to do.
  void warn(const std::string& file, Diagnostics& diagnostics) const;

 private:
  struct Lacking {
    Module module;
    Weight unnamed_weight = 0;
  };

  std::map<ModuleId, Lacking> lacking_;
  Weight total_ = 0;
};

}  // namespace proflens
