#include "query/wall_time.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "model/profile_builder.h"
#include "model/waits.h"
#include "query/wait_reasons.h"

namespace proflens {
namespace {

std::vector<TimeRange> disjoint_ranges(std::vector<TimeRange> ranges,
                                       const ProfileMetadata& metadata) {
  if (ranges.empty()) ranges.emplace_back();
  for (TimeRange& range : ranges) {
    if (range.relative) range.place_within(metadata.first_time, metadata.duration_ns);
  }
  std::ranges::sort(ranges, {}, &TimeRange::first);
  std::vector<TimeRange> disjoint{ranges.front()};
  for (const TimeRange& range : ranges) {
    if (range.first > disjoint.back().last) disjoint.push_back(range);
    disjoint.back().last = std::max(disjoint.back().last, range.last);
  }
  return disjoint;
}

// Leaves the samples that show threads running, each weighing nanoseconds. Those of a clock do so
// already. Others share the time that their thread did not wait, in proportion to their periods.
void weigh_running_samples(Profile& profile) {
  const auto event_of = [&](const TimedSample& sample) -> const Event& {
    return profile.events[profile.context_of(sample.row).event];
  };
  std::erase_if(profile.samples, [&](const TimedSample& sample) {
    // A CPU that idles is no thread that runs or waits.
    return !event_of(sample).shows_running || profile.threads[sample.thread].tid <= 0;
  });
  if (profile.samples.empty() || event_of(profile.samples.front()).period_unit == "nanoseconds") {
    return;
  }
  IdVector<ThreadId, uint64_t> time_left;
  for (const Thread& thread : profile.threads) time_left.add(thread.end - thread.start);
  for (const Interval& interval : profile.intervals)
    time_left[interval.thread] -= interval.duration;
  IdVector<ThreadId, Weight> periods_left(profile.threads.size());
  for (const TimedSample& sample : profile.samples) {
    add_weight(periods_left[sample.thread], sample.weight);
  }
  for (TimedSample& sample : profile.samples) {
    const Weight period = sample.weight;
    if (period == 0) continue;
    const auto share = static_cast<uint64_t>(__uint128_t{time_left[sample.thread]} * period /
                                             periods_left[sample.thread]);
    time_left[sample.thread] -= share;
    periods_left[sample.thread] -= period;
    sample.weight = static_cast<Weight>(share);
  }
}

// Takes a profile's rows away, and adds those of elapsed time in their place.
class WallRows {
 public:
  WallRows(Profile& profile, const ReadOptions& wanted)
      : profile_(profile),
        wanted_(wanted),
        ranges_(disjoint_ranges(wanted.time_ranges, profile.metadata)),
        rows_(std::exchange(profile.rows, {})),
        contexts_(std::exchange(profile.contexts, {})),
        builder_(profile) {
    profile.sample_types.clear();
    profile.weights.clear();
    builder_.add_sample_type({"samples", "count"});
    profile.sample_type = builder_.add_sample_type({"period", "nanoseconds"});
    profile.events.assign(1, {.name = "wall-clock", .period_unit = "nanoseconds"});
  }

  void add(const TimedSample& sample) {
    const auto holds = [&](const TimeRange& range) { return range.contains(sample.time); };
    if (std::ranges::any_of(ranges_, holds)) {
      add_row(sample.row, {}, sample.thread, sample.time, sample.weight);
    }
  }

  // Cut to the wanted ranges, and spread over the buckets of a time line. A long one goes to every
  // tenth or hundredth bucket, and so on, which still leaves it over a thousand pieces.
  void add(const Interval& interval) {
    constexpr uint64_t max_pieces = 10'000;
    const LabelSetId labels = labels_of(interval);
    for (const TimeRange& range : ranges_) {
      const uint64_t last = std::min(interval.start + interval.duration - 1, range.last);
      uint64_t time = std::max(interval.start, range.first);
      if (time > last) continue;
      uint64_t step = wanted_.time_step;
      const bool spread = step > 1;
      while (spread && (last - time) / step >= max_pieces) step *= 10;
      for (uint64_t rest = last - time + 1; rest > 0;) {
        const uint64_t piece = spread ? std::min(rest, step - (time % step)) : rest;
        const RowId row = add_row(interval.row, labels, interval.thread, time, piece);
        // No label tells that such a row's samples last a while.
        if (wanted_.samples && row != no_id<RowId> &&
            interval.kind == Interval::Kind::unsampled_run)
          profile_.intervals.push_back({time, piece, row, interval.thread, interval.kind});
        time += piece;
        rest -= piece;
      }
    }
  }

