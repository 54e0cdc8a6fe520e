#include "read/json/trace/slices.h"

#include <algorithm>

namespace proflens {

// One that never ends lasts as long as its thread is seen. An end without a beginning is dropped.
void ThreadSlices::pair_begins_and_ends() {
  std::vector<Slice*> marks;
  int64_t last = INT64_MIN;
  for (Slice& slice : slices_) {
    if (slice.phase != Phase::complete) marks.push_back(&slice);
    last = std::max(last, slice.end);
  }
  if (!std::ranges::is_sorted(marks, {}, &Slice::start))
    std::ranges::stable_sort(marks, {}, &Slice::start);
  std::vector<Slice*> open;
  for (Slice* mark : marks) {
    if (mark->phase == Phase::begin) {
      mark->end = last;
      open.push_back(mark);
    } else if (!open.empty()) {
      open.back()->end = mark->start;
      open.pop_back();
    }
  }
  std::erase_if(slices_, [](const Slice& slice) { return slice.phase == Phase::end; });
}

size_t ThreadSlices::nest(StackTree& tree) {
  pair_begins_and_ends();
  const auto parents_first = [](const Slice& left, const Slice& right) {
    return left.start != right.start ? left.start < right.start : left.end > right.end;
  };
  if (!std::ranges::is_sorted(slices_, parents_first))
    std::ranges::stable_sort(slices_, parents_first);

  constexpr int64_t rounding_ns = 1000;
  struct Parent {
    Slice* slice;
    StackNodeId node;
  };
  std::vector<Parent> parents;
  size_t cut = 0;
  for (Slice& slice : slices_) {
    for (; !parents.empty(); parents.pop_back()) {
      int64_t& end = parents.back().slice->end;
      // Times that were rounded one by one may put a slice's start just before the end of the last.
      const bool only_touches = end - slice.start <= rounding_ns && slice.end - end > rounding_ns;
      if (end > slice.start && !only_touches) break;
      end = std::min(end, slice.start);
    }
    if (!parents.empty()) {
      if (slice.end - rounding_ns > parents.back().slice->end) ++cut;
      slice.end = std::min(slice.end, parents.back().slice->end);
    }
    const StackNodeId node =
        tree.callee(parents.empty() ? above_roots : parents.back().node, slice.name);
    tree.announce_sampled(node);
    nodes_.push_back(node);
    parents.push_back({&slice, node});
  }
  return cut;
}

void ThreadSlices::move_to(SampleStream& stream, StackTree& tree, ContextId context,
                           int64_t time_shift) {
  struct Open {
    StackNodeId node;
    int64_t end;
    Weight count = 1;
  };
  std::vector<Open> open;
  int64_t now = 0;
  const auto run_until = [&](int64_t time) {
    const Weight count = std::exchange(open.back().count, 0);
    if (time == now && count == 0) return;
    stream.add({.stack = tree.stack_of(open.back().node),
                .context = context,
                .weight = time - now,
                .time = static_cast<uint64_t>(now + time_shift),
                .count = count,
                .lasts = true});
    now = time;
  };
  const auto return_to = [&](StackNodeId node) {
    for (; !open.empty() && open.back().node != node; open.pop_back()) run_until(open.back().end);
  };
  for (; !slices_.empty(); slices_.pop_front(), nodes_.pop_front()) {
    const Slice& slice = slices_.front();
    return_to(tree[nodes_.front()].caller);
    if (!open.empty()) run_until(slice.start);
    now = slice.start;
    open.push_back({nodes_.front(), slice.end});
  }
  return_to(above_roots);
}

}  // namespace proflens
