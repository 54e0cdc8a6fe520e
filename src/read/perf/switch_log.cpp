#include "read/perf/switch_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"

namespace proflens {
namespace {

class WaitFinder {
 public:
  void add(const ThreadChange& change) {
    using enum ThreadChange::Kind;
    const uint64_t time = change.moment.time;
    switch (change.kind) {
      case sampled:
        last_sample_ = change.row;
        ran_meanwhile_ += change.nanoseconds;
        if (change.nanoseconds == 0) end_wait(time);
        break;
      case sampled_at_switch: begin_wait(change); break;
      case blocked:
      case preempted:
        // The record follows the sample of the same switch.
        if (!open_ || has_record_ || ran_meanwhile_ > 0) begin_wait(change);
        open_->preempted = change.kind == preempted;
        has_record_ = true;
        break;
      case exited: has_exited_ = true; [[fallthrough]];
      default: end_wait(time);
    }
  }

  // Returns when the thread was last known to exist.
  uint64_t finish(uint64_t last_change, uint64_t last_time) {
    const bool still_waits = open_ && !has_exited_ && ran_meanwhile_ == 0;
    const uint64_t end = still_waits ? last_time : last_change;
    end_wait(end);
    return end;
  }

  std::vector<ThreadWait> take_waits() { return std::move(waits_); }

 private:
  void begin_wait(const ThreadChange& change) {
    end_wait(change.moment.time);
    open_ = {.start = change, .last_sample = last_sample_};
    has_record_ = false;
    ran_meanwhile_ = 0;
  }

  void end_wait(uint64_t time) {
    if (open_ && time - open_->start.moment.time > ran_meanwhile_) {
      open_->nanoseconds = time - open_->start.moment.time - ran_meanwhile_;
      waits_.push_back(*open_);
    }
    open_.reset();
  }

