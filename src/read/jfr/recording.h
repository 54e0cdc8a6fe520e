#pragma once

#include <climits>
#include <map>
#include <string>
#include <vector>

#include "read/format.h"
#include "read/jfr/settings.h"
#include "read/sample_stream.h"

namespace proflens::jfr {

// What the chunks of a file add up to.
class FlightRecording {
 public:
  FlightRecording(const ReadContext& context, std::string file)
      : context_(context), file_(std::move(file)), stream_(context.read_options) {}

  void add(const Chunk& chunk);
  Profile finish() &&;

 private:
  class ChunkEvents;
  // A malloc or, with no stack, a free.
  struct HeapChange {
    uint64_t address = 0;
    TimedRows::Sample sample;
  };

  void add_leaks();
  void choose_wall_time();
  EventId find_event(std::string_view name);

  const ReadContext& context_;
  std::string file_;
  SampleStream stream_;
  Settings settings_;
  std::map<std::string, int64_t> other_records_;
  std::vector<HeapChange> heap_changes_;
  // The threads' waits as their own events state them, and as wall-clock samples saw them.
  std::vector<Interval> stated_waits_;
  std::vector<Interval> sampled_waits_;
  uint64_t start_ns_ = UINT64_MAX;
  int best_rank_ = INT_MAX;  // of the events that have samples
  bool has_cpu_in_two_units_ = false;
};

}  // namespace proflens::jfr
