// Puts a recording's records in order, as far as that is needed. The file is a series of per-CPU
// pieces, so it is not in time order, and sorting its samples is what we avoid. Only the few
// records that change state are sorted:
//
//   CPU 0: sample@5 sample@9 | ROUND | CPU 1: mmap@7 sample@12 | ROUND | ...
//
// sample@9 needs the mmap that follows it. perf promises that a record is at most one round late,
// so its batch waits for the second ROUND. Then each run of one thread's samples is tagged with
// that thread's state, and can be processed anywhere, in any order.
//
// That is all that one thread must do. Chunks of a plain file are read, split and decoded on all
// threads, and a compressed one is inflated on another thread than this.
//
// The files of `perf record --threads` have no rounds, and any of them may hold the earliest
// change. They are first searched for changes, all at once, so that no sample has to wait.
// Compressed ones are then inflated side by side.
#pragma once

#include <functional>
#include <map>

#include "exec/pipeline.h"
#include "exec/progress.h"
#include "perf_data/recording.h"
#include "read/perf/deferred_chains.h"
#include "read/perf/details/record_list.h"
#include "read/perf/held_batches.h"
#include "read/perf/process_tracker.h"
#include "read/perf/sample_decoder.h"
#include "read/perf/switch_log.h"

namespace proflens {

class Scanner {
 public:
  // Runs on several threads at once, each with its own `worker`, below the number of jobs.
  using Consumer = std::function<void(unsigned worker, const SampleBatch& batch)>;
  // All samples before that time have been consumed, and no consumer is running.
  using Checkpoint = std::function<void(uint64_t complete_before)>;

  // Drops the samples that the options' time ranges and CPUs exclude.
  Scanner(Recording& recording, const ReadOptions& read_options, Diagnostics& diagnostics,
          unsigned jobs);

  // Call these two before run().
  void log_switches_to(SwitchLog& log);
  // The first comes early and later ones further apart, at places that depend on the file alone.
  void stop_at_checkpoints(Checkpoint checkpoint) { checkpoint_ = std::move(checkpoint); }

  // Reads the whole recording.
  void run(Consumer consume);

  ProcessTracker& tracker() { return tracker_; }
  RecordList& listed_records() { return listed_; }
  // Fills in the times and the count of lost samples, so far.
  void describe(ProfileMetadata& metadata) const;

 private:
  // A record that has to wait for its turn in time.
  struct Pending {
    CopiedRecord record;
    std::optional<Sample> sample;
  };
  struct DecodedChunk;

  void scan_sources();
  bool can_read_changes_first() const;
  bool read_changes_first();
  void scan_source(const RecordSource& whole, Progress& progress);
  void inflate_all_at_once(Progress& progress);
  uint64_t scan_in_parallel(const RecordSource& source, Progress& progress);
  void decode_ahead(DecodedChunk& chunk, std::string_view source_name, uint64_t sequence);
  void take_decoded(DecodedChunk& chunk);
  void scan_as_stream(const RecordSource& source, Progress& progress);
  void scan_chunk(const RecordChunk& chunk);
  void scan_other(const Record& record);
  void add_thread_counts(const Record& record);
  void hold(SampleBatch batch);
  void pass_checkpoint();
  void apply_changes_until(uint64_t time);
  void release_until(uint64_t time);
  void release_held(uint64_t time);
  void release(SampleBatch batch);
  uint64_t complete_before() const;
  void warn_of_losses();

  Recording& recording_;
  PerfHeader& header_;
  Diagnostics& diagnostics_;
  unsigned jobs_;
  SampleDecoder::Options decoder_options_;
  BlockPool pool_;
  SampleDecoder decoder_;
  ProcessTracker tracker_;
  HeldBatches held_;
  DeferredChains deferred_;
  RecordList listed_;
  SwitchLog* switches_ = nullptr;
  std::map<RecordOrder, Pending> pending_;
  bool has_all_changes_ = false;
  uint64_t newest_at_last_round_ = 0;
  uint64_t released_until_ = 0;

  Consumer consume_;
  Checkpoint checkpoint_;
  size_t bytes_to_checkpoint_ = size_t{1} << 20;
  size_t bytes_since_checkpoint_ = 0;
  uint64_t last_checkpoint_ = 0;

  uint64_t late_changes_ = 0;
  uint64_t lost_records_ = 0;
  uint64_t lost_samples_ = 0;
  Pipeline pipeline_;  // last, since its tasks use the rest
};

}  // namespace proflens
