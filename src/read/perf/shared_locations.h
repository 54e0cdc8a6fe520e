#pragma once

#include <atomic>
#include <map>

#include "model/profile.h"
#include "read/perf/shared_ids.h"

namespace proflens {

// How an address came to be in a stack: see Location.
struct FrameRole {
  CpuMode mode = CpuMode::unknown;
  bool is_return = false;
  bool unwound = false;
  bool outside_chain = false;

  bool operator==(const FrameRole&) const = default;
};

struct LocationKey {
  MappingId mapping{};
  FrameRole role;
  uint64_t address = 0;

  bool operator==(const LocationKey&) const = default;
};

// The locations of a recording, numbered as workers meet them. Thread-safe.
class SharedLocations {
 public:
  // One word for each function of a module, at first 0, in which workers note what they learn.
  using FunctionNotes = std::span<std::atomic<uint64_t>>;

  LocationId id_of(const LocationKey& key) { return LocationId{ids_.id_of(key)}; }
  FunctionNotes notes_on(ModuleId module, size_t function_count);
  // Adds them sorted by mapping and address. Returns the new id of each of the workers' ids.
  IdVector<LocationId, LocationId> copy_to(Profile& profile) const;

 private:
  SharedIds<LocationKey> ids_;
  std::mutex notes_mutex_;
  std::map<ModuleId, std::vector<std::atomic<uint64_t>>> notes_;
};

}  // namespace proflens
