#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/diagnostics.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

// The chains that end early in a perf recording whose chains the kernel took from frame pointers,
// or in its text.
class BrokenChains {
 public:
  // Takes a profile, or each of its parts, once it has names.
  void add(const Profile& profile, BinaryStore& binaries, unsigned jobs);
  // Counts them in the metadata, and warns of the modules at fault. For a profile that was
  // converted or stored, repeats the share that it brings.
  void report(ProfileMetadata& metadata, Diagnostics& diagnostics) const;

 private:
  std::map<std::string, Weight> samples_by_cause_;
  std::optional<Weight> examined_;  // none if the chains are of another kind
};

}  // namespace proflens
