#pragma once

#include <map>
#include <span>

#include "fleet/storage/batch.h"
#include "query/merge/merge.h"

namespace proflens {

// Gathers profiles into one batch for each day, and publishes these when memory calls for it.
class BatchWriter {
 public:
  explicit BatchWriter(Store& store) : store_(store), lock_(store.lock_for_writing()) {}

  // The profiles of these numbers, which must be of one day.
  void add(const Batch& source, std::span<const int32_t> profiles);
  // Whatever was not flushed is dropped.
  void flush();
  size_t published_profiles() const { return published_profiles_; }

 private:
  struct OpenBatch {
    ProfileMerger tables;
    size_t stack_count = 0;
    Batch batch;
  };

  Store& store_;
  StoreLock lock_;
  std::map<std::string, OpenBatch> by_day_;
  size_t held_bytes_ = 0;
  size_t published_profiles_ = 0;
};

}  // namespace proflens
