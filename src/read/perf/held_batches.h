#pragma once

#include <deque>
#include <optional>

#include "read/perf/sample_batch.h"

namespace proflens {

// Batches that wait until no earlier change can still arrive. A file without rounds makes all of
// them wait, so past a bound they leave memory: to be read again, or else into a scratch file.
class HeldBatches {
 public:
  explicit HeldBatches(BlockPool& pool) : pool_(pool) {}

  void push(SampleBatch batch);
  // The oldest batch, if none of its samples is later than `time`.
  std::optional<SampleBatch> pop_until(uint64_t time);
  uint64_t oldest_time() const;
  bool empty() const { return held_.empty(); }

 private:
  // Where a batch's contents went.
  struct Evicted {
    uint64_t samples_offset;
    size_t sample_count;
    const File* bytes_file = nullptr;  // none for a batch without a block
    uint64_t bytes_offset = 0;
    bool was_mapped = false;
  };
  struct Held {
    SampleBatch batch;
    std::optional<Evicted> evicted;
  };

  Evicted evict(SampleBatch& batch);
  void restore(SampleBatch& batch, const Evicted& evicted);
  uint64_t spill(std::string_view bytes);

  BlockPool& pool_;
  std::deque<Held> held_;
  size_t bytes_in_memory_ = 0;
  size_t evicted_count_ = 0;
  std::optional<File> scratch_;
  uint64_t scratch_size_ = 0;
};

}  // namespace proflens
