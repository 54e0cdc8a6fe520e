#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/arena.h"
#include "query/frames.h"

namespace proflens {

// A profile's stacks as paths of names. Stacks that read the same are added up.
// It points into the profile, which must outlive it.
struct NamedStacks {
  struct Path {
    Callchain frames;  // from the root; name_at() gives their names
    Weight weight = 0;
    uint32_t shared = 0;  // how many names from the root it has in common with the path before
  };

  // An index into `names`. The root has depth 0.
  uint32_t name_at(const Path& path, size_t depth) const {
    return name_of_frame[index_of(path.frames[depth])];
  }

  std::vector<std::string> names;  // ascending
  std::vector<Path> paths;         // ascending, a caller before its callees; no weight is 0
  std::vector<uint32_t> name_of_frame;
  Arena memory;
};

using FrameNamer = std::function<std::string(std::string_view name, std::string_view file)>;

// Inlined frames count as calls. A sample with no frames is in "[unknown]".
NamedStacks name_stacks(const Profile& profile, const FrameNamer& namer, unsigned jobs);

}  // namespace proflens
