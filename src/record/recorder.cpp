#include "record/recorder.h"

#include <fmt/core.h>
#include <poll.h>

#include <numeric>
#include <random>

#include "base/weight.h"
#include "debug_files/kept_files.h"
#include "model/early_ends.h"

namespace proflens {
namespace {

constexpr uint64_t round_period = 500 * millisecond;
constexpr size_t queue_bytes = 48 << 20;

uint64_t new_recording_id() {
  std::random_device random;
  return own_recording_mark | std::uniform_int_distribution<uint64_t>(0, UINT64_MAX >> 16)(random);
}

KernelAbilities abilities_for(const RecordOptions& options, const ProcFolder& proc,
                              Diagnostics& diagnostics) {
  const KernelAbilities abilities = probe_kernel(proc);
  for (const EventChoice& event : options.events) {
    const SamplingRate rate = event.rate.value_or(options.rate);
    if (rate.is_frequency && rate.value > abilities.max_frequency && rate.value != UINT64_MAX) {
      diagnostics.note(
          fmt::format("sampling at {} Hz, the most that perf_event_max_sample_rate allows",
                      abilities.max_frequency));
    }
  }
  return abilities;
}

}  // namespace

Recorder::Recorder(const RecordOptions& options, Diagnostics& diagnostics)
    : is_launch_(options.target.held_child.has_value()),
      recording_id_(new_recording_id()),
      diagnostics_(diagnostics),
      counters_(std::in_place, options, abilities_for(options, proc_, diagnostics), proc_,
                recording_id_),
      cache_(kept_files_folder(), options.cache_bytes,
             "without copies, names last only as long as the binaries", diagnostics),
      files_(proc_, cache_, recording_id_, diagnostics),
      builder_(events().size(), {proc_, files_, cache_, recording_id_, options.removes_v8_logs},
               {std::bind_front(&ProcFolder::end_of_mapping, &proc_), read_process_memory,
                [this](int32_t tid) {
                  const auto sleeper = proc_.sleeper(tid);
                  return sleeper ? std::optional(sleeper->stack_pointer) : std::nullopt;
                }},
               diagnostics),
      queue_(queue_bytes) {
  const EventPlan& plan = counters_->plan();
  if (plan.misses_kernel) {
    diagnostics.note(
        "time in the kernel is unseen; to see it: sudo sysctl kernel.perf_event_paranoid=1");
  }
  if (!plan.wait_event) return;
  const auto capture = [this](int32_t tid) {
    return capture_sleeping_thread(proc_, tid, diagnostics_);
  };
  waits_.emplace(*plan.wait_event, plan.polls_for_waits, capture, monotonic_now);
  const std::vector<int32_t>& only = options.target.threads;
  for (const int32_t pid : counters_->attached()) {
    for (const int32_t tid : proc_.threads_of(pid)) {
      if (only.empty() || std::ranges::count(only, tid) > 0) waits_->add_thread(pid, tid);
    }
  }
}

// What was there is read only once the counters run, so that no change falls between.
void Recorder::start(RoundWriter write) {
  write_ = std::move(write);
  if (!is_launch_) counters_->enable();
  reader_.emplace(counters_->rings(), queue_, waits_ ? &*waits_ : nullptr,
                  counters_->may_count_twice());
  const auto add_all = [this](std::vector<KernelRecord> records) {
    for (KernelRecord& record : records) builder_.add(record, std::nullopt);
  };
  const auto has_kernel = [](const DescribedEvent& event) {
    return !event.attribute.has(AttributeFlag::exclude_kernel);
  };
  if (std::ranges::any_of(events(), has_kernel)) add_all(proc_.describe_kernel());
  for (const int32_t pid : counters_->attached()) add_all(proc_.describe_process(pid));
  next_round_ = monotonic_now() + round_period;
}

void Recorder::add_ready_records(bool may_wait) {
  queue_.collect(std::bind_front(&RoundBuilder::foresee, &builder_));
  for (uint64_t next_views = 0;; queue_.pop()) {
    const uint64_t now = monotonic_now();
    KernelRecord* record = queue_.front();
    // Also between records: were views to wait for a backlog, its successors would have none.
    if (now >= next_views) {
      builder_.deep_stacks().take_views(now, record != nullptr ? record->origin.time : now);
      next_views = now + millisecond;
    }
    const bool has_time = may_wait && !queue_.is_half_full();
    if (record == nullptr || !builder_.add(*record, has_time ? std::optional(now) : std::nullopt))
      return;
  }
}

// A few samples follow a process's EXIT record.
void Recorder::write_round() {
  const uint64_t now = monotonic_now();
  next_round_ = now + round_period;
  if (builder_.processes().tidy(now - std::min(now, 2 * round_period))) ++name_changes_;
  if (const Round round = builder_.take_round(); !round.records.empty()) write_(round);
}

Recorder::Pause Recorder::run(int wake, uint64_t deadline) {
  for (uint64_t now = monotonic_now(); now < deadline; now = monotonic_now()) {
    std::array<pollfd, 2> polled{{{wake, POLLIN}, {reader_->news_descriptor(), POLLIN}}};
    const uint64_t patience = std::max(now, std::min(deadline, next_round_)) - now;
    poll(polled.data(), polled.size(),
         static_cast<int>((patience + millisecond - 1) / millisecond));
    reader_->acknowledge();
    add_ready_records(true);
    reader_->hurry(builder_.deep_stacks().is_watching());
    if (monotonic_now() >= next_round_) write_round();
    if (polled[0].revents != 0) return Pause::woken;
    if (!is_launch_ && reader_->targets_have_ended()) return Pause::targets_ended;
  }
  return Pause::deadline;
}

std::string Recorder::begin_anew() {
  write_round();
  reader_->restate_waits();
  return builder_.restate();
}

void Recorder::finish() {
  counters_->disable();
  reader_->finish();
  add_ready_records(false);
  Round round = builder_.take_round();
  round.build_ids = files_.finish();
  abandon();
  write_(round);
}

void Recorder::abandon() {
  reader_.reset();
  counters_.reset();
  keep_late_names();
}

void Recorder::keep_late_names() {
  builder_.processes().tidy(0);
  cache_.prune();
}

uint64_t cut_stacks_in(const RecorderTotals& totals) {
  return std::accumulate(totals.stacks_by_end.begin() + 1, totals.stacks_by_end.end(), uint64_t{0});
}

void warn_of_gaps(const RecorderTotals& totals, Diagnostics& diagnostics) {
  constexpr double min_percent = 1;  // every recording has a few, from processes that start or end
  const auto warn = [&](uint64_t count, std::string_view what) {
    if (count > 0) diagnostics.warn(fmt::format("{} {}", count, what));
  };
  warn(totals.lost_samples, "samples were lost, since they came faster than they could be read");
  warn(totals.lost_switches, "context switches were lost, so some waits have wrong times");
  warn(totals.lost_changes, "maps, names or forks were lost, so some samples may lack names");
  warn(totals.throttlings, "times the kernel paused the sampling, whose rate is too high");

  const EarlyEnds ends{cut_stacks_in(totals), cut_stacks_in(totals) + totals.stacks_by_end[0]};
  const auto percent = [&](uint64_t count) {
    return percent_of(static_cast<Weight>(count), static_cast<Weight>(ends.examined));
  };
  if (percent(ends.count) < min_percent) return;
  std::string text = ends.text();
  for (size_t end = 1; end < totals.stacks_by_end.size(); ++end) {
    if (totals.stacks_by_end.at(end) == 0) continue;
    text += fmt::format("\n  {:5.1f}%  {}", percent(totals.stacks_by_end.at(end)),
                        cause_of(id_at<StackEnd>(end)));
  }
  diagnostics.warn(text);
}

}  // namespace proflens
