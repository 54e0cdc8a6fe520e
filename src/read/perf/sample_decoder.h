#pragma once

#include <functional>
#include <vector>

#include "base/hash.h"
#include "model/read_options.h"
#include "read/perf/sample_batch.h"

namespace proflens {

// Of all sample records, including those that filters dropped.
struct RecordTotals {
  uint64_t records = 0;
  std::vector<uint64_t> of_event;
  uint64_t first_time = UINT64_MAX;
  uint64_t last_time = 0;
  uint64_t strays = 0;  // samples of no known event
  uint64_t timeless_waits = 0;

  void add(const RecordTotals& other);
};

// Turns sample records into batches, and gives every record its place in the order. Several may
// work on the chunks of one file at once, unless needs_one_decoder().
class SampleDecoder {
 public:
  struct Options {
    bool keeps_bodies = true;
    std::vector<TimeRange> time_ranges;  // absolute
    std::vector<int32_t> only_cpus;
  };
  // The moments that have been given out.
  struct Position {
    uint64_t sequence = 0;
    uint64_t newest_time = 0;
  };
  using SampleHandler = std::function<void(const Record&, const Sample&)>;

  SampleDecoder(PerfHeader& header, const Options& options) : header_(header), options_(options) {}

  // Some event's samples mean nothing without those that came before.
  static bool needs_one_decoder(const PerfHeader& header);

  void enter_source(std::string_view name) { source_name_ = name; }
  // Calls `on_other` for each other record in its turn, which may add events to the header.
  SampleBatch decode(const RecordChunk& chunk, const std::function<void(const Record&)>& on_other);
  // Null if the record names an unknown one.
  PerfEvent* event_of(const Record& record);
  // For a record that is no sample.
  RecordOrder moment_of(const Record& record);
  // Times are of no use for ordering unless the records that change state have them too.
  bool orders_by_time() const {
    return !header_.events.empty() && header_.events.front().layout.trailer_time >= 0;
  }

  Position position;
  RecordTotals totals;
  SampleHandler on_any_sample;  // optional; sees it before the filters
  SampleHandler on_deferred;    // takes a sample whose chain is yet to come, in place of the batch

 private:
  void add_records(std::span<const Record> records);
  void add_counter_samples(const Record& record, const PerfEvent& source);
  void add_sample(const Record& record, const PerfEvent& source, PerfEvent& event, uint64_t period);
  bool complete_off_cpu_sample(const Record& record, Sample& sample);
  bool stays_in_batch(const Record& record, const Sample& sample);
  void check_sample(const Record& record, const Sample& sample) const;
  bool passes_filters(const Sample& sample, std::string_view body) const;
  PerfEvent* event_with_counter(uint64_t id);
  RecordOrder next_moment(uint64_t time);

  PerfHeader& header_;
  const Options& options_;
  std::string_view source_name_;
  SampleBatch batch_;
  bool orders_by_time_ = false;
  bool looks_closer_ = false;  // at each sample, for filters or handlers

  std::pair<uint64_t, PerfEvent*> last_counter_{};
  HashMap<std::array<uint64_t, 2>, uint64_t> counter_values_;
  std::vector<CounterValue> counters_read_;
};

}  // namespace proflens
