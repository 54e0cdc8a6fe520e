// Records running programs, and unwinds their stacks as the samples arrive.
//
//   kernel -> rings -> RingReader -> RecordQueue -> RoundBuilder -> RoundWriter
//                      its own thread               the caller's thread
#pragma once

#include "record/kernel/ring_reader.h"
#include "record/round_builder.h"

namespace proflens {

class Recorder {
 public:
  // Opens the kernel's counters, or throws why it may not.
  Recorder(const RecordOptions& options, Diagnostics& diagnostics);

  const std::vector<DescribedEvent>& events() const { return counters_->plan().written; }
  void start(RoundWriter write);
  enum class Pause : uint8_t { woken, deadline, targets_ended };
  // Until `wake` is readable, or monotonic_now() reaches the deadline. Writes a round twice a
  // second.
  Pause run(int wake, uint64_t deadline);
  // Writes all that is left.
  void finish();
  // Stops without writing more, as after the writer's Error.
  void abandon();
  // A JVM names its code only as it ends, which may be after finish().
  void keep_late_names();

  // Writes a round, and returns the records that a reader of only the later rounds would need.
  std::string begin_anew();
  // How often a JIT has been found to have named more code.
  uint64_t name_changes() const { return name_changes_; }
  std::vector<int32_t> running_processes() { return builder_.processes().running(); }
  const RecorderTotals& totals() const { return builder_.totals(); }

 private:
  void add_ready_records(bool may_wait);
  void write_round();

  const ProcFolder proc_;
  const bool is_launch_;
  const uint64_t recording_id_;
  Diagnostics& diagnostics_;
  std::optional<Counters> counters_;
  FileCache cache_;
  CodeFiles files_;
  RoundBuilder builder_;
  RecordQueue queue_;
  std::optional<WaitCatcher> waits_;
  std::optional<RingReader> reader_;  // after all that its thread uses
  RoundWriter write_;
  uint64_t next_round_ = 0;
  uint64_t name_changes_ = 0;
};

// Warns of lost records, and of more than a few cut stacks.
void warn_of_gaps(const RecorderTotals& totals, Diagnostics& diagnostics);
uint64_t cut_stacks_in(const RecorderTotals& totals);

}  // namespace proflens
