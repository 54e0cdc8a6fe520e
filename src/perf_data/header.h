#pragma once

#include <bit>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/cursor.h"
#include "perf_data/attribute.h"
#include "perf_data/record.h"
#include "perf_data/sample_layout.h"

namespace proflens {

// NOLINTNEXTLINE(performance-enum-size): a pipe may name any number.
enum class Feature : uint64_t {
  tracing_data = 1,
  build_ids,
  host_name,
  os_release,
  perf_version,
  architecture,
  cpu_counts,
  cpu_description,
  cpu_id,
  total_memory,
  command_line,
  event_names,
  cpu_topology,
  numa_topology,
  branch_stack,
  pmu_mappings,
  groups,
  auxtrace,
  stat,
  cache,
  sample_time,
  memory_topology,
  clock_id,
  directory,
  bpf_programs,
  bpf_types,
  compression,
  cpu_capabilities,
  clock_data,
  hybrid_topology,
  pmu_capabilities
};

struct PerfEvent {
  // Fixed from the start, so workers may read these while the scanner fills in the rest.
  const EventId id;
  const Attribute attribute;
  const SampleLayout layout;

  std::vector<uint64_t> counter_ids;
  std::string name;
  EventId group_leader = no_id<EventId>;
  std::string group_name;
  uint64_t sample_records = 0;
  uint64_t lost_samples = 0;
  bool is_off_cpu = false;  // set at its first sample

  bool has_off_cpu_payload() const { return is_off_cpu && attribute.has(SampleField::raw); }
  bool has_callers() const { return attribute.has_callers() || has_off_cpu_payload(); }
};

struct RecordedBuildId {
  std::string build_id;
  bool in_kernel = false;
  size_t position = 0;  // among those of the file
};

// What a recording says about itself: from its header, or in pipe mode from records.
struct PerfHeader {
  struct FeatureBytes {
    std::string bytes;
    uint64_t file_offset = 0;
  };

  std::string file;
  std::endian order = std::endian::native;
  bool is_pipe = false;
  std::string folder;  // of a recording that is one
  int64_t modified_seconds = 0;
  int64_t finished_ns = INT64_MAX;  // a file's date: the recording had ended by then
  uint64_t data_offset = 0;
  uint64_t data_size = 0;
  bool data_is_whole = false;  // the header was finished, and the file has all the data
  bool is_cut_short = false;   // samples may be missing from the end; known once the data is read

  std::deque<PerfEvent> events;  // a deque, since samples point into it while it grows
  std::map<uint64_t, EventId> event_of_counter;
  std::map<Feature, FeatureBytes> features;
  std::string tracing_data;                                       // the formats of tracepoints
  uint64_t tracing_offset = 0;                                    // of those in the file
  std::map<std::string, RecordedBuildId, std::less<>> build_ids;  // by path
  std::map<RecordType, uint64_t> record_counts;                   // once the data is read

  // What `perf record -s` counted, by pid and tid; once the data is read.
  std::map<std::pair<int32_t, int32_t>, std::map<EventId, uint64_t>> thread_counts;

  void add_event(const Attribute& attribute, Cursor ids);
  void add_feature(Feature feature, Cursor bytes);
  void add_build_id(uint16_t misc, Cursor body);
  // Takes in a record that stands for a part of the header; false for any other.
  bool absorb(const Record& record);

  Cursor cursor(const Record& record) const {
    return {record.body, order, file, record.file_offset};
  }
  uint64_t recording_id() const { return events.empty() ? 0 : events[0].attribute.recording_id(); }
  // These two choose what `perf report` shows by default. A pipe tells them too late.
  bool is_recorded_for_branches() const;
  bool has_only_tracepoints() const;
  bool has_branch_stacks() const;
  std::optional<Cursor> feature(Feature which) const;
  // A feature that is one string; empty if the file lacks it.
  std::string_view feature_text(Feature which) const;
};

// PerfHeader::absorb() may add or rename events for this record.
bool changes_events(const Record& record, std::endian order);

// A length that counts the padding, then the text.
std::string_view read_perf_string(Cursor& cursor);

}  // namespace proflens
