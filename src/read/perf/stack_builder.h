// Turns a sample's addresses into location ids. This is the hottest loop of all. A chain usually
// ends as the previous one did, so those frames are kept and not looked up again.
#pragma once

#include <vector>

#include "read/perf/address_resolver.h"
#include "read/perf/sample_batch.h"
#include "read/perf/user_frames.h"

namespace proflens {

// One for each worker.
class StackBuilder {
 public:
  StackBuilder(SharedLocations& locations, BinaryStore& binaries, const ReadOptions& read_options,
               std::endian order);

  // The previous chain is about to leave memory.
  void start_batch() { reusable_ = 0; }
  [[gnu::always_inline]] void prefetch(uint64_t address, bool is_return = false) const {
    resolver_.prefetch(address, is_return);
  }
  // The state of the samples that follow.
  void enter(const TaskState& state) {
    state_ = state;
    resolver_.enter(state);
  }
  LocationId leaf(const Sample& sample) {
    return resolver_.locate(sample.ip, {.mode = sample.mode});
  }
  LocationId locate(uint64_t address, FrameRole role) { return resolver_.locate(address, role); }

  // Valid until the next call.
  Stack build(const Sample& sample, const SampleTail& tail, const UserFrames& user);

 private:
  size_t shared_suffix(std::string_view chain) const;
  void translate_chain(std::string_view chain);
  void join_user_frames(const UserFrames& user);

  AddressResolver resolver_;
  const ReadOptions& read_options_;
  std::endian order_;
  TaskState state_;

  // The stack lies at the end of `ids_`, so that a shared suffix stays in place.
  std::vector<LocationId> ids_;
  size_t depth_ = 0;
  LocationKey chain_head_;

  // The last `reusable_` entries of the previous chain were return addresses of one space.
  size_t reusable_ = 0;
  const char* previous_end_ = nullptr;
  CpuMode previous_mode_ = CpuMode::unknown;
  AddressSpace previous_space_;
};

}  // namespace proflens
