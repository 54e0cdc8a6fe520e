// The running kernel takes longer to list its symbols than most recordings take to read, and nearly
// every batch has a sample that needs them. So while one worker waits for the list, the others put
// such samples aside and go on.
#pragma once

#include <string>

#include "read/perf/sample_batch.h"

namespace proflens {

// Copies of samples that outlive their batches. One for each worker.
class PostponedSamples {
 public:
  bool empty() const { return batch_.samples.empty(); }
  // False if there is no more room.
  bool add(const SampleBatch& batch, const Sample& sample, const TaskState& state);
  // Leaves none. The batch is valid until the next add().
  SampleBatch take();

 private:
  SampleBatch batch_;
  std::string bodies_;
};

}  // namespace proflens