 private:
  // What is known before frames have names. state_wait_reasons() does the rest.
  LabelSetId labels_of(const Interval& interval) {
    if (interval.kind == Interval::Kind::unsampled_run) return {};
    WaitReason reason = interval.reason == WaitReason::none ? WaitReason::unknown : interval.reason;
    if (interval.kind == Interval::Kind::preempted) reason = WaitReason::preempted;
    const auto [entry, is_new] = labels_.try_emplace(
        {index_of(reason), interval.was_woken_by_interrupt ? 1U : 0U, index_of(interval.waker)});
    if (!is_new) return entry->second;
    StringPool& strings = profile_.strings;
    std::vector<Label> labels{
        {strings.intern(wait_label::reason), strings.intern(name_of(reason))}};
    if (interval.was_woken_by_interrupt)
      labels.push_back({strings.intern(wait_label::waker), strings.intern("[interrupt]")});
    if (interval.waker != no_id<RowId>) {
      const Row& waker = rows_[interval.waker];
      labels.push_back({strings.intern(wait_label::waker), contexts_[waker.context].comm});
      labels.push_back({.key = strings.intern(waker_stack_label),
                        .number = static_cast<int64_t>(index_of(waker.stack))});
    }
    return entry->second = builder_.labels(std::move(labels));
  }

  // Returns no_id if its processor is not wanted.
  RowId add_row(RowId source, LabelSetId labels, ThreadId thread, uint64_t time,
                uint64_t nanoseconds) {
    Context context = contexts_[rows_[source].context];
    const std::vector<int32_t>& cpus = wanted_.only_cpus;
    if (!cpus.empty() && std::ranges::count(cpus, context.cpu) == 0) return no_id<RowId>;
    if (nanoseconds > INT64_MAX) throw Error::in_file(profile_.metadata.file, "a wait is too long");
    context.event = {};
    context.labels = labels;
    context.time = wanted_.time_step == 0 ? 0 : time - (time % wanted_.time_step);
    if (!wanted_.cpus) context.cpu = -1;
    if (!wanted_.threads) {
      context.comm = context.last_comm = {};
      context.pid = context.tid = -1;
    }
    const auto weight = static_cast<Weight>(nanoseconds);
    const RowId row = builder_.add_row(rows_[source].stack, builder_.context(context),
                                       std::array<Weight, 2>{1, weight}, time);
    if (wanted_.samples) {
      profile_.samples.push_back({.time = time, .weight = weight, .row = row, .thread = thread});
    }
    return row;
  }

  Profile& profile_;
  const ReadOptions& wanted_;
  std::vector<TimeRange> ranges_;
  IdVector<RowId, Row> rows_;
  IdVector<ContextId, Context> contexts_;
  ProfileBuilder builder_;
  HashMap<std::array<uint64_t, 3>, LabelSetId> labels_;
};

}  // namespace

ReadOptions read_options_for_wall_time(ReadOptions wanted) {
  wanted.samples = wanted.intervals = true;
  wanted.stacks = true;  // which tell why a thread waited
  wanted.threads = wanted.cpus = wanted.all_events = true;
  wanted.merge_same_named = false;
  wanted.time_step = 0;
  wanted.time_ranges.clear();
  wanted.only_cpus.clear();
  return wanted;
}

void weigh_by_wall_time(Profile& profile, const ReadOptions& wanted) {
  weigh_running_samples(profile);
  const SampleTable samples = std::exchange(profile.samples, {});
  const std::vector<Interval> intervals = std::exchange(profile.intervals, {});
  WallRows rows(profile, wanted);
  for (const Interval& interval : intervals) rows.add(interval);
  for (const TimedSample& sample : samples) rows.add(sample);
  sort_by_time(profile.samples);
}

}  // namespace proflens
