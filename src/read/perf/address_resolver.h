// Every frame of every sample must get a location id, and searching mappings and symbols each time
// would be most of the work. So answers are cached for 128-byte granules. With f at [0x1040,
// 0x1200):
//
//   0x1050   a miss: finds the mapping and f, and caches [0x1040, 0x1080) -> the id of f
//   0x1078   a hit
//   0x1090   a miss, in the next granule: caches [0x1080, 0x1100) -> the same id
//
// A view that needs addresses or lines gets an id, and a cache entry, for each address instead.
#pragma once

#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <vector>

#include "model/read_options.h"
#include "read/perf/process_tracker.h"
#include "read/perf/shared_locations.h"
#include "symbolize/binary_store.h"

namespace proflens {

class SymbolTable;

// Gives addresses their location ids, through caches that belong to one worker. When a view needs
// only functions, all addresses of a function get one id; far fewer stacks are then distinct.
class AddressResolver {
 public:
  AddressResolver(SharedLocations& locations, BinaryStore& binaries,
                  const ReadOptions& read_options);

  // Must come before the addresses of a sample.
  void enter(const TaskState& state) {
    if (state.user != state_.user || state.kernel != state_.kernel) change_state(state);
  }
  LocationId locate(uint64_t address, FrameRole role) {
    const uint32_t tag = space_tag(role.mode) | tag_of(role);
    const size_t slot = slot_of(address, role.is_return);
    const CacheEntry& entry = cache_[slot];
    if (!entry.has(address, tag)) [[unlikely]] {
      refill(slot, address, role, tag);
    }
    return entry.id;
  }
  // The same for the return addresses of a recorded chain, up to its end or its next marker.
  // Returns how many ids it wrote.
  size_t locate_returns(std::string_view chain, std::endian order, CpuMode mode, LocationId* ids);
  [[gnu::always_inline]] void prefetch(uint64_t address, bool is_return) const {
    __builtin_prefetch(&cache_[slot_of(address, is_return)]);
    __builtin_prefetch(&cached_regions_[slot_of(address, is_return)]);
  }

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

    bool has(uint64_t address, uint32_t wanted_tag) const {
      return address - start < length && tag == wanted_tag;
    }
  };

  struct OpenModule {
    const Binary* binary = nullptr;
    const SymbolTable* symbols = nullptr;
    SharedLocations::FunctionNotes notes;  // a mapping and role, above the id that they gave
  };

  size_t slot_of(uint64_t address, bool is_return) const {
    return slot_of_granule(address >> slot_shifts_[is_return ? 1 : 0], is_return);
  }
  // Four neighbours share a line of the processor's cache, since hot code lies together.
  static size_t slot_of_granule(uint64_t granule, bool is_return) {
    const uint64_t line = ((granule / 4) * 2) + (is_return ? 1 : 0);
    return ((line * 0x9e3779b97f4a7c15) >> (64 - cache_bits)) ^ (granule % 4);
  }
  uint32_t space_tag(CpuMode mode) const { return mode == CpuMode::user ? user_tag_ : kernel_tag_; }
  static uint32_t tag_of(FrameRole role) {
    return static_cast<uint32_t>(role.mode) << 3 | (role.is_return ? 4 : 0) |
           (role.unwound ? 2 : 0) | (role.outside_chain ? 1 : 0);
  }
  void change_state(const TaskState& state);
  void refill(size_t slot, uint64_t address, FrameRole role, uint32_t tag);
  bool keeps_addresses(bool is_return) const;
  bool needs_address(const MemoryMapping& region, FrameRole role) const;
  const OpenModule& open(const MappedModule& module);
  CacheEntry look_up_function(const MemoryMapping& region, LocationKey key);
  LocationId id_of_address(const LocationKey& key);

  SharedLocations& locations_;
  BinaryStore& binaries_;
  const ReadOptions& read_options_;
  std::array<int, 2> slot_shifts_;  // of sampled and of return addresses
  std::vector<CacheEntry, boost::alignment::aligned_allocator<CacheEntry, 64>> cache_;
  // Of entries for functions. Those hold in any address space that has the region there.
  std::vector<MappingId> cached_regions_;
  HashMap<LocationKey, LocationId> known_;
  IdVector<ModuleId, OpenModule> opened_;
  HashMap<AddressSpace, uint32_t> space_tags_;
  TaskState state_;
  uint32_t user_tag_ = 0;
  uint32_t kernel_tag_ = 0;
};

}  // namespace proflens
