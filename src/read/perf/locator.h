#pragma once

#include <vector>

#include "binary/binary_store.h"
#include "model/needs.h"
#include "read/perf/shared_ids.h"
#include "read/perf/timeline.h"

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

// Gives addresses their location ids, through caches that belong to one worker. When a view needs
// only functions, all addresses of a function get one id; far fewer stacks are then distinct.
class Locator {
 public:
  Locator(SharedIds<LocationKey>& locations, BinaryStore& binaries, const Needs& needs);

  // Must come before the addresses of a sample.
  void enter(const TaskState& state) {
    if (state.user != state_.user || state.kernel != state_.kernel) change_state(state);
  }
  LocationId locate(uint64_t address, FrameRole role) {
    const uint32_t tag = (role.mode == CpuMode::user ? user_tag_ : kernel_tag_) | tag_of(role);
    CacheEntry& entry = cache_[slot_of(address, role.is_return)];
    if (address - entry.start >= entry.length || entry.tag != tag) [[unlikely]] {
      entry = look_up(address, role);
      entry.tag = tag & ((1U << tag_bits) - 1);
    }
    return entry.id;
  }
  void prefetch(uint64_t address) const { __builtin_prefetch(&cache_[slot_of(address, false)]); }

 private:
  static constexpr int cache_bits = 15;
  static constexpr int role_bits = 6;
  static constexpr int tag_bits = 24;
  static constexpr int granule_bits = 7;

  // Addresses that share an id: one, or the part of a function that lies in one granule.
  struct CacheEntry {
    uint64_t start = 0;
    LocationId id{};
    uint8_t length = 0;
    uint32_t tag : tag_bits = 0;  // the address space's number, and the role
  };

  size_t slot_of(uint64_t address, bool is_return) const {
    const uint64_t key = ((address >> slot_shift_) * 2) + (is_return ? 1 : 0);
    return (key * 0x9e3779b97f4a7c15) >> (64 - cache_bits);
  }
  static uint32_t tag_of(FrameRole role) {
    return static_cast<uint32_t>(role.mode) << 3 | (role.is_return ? 4 : 0) |
           (role.unwound ? 2 : 0) | (role.outside_chain ? 1 : 0);
  }
  void change_state(const TaskState& state);
  CacheEntry look_up(uint64_t address, FrameRole role);
  bool needs_address(const Region& region, FrameRole role) const;
  CacheEntry look_up_function(const Region& region, LocationKey key);
  LocationId id_of(const LocationKey& key);

  SharedIds<LocationKey>& locations_;
  BinaryStore& binaries_;
  const Needs& needs_;
  int slot_shift_;
  std::vector<CacheEntry> cache_;
  HashMap<LocationKey, LocationId> known_;
  IdVector<ModuleId, const Binary*> opened_;
  HashMap<AddressSpace, uint32_t> space_tags_;
  TaskState state_;
  uint32_t user_tag_ = 0;
  uint32_t kernel_tag_ = 0;
};

}  // namespace proflens
