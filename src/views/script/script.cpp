// Threads fill buffers with the text of runs of samples, and take turns to write them.
#include "views/script/script.h"

#include <algorithm>
#include <utility>

#include "exec/parallel.h"
#include "exec/timings.h"
#include "views/script/sample_printer.h"

namespace proflens {
namespace {

template <class Timed>
std::span<const Timed> take_before(std::span<const Timed>& waiting, uint64_t time) {
  const auto is_due = [&](const Timed& each) { return each.time < time || time == UINT64_MAX; };
  const size_t count = std::ranges::partition_point(waiting, is_due) - waiting.begin();
  return std::exchange(waiting, waiting.subspan(count)).first(count);
}

}  // namespace

// A sample or another record.
struct ScriptWriter::Due {
  uint64_t time;
  const SamplePrinter* printer;
  const TimedSample* sample;
  const ListedRecord* record;
};

class ScriptWriter::Part {
 public:
  Part(Profile profile, BinaryStore& binaries, const ScriptStyle& style)
      : profile_(std::move(profile)),
        printer_(profile_, binaries, style),
        samples_(profile_.samples),
        records_(profile_.details.records) {}

  bool is_done() const { return samples_.empty() && records_.empty(); }

  // Both keep `due` in order of time.
  void take_records(uint64_t time, std::vector<Due>& due) {
    const ptrdiff_t merged = std::ssize(due);
    for (const ListedRecord& record : take_before(records_, time))
      due.push_back({record.time, &printer_, nullptr, &record});
    std::ranges::inplace_merge(due, due.begin() + merged, {}, &Due::time);
  }

  void take_samples(uint64_t time, std::vector<Due>& due) {
    const ptrdiff_t merged = std::ssize(due);
    for (const TimedSample& sample : take_before(samples_, time))
      due.push_back({sample.time, &printer_, &sample, nullptr});
    std::ranges::inplace_merge(due, due.begin() + merged, {}, &Due::time);
  }

 private:
  Profile profile_;
  SamplePrinter printer_;
  std::span<const TimedSample> samples_;
  std::span<const ListedRecord> records_;
};

ScriptWriter::ScriptWriter(Output& out, unsigned jobs) : out_(out), jobs_(jobs) {}
ScriptWriter::~ScriptWriter() = default;

void ScriptWriter::follow_switches(std::vector<Due>& due, const ScriptStyle& style) {
  bool is_on = is_switched_on_.value_or(style.switch_on.empty());
  std::vector<Due> shown;
  for (const Due& entry : due) {
    bool is_shown = true;
    if (entry.sample != nullptr) {
      const Profile& profile = entry.printer->profile();
      const std::string& event = profile.events[profile.context_of(entry.sample->row).event].name;
      const bool switches = event == (is_on ? style.switch_off : style.switch_on);
      is_shown = switches ? style.shows_switches : is_on;
      is_on ^= switches;
    }
    if (is_shown) shown.push_back(entry);
  }
  is_switched_on_ = is_on;
  due = std::move(shown);
}

void ScriptWriter::shift_times(std::span<Due> due, TimeOrigin origin) {
  for (Due& entry : due) {
    if (entry.time == 0) continue;  // perf made the record up
    const uint64_t start = origin_.value_or(entry.time);
    origin_ = origin == TimeOrigin::previous_sample ? entry.time : start;
    entry.time -= std::min(entry.time, start);
  }
}

void ScriptWriter::print_in_order(std::span<const Due> all) {
  constexpr size_t run_samples = 128;
  constexpr unsigned max_threads = 4;  // enough to keep the one that writes busy
  const size_t runs = (all.size() + run_samples - 1) / run_samples;
  const unsigned threads = std::min(jobs_, max_threads);
  std::vector<fmt::memory_buffer> texts(threads);
  const auto format_run = [&](size_t run) {
    auto due = all.subspan(run * run_samples);
    due = due.first(std::min(due.size(), run_samples));
    fmt::memory_buffer& text = texts[run % threads];
    text.clear();
    // Stacks are scattered over memory. Fetching them all first lets the misses overlap.
    for (const Due& entry : due) {
      if (entry.sample != nullptr) entry.printer->prefetch(*entry.sample);
    }
    for (const auto& [time, printer, sample, record] : due) {
      sample != nullptr ? printer->print(*sample, time, text) : printer->print(*record, time, text);
    }
  };
  make_and_take_in_order(threads, runs, threads, format_run, [&](size_t run) {
    out_.write({texts[run % threads].data(), texts[run % threads].size()});
  });
}

void ScriptWriter::add(Profile part, BinaryStore& binaries, const ScriptStyle& style,
                       uint64_t complete_before) {
  const Pass pass("print");
  parts_.push_back(std::make_unique<Part>(std::move(part), binaries, style));
  std::vector<Due> due;
  for (const std::unique_ptr<Part>& open : parts_) open->take_records(complete_before, due);
  for (const std::unique_ptr<Part>& open : parts_) open->take_samples(complete_before, due);
  for (const Due& entry : due)
    late_samples_ += entry.sample != nullptr && entry.time < newest_printed_ ? 1 : 0;
  if (!due.empty()) newest_printed_ = std::max(newest_printed_, due.back().time);
  if (!style.switch_on.empty() || !style.switch_off.empty()) follow_switches(due, style);
  if (style.time_origin != TimeOrigin::clock) shift_times(due, style.time_origin);
  print_in_order(due);
  out_.flush();
  std::erase_if(parts_, [](const std::unique_ptr<Part>& open) { return open->is_done(); });
}

}  // namespace proflens
