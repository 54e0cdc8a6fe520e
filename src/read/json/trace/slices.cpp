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

size_t ThreadSlices::move_to(SampleStream& stream, StackTree& tree, ContextId context,
                             int64_t time_shift) {
  pair_begins_and_ends();
  const auto parents_first = [](const Slice& left, const Slice& right) {
    return left.start != right.start ? left.start < right.start : left.end > right.end;
  };
  if (!std::ranges::is_sorted(slices_, parents_first))
    std::ranges::stable_sort(slices_, parents_first);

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
  const auto close_until = [&](int64_t time) {
    for (; !open.empty() && open.back().end <= time; open.pop_back()) run_until(open.back().end);
  };
  constexpr int64_t rounding_ns = 1000;
  size_t cut = 0;
  for (; !slices_.empty(); slices_.pop_front()) {
    Slice& slice = slices_.front();
    close_until(slice.start);
    // Times that were rounded one by one may put a slice's start just before the end of the last.
    while (!open.empty() && open.back().end - slice.start <= rounding_ns &&
           slice.end - open.back().end > rounding_ns) {
      open.back().end = slice.start;
      close_until(slice.start);
    }
    if (!open.empty()) {
      run_until(slice.start);
      if (slice.end - rounding_ns > open.back().end) ++cut;
      slice.end = std::min(slice.end, open.back().end);
    }
    now = slice.start;
    open.push_back(
        {tree.callee(open.empty() ? above_roots : open.back().node, slice.name), slice.end});
  }
  close_until(INT64_MAX);
  return cut;
}

}  // namespace proflens
