#pragma once

#include <deque>

#include "read/sample_stream.h"
#include "read/stack_tree.h"

namespace proflens {

// One thread's duration events. They come in any order, and only their times tell how they nest.
class ThreadSlices {
 public:
  void add_complete(LocationId name, int64_t start, int64_t duration) {
    slices_.push_back({start, start + duration, name, Phase::complete});
  }
  void add_begin(LocationId name, int64_t time) {
    slices_.push_back({time, time, name, Phase::begin});
  }
  void add_end(int64_t time) { slices_.push_back({time, time, {}, Phase::end}); }
  bool empty() const { return slices_.empty(); }

  // Puts each in the tree. Returns how many outlasted their parents, and were cut to fit.
  size_t nest(StackTree& tree);
  // After that, each stretch of time becomes a sample of the slices that were open in it, and a
  // slice's first stretch counts it.
  void move_to(SampleStream& stream, StackTree& tree, ContextId context, int64_t time_shift);

 private:
  enum class Phase : uint8_t { complete, begin, end };
  struct Slice {
    int64_t start;
    int64_t end;
    LocationId name;
    Phase phase;
  };

  void pair_begins_and_ends();

  std::deque<Slice> slices_;       // which grows without a second copy
  std::deque<StackNodeId> nodes_;  // of each slice, once they are nested
};

}  // namespace proflens
