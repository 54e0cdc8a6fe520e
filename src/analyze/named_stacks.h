#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.h"
#include "model/profile.h"

namespace proflens {

// A profile's stacks as paths of names. Stacks that read the same are added up.
struct NamedStacks {
  struct Path {
    std::span<const uint32_t> names;  // from the root; they index NamedStacks::names
    Weight weight = 0;
  };

  std::vector<std::string> names;  // ascending
  std::vector<Path> paths;         // ascending, a caller before its callees; no weight is 0
  Arena memory;
};

using FrameNamer = std::function<std::string(std::string_view name, std::string_view file)>;

// Inlined frames count as calls. A sample with no frames is in "[unknown]".
NamedStacks name_stacks(const Profile& profile, const FrameNamer& namer, unsigned jobs);

}  // namespace proflens
