#include "read/timed_rows.h"

#include <algorithm>
#include <array>

namespace proflens {

TimedRows::TimedRows(Profile& profile, ProfileBuilder& builder, const ReadOptions& read_options)
    : profile_(profile),
      builder_(builder),
      read_options_(read_options),
      has_shares_(std::ranges::any_of(read_options.time_ranges, &TimeRange::relative)) {}

void TimedRows::add(StackId stack, const Context& context, Weight weight, uint64_t time) {
  first_ = std::min(first_, time);
  last_ = std::max(last_, time);
  if (!has_shares_ && !is_wanted(time)) return;
  Context bucketed = context;
  if (read_options_.time_step != 0) bucketed.time = time - (time % read_options_.time_step);
  const Sample sample{stack, builder_.context(bucketed), weight, time};
  if (has_shares_) {
    held_.push_back(sample);
  } else {
    add_row(sample);
  }
}

void TimedRows::finish() {
  for (const Sample& sample : held_) {
    if (is_wanted(sample.time)) add_row(sample);
  }
  sort_by_time(profile_.samples);
  if (first_ > last_) return;
  profile_.metadata.first_time = first_;
  profile_.metadata.duration_ns = last_ - first_;
}

bool TimedRows::is_wanted(uint64_t time) const {
  if (read_options_.time_ranges.empty()) return true;
  return std::ranges::any_of(read_options_.time_ranges, [&](const TimeRange& range) {
    if (!range.relative) return range.contains(time);
    const auto elapsed = static_cast<double>(time - first_);
    const auto whole = static_cast<double>(last_ - first_);
    return elapsed >= range.first_share * whole &&
           (range.last_share >= 1 || elapsed < range.last_share * whole);
  });
}

void TimedRows::add_row(const Sample& sample) {
  const std::array<Weight, 2> weights{1, sample.weight};
  const RowId row = builder_.add_row(sample.stack, sample.context, weights, sample.time);
  if (!read_options_.samples) return;
  const ThreadId thread = thread_of(profile_.contexts[sample.context]);
  profile_.threads[thread].exists_at(sample.time);
  profile_.samples.push_back(
      {.time = sample.time, .weight = sample.weight, .row = row, .thread = thread});
}

ThreadId TimedRows::thread_of(const Context& context) {
  const auto [entry, is_new] = threads_.try_emplace({context.pid, context.tid});
  if (is_new) entry->second = profile_.threads.add({.pid = context.pid, .tid = context.tid});
  profile_.threads[entry->second].name = context.comm;
  return entry->second;
}

}  // namespace proflens
