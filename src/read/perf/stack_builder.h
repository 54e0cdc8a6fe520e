// Turns a sample's addresses into location ids. This is the hottest loop of all, and it avoids
// most lookups twice over: a chain usually ends as the previous one did, and those frames are kept;
// the rest go through a cache of the worker's own before they reach the shared table.
#pragma once

#include <vector>

#include "binary/binary_store.h"
#include "model/needs.h"
#include "read/perf/sample_batch.h"
#include "read/perf/shared_ids.h"
#include "read/perf/user_frames.h"

namespace proflens {

// How an address came to be in a stack: see Location.
struct FrameRole {
  CpuMode mode = CpuMode::unknown;
  bool is_return = false;
  bool unwound = false;
  bool outside_chain = false;

  auto operator<=>(const FrameRole&) const = default;
};

struct LocationKey {
  MappingId mapping{};
  FrameRole role;
  uint64_t address = 0;

  bool operator==(const LocationKey&) const = default;
};

// One for each worker.
class StackBuilder {
 public:
  StackBuilder(SharedIds<LocationKey>& locations, BinaryStore& binaries, const Needs& needs,
               std::endian order);

  // The previous chain is about to leave memory.
  void start_batch() { reusable_ = 0; }
  // Valid until the next call.
  Stack build(const Sample& sample, uint64_t ip, const SampleTail& tail, const UserFrames& user);

 private:
  struct CacheEntry {
    uint64_t address = 0;
    AddressSpace space;
    MappingId mapping = no_id<MappingId>;
    FrameRole role;
    LocationId id{};
  };

  LocationId locate(uint64_t address, FrameRole role, const TaskState& state);
  LocationId refill(CacheEntry& entry, uint64_t address, FrameRole role, AddressSpace space);
  size_t shared_suffix(std::string_view chain, const TaskState& state) const;
  void translate_chain(std::string_view chain, const TaskState& state);
  void join_user_frames(const UserFrames& user, const TaskState& state);

  SharedIds<LocationKey>& locations_;
  BinaryStore& binaries_;
  const Needs& needs_;
  std::endian order_;
  std::vector<CacheEntry> cache_;

  // The stack lies at the end of `ids_`, so that a shared suffix stays in place.
  std::vector<LocationId> ids_;
  size_t depth_ = 0;
  std::vector<LocationId> fresh_;
  LocationKey chain_head_;

  // The last `reusable_` entries of the previous chain were return addresses of one space.
  size_t reusable_ = 0;
  const char* previous_end_ = nullptr;
  CpuMode previous_mode_ = CpuMode::unknown;
  AddressSpace previous_space_;
};

}  // namespace proflens
