#pragma once

#include <memory>
#include <span>
#include <vector>

#include "perf_data/header.h"
#include "perf_data/record_chunk.h"
#include "read/perf/process_tracker.h"

namespace proflens {

// A sample record's fields of fixed position.
struct Sample {
  RecordOrder moment;  // its time is 0 in a file that must be taken in file order
  uint64_t time = 0;
  uint64_t ip = 0;
  uint64_t period = 0;
  const PerfEvent* source = nullptr;  // gives the record's layout
  EventId event{};                    // differs from the source for a counter read by its leader
  int32_t pid = -1;
  int32_t tid = -1;
  uint32_t body_offset = 0;  // in the batch's block
  uint32_t body_size = 0;
  CpuMode mode = CpuMode::unknown;
  uint16_t misc = 0;
};

// Samples in a row of one thread. The scanner looks at these, and so need not touch each sample.
struct SampleRun {
  uint32_t first = 0;
  uint32_t count = 0;
  int32_t pid = -1;
  int32_t tid = -1;
  RecordOrder earliest;
  RecordOrder latest;
  TaskState state;  // set when the batch is released
};

// Samples in file order.
struct SampleBatch {
  std::shared_ptr<Block> block;  // has their bodies; null if those are not needed
  size_t byte_count = 0;         // of the block, up to the end of the last body
  std::vector<Sample> samples;
  std::vector<SampleRun> runs;
  uint64_t oldest_time = 0;
  uint64_t newest_time = 0;
  // For errors. In decompressed blocks the offset is that of a compressed record nearby.
  std::string_view file;
  uint64_t file_offset = 0;
  bool offsets_are_exact = false;

  // Derives the byte count, the runs and the times from the samples.
  void close();
  // Gives each run its state, and splits those within which that changes.
  void find_states(ProcessTracker& tracker);

  std::span<const Sample> samples_of(const SampleRun& run) const {
    return std::span(samples).subspan(run.first, run.count);
  }
  std::string_view body(const Sample& sample) const {
    return {block->bytes + sample.body_offset, sample.body_size};
  }
  Cursor cursor(const Sample& sample, std::endian order) const {
    return {body(sample), order, file, file_offset + (offsets_are_exact ? sample.body_offset : 0)};
  }
};

// A field at one of SampleLayout's positions, which the decoder has checked to be in the body.
template <class T>
T fixed_field(std::string_view body, int position, std::endian order, T if_absent) {
  if (position < 0) return if_absent;
  return static_cast<T>(load<std::make_unsigned_t<T>>(body.data() + position, order));
}

}  // namespace proflens
