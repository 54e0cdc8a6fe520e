#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/hash.h"
#include "base/ids.h"

namespace proflens {

// Maps a file's ids to ours. They are arbitrary, but nearly always small.
template <class Id>
class IdIndex {
 public:
  void reserve(size_t count) {
    small_.resize(std::clamp(count, small_.size(), max_small), no_id<Id>);
  }
  // no_id until it is set.
  Id& operator[](uint64_t id) { return id < small_.size() ? small_[id] : beyond_small(id); }

 private:
  static constexpr size_t max_small = size_t{1} << 22;

  [[gnu::noinline]] Id& beyond_small(uint64_t id) {
    if (id >= max_small) return large_.try_emplace(id, no_id<Id>).first->second;
    small_.resize(std::min(2 * (id + 1), max_small), no_id<Id>);
    return small_[id];
  }

  std::vector<Id> small_;
  HashMap<uint64_t, Id> large_;
};

}  // namespace proflens
