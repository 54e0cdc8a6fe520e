#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "base/hash.h"
#include "base/hash_index.h"
#include "model/profile.h"

namespace proflens {

inline constexpr size_t lock_shards = 64;

// Takes other bits of the hash than a table inside the shard does.
inline size_t shard_of(uint64_t hash) { return (hash >> 16) % lock_shards; }

// Numbers distinct keys for several threads at once. The numbers depend on timing, so they must be
// replaced before they can reach any output.
template <class Key>
class SharedIds {
 public:
  uint32_t id_of(const Key& key) {
    const uint64_t hash = Hash{}(key);
    Shard& shard = shards_[shard_of(hash)];
    const std::scoped_lock lock(shard.mutex);
    const Place place = shard.places.find_or_add(
        static_cast<uint32_t>(hash >> 32), [&](Place at) { return shard.entries[at].key == key; },
        [&] { return shard.entries.add({key, count_++}); });
    return shard.entries[place].id;
  }

  // Indexed by id. Call it when the threads are done.
  std::vector<Key> keys() const {
    std::vector<Key> keys(count_);
    for (const Shard& shard : shards_) {
      for (const auto& [key, id] : shard.entries) keys[id] = key;
    }
    return keys;
  }

 private:
  enum class Place : uint32_t {};
  struct Entry {
    Key key;
    uint32_t id = 0;
  };
  // Most keys are new, and so cost one cache miss here, where a HashMap has two.
  struct alignas(64) Shard {
    std::mutex mutex;
    HashIndex<Place> places;
    IdVector<Place, Entry> entries;
  };
  std::array<Shard, lock_shards> shards_;
  std::atomic<uint32_t> count_ = 0;
};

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
