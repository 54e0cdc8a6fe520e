#pragma once

#include <array>

#include "perf_data/write/perf_writer.h"
#include "record/stacks/chain_finder.h"

namespace proflens {

struct RecorderTotals {
  uint64_t samples = 0;
  std::array<uint64_t, 5> stacks_by_end{};  // by StackEnd
  uint64_t lost_samples = 0;
  uint64_t lost_switches = 0;
  uint64_t lost_changes = 0;
  uint64_t throttlings = 0;
};

// Turns the kernel's records, in order of time, into those of the file.
class RoundBuilder {
 public:
  RoundBuilder(size_t event_count, const ProcessTable::Setup& setup, DeepStacks::Memory memory,
               Diagnostics& diagnostics);

  // As soon as a record has arrived.
  void foresee(const KernelRecord& record);
  // False if the record is better offered again later, which is never so without a `now`.
  bool add(KernelRecord& record, std::optional<uint64_t> now);
  // What has been added since the last one.
  Round take_round();
  // Records that tell a new reader of all names and maps.
  std::string restate() const;

  ProcessTable& processes() { return processes_; }
  DeepStacks& deep_stacks() { return deep_stacks_; }
  const RecorderTotals& totals() const { return totals_; }

 private:
  bool add_sample(KernelRecord& record, std::optional<uint64_t> now);
  void add_loss(const KernelRecord& record);
  void add_throttling(const KernelRecord& record);

  CodeFiles& files_;
  ProcessTable processes_;
  DeepStacks deep_stacks_;
  ChainFinder chains_;
  RecordEncoder encoder_;
  RecordEncoder kernel_maps_;
  RecorderTotals totals_;
  uint64_t first_time_ = UINT64_MAX;
  uint64_t last_time_ = 0;
};

}  // namespace proflens
