#pragma once

#include <optional>
#include <vector>

#include "query/call_tree/path_profile.h"
#include "query/inclusive_sum.h"

namespace proflens {

struct FunctionWeight {
  Weight self = 0;
  Weight inclusive = 0;  // recursion counts once
};

// On the samples' clock. The end is not a part of it.
struct TimeSpan {
  uint64_t start = 0;
  uint64_t end = UINT64_MAX;

  bool contains(uint64_t time) const { return start <= time && time < end; }
  bool operator==(const TimeSpan&) const = default;
};

// The weight of every path, for one series, and perhaps one thread or one span of time.
class PathWeights {
 public:
  PathWeights(const PathProfile& paths, size_t series);
  void select(size_t series, std::optional<uint32_t> thread, TimeSpan time = {});

  const PathProfile& paths() const { return paths_; }
  const PathSeries& series() const { return *series_; }
  Weight self(LeafId leaf) const { return before_[index_of(leaf) + 1] - before_[index_of(leaf)]; }
  Weight self(CallNodeId path) const {
    return before(id_at<CallNodeId>(index_of(path) + 1)) - before(path);
  }
  Weight inclusive(CallNodeId path) const { return before(paths_.tree.end[path]) - before(path); }
  // What percentages are of: the thread's weight, or the series' with what filters removed.
  Weight total() const { return total_; }

  IdVector<FunctionKeyId, FunctionWeight> by_function(unsigned jobs = 1) const;

 private:
  Weight before(CallNodeId path) const { return before_[index_of(paths_.tree.next_leaf[path])]; }
  IdVector<FunctionKeyId, InclusiveSum> inclusive_sums(size_t begin, size_t end) const;

  const PathProfile& paths_;
  const PathSeries* series_ = nullptr;
  bool one_thread_ = false;
  Weight total_ = 0;
  std::vector<Weight> before_;  // the weight of all leaves with a lower id
};

// The weight before, on paths that have none after.
Weight vanished_weight(const PathWeights& after, const PathWeights& before);

// The weight of each thread; with a function, only that of the stacks that it is on.
std::vector<Weight> thread_weights(const PathProfile& paths, const PathSeries& series,
                                   FunctionKeyId function_key = root_function);

// The same for each of `count` steps of time from `start`; with a thread, only that thread's.
std::vector<Weight> weights_over_time(const PathProfile& paths, const PathSeries& series,
                                      FunctionKeyId function_key, std::optional<uint32_t> thread,
                                      uint64_t start, uint64_t step, size_t count);

}  // namespace proflens
