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
  add({.stack = stack, .context = builder_.context(context), .weight = weight, .time = time});
}

void TimedRows::add(const Sample& sample) {
  reach(sample.time, sample.time + (sample.lasts ? sample.weight : 0));
  if (has_shares_) {
    held_.push_back(sample);
  } else {
    add_wanted(sample);
  }
}

void TimedRows::finish() {
  for (const Sample& sample : held_) add_wanted(sample);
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

void TimedRows::add_wanted(const Sample& sample) {
  if (sample.lasts && sample.weight > 0 &&
      (!read_options_.time_ranges.empty() || read_options_.time_step > 1)) {
    add_wanted_parts(sample);
  } else if (is_wanted(sample.time)) {
    add_row(sample);
  }
}

// Cut to the wanted ranges, and spread over the buckets of a time line.
void TimedRows::add_wanted_parts(Sample sample) {
  constexpr uint64_t max_pieces = 10'000;
  std::vector<TimeRange> ranges = read_options_.time_ranges;
  if (ranges.empty()) ranges.emplace_back();
  for (TimeRange& range : ranges) {
    if (range.relative) range.place_within(first_, last_ - first_);
  }
  std::ranges::sort(ranges, {}, &TimeRange::first);
  const uint64_t end = sample.time + sample.weight;
  uint64_t step = read_options_.time_step;
  while (step > 1 && sample.weight / step >= max_pieces) step *= 10;
  for (const TimeRange& range : ranges) {
    sample.time = std::max(sample.time, range.first);
    for (const uint64_t stop = std::min(end - 1, range.last) + 1; sample.time < stop;) {
      const uint64_t rest = stop - sample.time;
      sample.weight =
          static_cast<Weight>(step > 1 ? std::min(rest, step - (sample.time % step)) : rest);
      add_row(sample);
      sample.time += sample.weight;
      sample.count = 0;
    }
  }
}

void TimedRows::add_row(const Sample& sample) {
  ContextId context = sample.context;
  if (read_options_.time_step != 0) {
    Context bucketed = profile_.contexts[context];
    bucketed.time = sample.time - (sample.time % read_options_.time_step);
    context = builder_.context(bucketed);
  }
  const std::array<Weight, 2> weights{sample.count, sample.weight};
  const RowId row = builder_.add_row(sample.stack, context, weights, sample.time);
  if (!read_options_.samples) return;
  const ThreadId thread = thread_of(profile_.contexts[context]);
  profile_.threads[thread].exists_at(sample.time);
  profile_.samples.push_back(
      {.time = sample.time, .weight = sample.weight, .row = row, .thread = thread});
  if (!sample.lasts) return;
  profile_.threads[thread].exists_at(sample.time + sample.weight);
  profile_.intervals.push_back({.start = sample.time,
                                .duration = static_cast<uint64_t>(sample.weight),
                                .row = row,
                                .thread = thread,
                                .kind = Interval::Kind::unsampled_run});
}

ThreadId TimedRows::thread_of(const Context& context) {
  const auto [entry, is_new] = threads_.try_emplace({context.pid, context.tid});
  if (is_new) entry->second = profile_.threads.add({.pid = context.pid, .tid = context.tid});
  profile_.threads[entry->second].name = context.comm;
  return entry->second;
}

}  // namespace proflens