  std::vector<ThreadWait> waits_;
  std::optional<ThreadWait> open_;
  bool has_record_ = false;
  uint64_t ran_meanwhile_ = 0;
  RowId last_sample_ = no_id<RowId>;
  bool has_exited_ = false;
};

}  // namespace

bool is_switch_event(const PerfEvent& event) {
  const Attribute& attribute = event.attribute;
  if (attribute.is_tracepoint()) return event.name.starts_with("sched:sched_switch");
  return attribute.type == 1 && attribute.config == 3;  // context-switches
}

bool records_every_switch(const PerfHeader& header) {
  return std::ranges::any_of(header.events, [](const PerfEvent& event) {
    const Attribute& attribute = event.attribute;
    return attribute.has(AttributeFlag::context_switch) ||
           (is_switch_event(event) && attribute.period == 1 &&
            !attribute.has(AttributeFlag::frequency) &&
            !attribute.has(AttributeFlag::exclude_kernel));
  });
}

void SwitchLog::add_record(const Record& record, const SampleLayout& layout, RecordOrder moment) {
  using Kind = ThreadChange::Kind;
  constexpr int is_out = 13;
  constexpr int is_preemption = 14;
  Cursor body = header_.cursor(record);
  const auto id_at_offset = [&](uint64_t offset) {
    body.seek(offset);
    return static_cast<int32_t>(body.u32());
  };
  if (moment.time == 0) return;
  if (record.type == RecordType::fork || record.type == RecordType::exit) {
    const Kind kind = record.type == RecordType::fork ? Kind::forked : Kind::exited;
    changes_.push_back({moment, id_at_offset(0), id_at_offset(8), -1, kind});
  } else if ((record.type == RecordType::context_switch ||
              record.type == RecordType::context_switch_cpu_wide) &&
             layout.trailer_tid >= 0) {
    const Kind out = record.misc_bit(is_preemption) ? Kind::preempted : Kind::blocked;
    const size_t size = record.body.size();
    changes_.push_back({moment, id_at_offset(size - layout.trailer_tid),
                        id_at_offset(size - layout.trailer_tid + 4),
                        layout.trailer_cpu < 0 ? -1 : id_at_offset(size - layout.trailer_cpu),
                        record.misc_bit(is_out) ? out : Kind::switched_in});
  }
}

// Nothing if the recording lacks the event's format, or the sample its fields.
std::optional<int64_t> SwitchLog::field_of(const Record& record, const Sample& sample,
                                           std::string_view name) {
  const auto [entry, is_new] = tracepoints_.try_emplace(sample.source->id);
  if (is_new) entry->second = Tracepoint::of(header_, TracingData(header_), *sample.source);
  const TraceField* field = entry->second ? entry->second->field(name) : nullptr;
  if (field == nullptr || !sample.source->attribute.has(SampleField::raw)) return std::nullopt;
  Cursor body = header_.cursor(record);
  body.skip(sample.source->layout.fixed_bytes);
  return entry->second->value(*field, read_sample_tail(sample.source->attribute, body).raw).number;
}

void SwitchLog::add_wakeup(const Record& record, const Sample& sample) {
  constexpr int64_t in_hard_or_soft_interrupt = 0x18;
  const auto woken = field_of(record, sample, "pid");
  if (!woken) return;
  const int64_t flags = field_of(record, sample, "common_flags").value_or(0);
  wakeups_.push_back({.time = sample.time,
                      .event = sample.source->id,
                      .waker_tid = sample.tid,
                      .woken_tid = static_cast<int32_t>(*woken),
                      .in_interrupt = (flags & in_hard_or_soft_interrupt) != 0});
}

void SwitchLog::add_sample(const Record& record, const Sample& sample) {
  if (!sample.source->attribute.is_tracepoint()) return;
  const std::string& name = sample.source->name;
  if (name.starts_with("sched:sched_waking") || name.starts_with("sched:sched_wakeup"))
    return add_wakeup(record, sample);
  if (!is_switch_event(*sample.source) || field_of(record, sample, "prev_pid") != sample.tid)
    return;
  if (const auto next = field_of(record, sample, "next_pid")) {
    changes_.push_back(
        {sample.moment, -1, static_cast<int32_t>(*next), -1, ThreadChange::Kind::named_as_next});
  }
}

void add_wakers(Profile& profile, std::span<const Wakeup> wakeups) {
  if (wakeups.empty()) return;
  std::map<std::pair<int32_t, uint64_t>, Interval*> by_tid_and_end;
  for (Interval& interval : profile.intervals) {
    if (interval.kind != Interval::Kind::blocked) continue;
    by_tid_and_end[{profile.threads[interval.thread].tid, interval.start + interval.duration}] =
        &interval;
  }
  for (const Wakeup& wakeup : wakeups) {
    const auto found = by_tid_and_end.lower_bound({wakeup.woken_tid, wakeup.time});
    if (found == by_tid_and_end.end() || found->first.first != wakeup.woken_tid) continue;
    Interval& wait = *found->second;
    // sched_wakeup follows sched_waking, and often on another processor.
    if (wait.start > wakeup.time || wait.was_woken_by_interrupt || wait.waker != no_id<RowId>)
      continue;
    wait.was_woken_by_interrupt = wakeup.in_interrupt;
    for (const TimedSample& sample :
         std::ranges::equal_range(profile.samples, wakeup.time, {}, &TimedSample::time)) {
      const Context& context = profile.context_of(sample.row);
      if (!wakeup.in_interrupt && context.event == wakeup.event && context.tid == wakeup.waker_tid)
        wait.waker = sample.row;
    }
  }
}

ThreadWaits find_waits(std::span<const ThreadChange> changes, uint64_t first_time,
                       uint64_t last_time) {
  WaitFinder finder;
  ThreadChange first = changes.front();
  if (first.kind == ThreadChange::Kind::switched_in) {  // so it slept as the recording began
    first.moment.time = first_time;
    first.kind = ThreadChange::Kind::blocked;
    finder.add(first);
  }
  for (const ThreadChange& change : changes) finder.add(change);
  const uint64_t end = finder.finish(changes.back().moment.time, last_time);
  return {.waits = finder.take_waits(), .start = first.moment.time, .end = end};
}

}  // namespace proflens
