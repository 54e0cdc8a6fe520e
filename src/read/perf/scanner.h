// The one sequential step of reading perf.data. The file is a series of per-CPU chunks, so it is
// not in time order, and sorting its samples is what we avoid. Only the few records that change
// state are sorted. A block's samples wait one FINISHED_ROUND, after which no earlier change can
// arrive; each is then tagged with its thread's state, and can be processed anywhere, in any order.
//
// The files of `perf record --threads` have no rounds, and any of them may hold the earliest
// change. They are first searched for changes, all at once, so that no sample has to wait.
#pragma once

#include <functional>
#include <map>

#include "base/hash.h"
#include "perf_data/recording.h"
#include "read/format.h"
#include "read/perf/deferred_chains.h"
#include "read/perf/held_batches.h"
#include "read/perf/process_tracker.h"
#include "read/perf/switch_log.h"

namespace proflens {

class Scanner {
 public:
  using Consumer = std::function<void(SampleBatch)>;

  // Drops the samples that the needs' time ranges and CPUs exclude. Must outlive its batches.
  Scanner(Recording& recording, const ReadOptions& read_options, Diagnostics& diagnostics);

  // Reads the whole recording.
  void run(unsigned jobs, const Consumer& consume);

  // Call it before run().
  void log_switches_to(SwitchLog& log) { switches_ = &log; }
  ProcessTracker& tracker() { return tracker_; }
  // Fills in the times and the count of lost samples.
  void describe(ProfileMetadata& metadata) const;

 private:
  // A record that has to wait for its turn in time.
  struct Pending {
    Record record;
    std::string body;
    std::optional<Sample> sample;
  };

  void take_stock_of_events();
  bool can_read_changes_first() const;
  void read_changes_first(unsigned jobs);
  void release_held(uint64_t time, const Consumer& consume);
  void scan_sample(const Record& record, const std::shared_ptr<Block>& block);
  void scan_other(const Record& record);
  void add_counter_samples(const Record& record, const std::shared_ptr<Block>& block,
                           const PerfEvent& source);
  void add_sample(const Record& record, const std::shared_ptr<Block>& block,
                  const PerfEvent& source, PerfEvent& event, uint64_t period);
  bool complete_off_cpu_sample(const Record& record, Sample& sample);
  void open_batch(const Record& record, const std::shared_ptr<Block>& block);
  bool stays_in_batch(const Record& record, const Sample& sample);
  void check_sample(const Record& record, const Sample& sample) const;
  bool passes_filters(const Sample& sample, std::string_view body);
  PerfEvent* event_with_counter(uint64_t id);
  PerfEvent* event_of(const Record& record);
  RecordOrder moment_of(const Record& record);
  RecordOrder next_moment(uint64_t time);
  void close_batch();
  void release_until(uint64_t time, const Consumer& consume);
  void release(SampleBatch batch, const Consumer& consume);
  void warn_of_losses();

  Recording& recording_;
  PerfHeader& header_;
  const ReadOptions& read_options_;
  Diagnostics& diagnostics_;
  BlockPool pool_;
  ProcessTracker tracker_;
  HeldBatches held_;
  DeferredChains deferred_;
  SwitchLog* switches_ = nullptr;
  std::map<RecordOrder, Pending> pending_;
  SampleBatch open_batch_;
  std::string_view source_name_;
  // Without them a block is free again at once, so the file passes through one that is in cache.
  bool keeps_bodies_;
  bool has_filters_;
  PerfEvent* only_event_ = nullptr;
  bool orders_by_time_ = false;
  bool has_all_changes_ = false;

  uint64_t sequence_ = 0;
  uint64_t newest_time_ = 0;
  uint64_t newest_at_last_round_ = 0;
  uint64_t released_until_ = 0;
  std::pair<uint64_t, PerfEvent*> last_counter_{};
  HashMap<std::array<uint64_t, 2>, uint64_t> counter_values_;
  std::vector<CounterValue> counters_read_;
  std::vector<TimeRange> time_ranges_;

  uint64_t first_sample_time_ = UINT64_MAX;
  uint64_t last_sample_time_ = 0;
  uint64_t sample_records_ = 0;
  uint64_t strays_ = 0;  // samples of no known event
  uint64_t timeless_waits_ = 0;
  uint64_t late_changes_ = 0;
  uint64_t lost_records_ = 0;
  uint64_t lost_samples_ = 0;
};

}  // namespace proflens
