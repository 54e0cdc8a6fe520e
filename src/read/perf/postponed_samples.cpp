#include "read/perf/postponed_samples.h"

#include <utility>

namespace proflens {

bool PostponedSamples::add(const SampleBatch& batch, const Sample& sample, const TaskState& state) {
  constexpr size_t max_bytes = size_t{8} << 20;
  if (empty()) {
    batch_.file = batch.file;
    bodies_.clear();
  }
  if (bodies_.size() + (batch_.samples.size() * sizeof(Sample)) > max_bytes) return false;
  if (empty() || batch_.runs.back().state != state) {
    batch_.runs.push_back({.first = static_cast<uint32_t>(batch_.samples.size()), .state = state});
  }
  ++batch_.runs.back().count;
  batch_.samples.emplace_back(sample).body_offset = static_cast<uint32_t>(bodies_.size());
  if (batch.block) bodies_ += batch.body(sample);
  return true;
}

SampleBatch PostponedSamples::take() {
  if (!bodies_.empty())
    batch_.block = std::make_shared<Block>(Block{bodies_.data(), bodies_.size()});
  return std::exchange(batch_, {});
}

}  // namespace proflens
