#include "read/perf/address_resolver.h"

#include "perf_data/sample_layout.h"
#include "read/perf/jit_generations.h"
#include "symbolize/binary.h"

namespace proflens {

AddressResolver::AddressResolver(SharedLocations& locations, BinaryStore& binaries,
                                 const ReadOptions& read_options)
    : locations_(locations),
      binaries_(binaries),
      read_options_(read_options),
      slot_shifts_{keeps_addresses(false) ? 0 : granule_bits,
                   keeps_addresses(true) ? 0 : granule_bits},
      cache_(size_t{1} << cache_bits),
      cached_regions_(cache_.size()) {
  change_state({});
}

void AddressResolver::change_state(const TaskState& state) {
  constexpr size_t max_tags = (size_t{1} << (tag_bits - role_bits)) - 4;
  if (space_tags_.size() >= max_tags) {
    space_tags_.clear();
    std::ranges::fill(cache_, CacheEntry{});
  }
  const auto tag_for = [&](AddressSpace space) {
    const auto next = static_cast<uint32_t>(space_tags_.size() + 1) << role_bits;
    return space_tags_.try_emplace(space, next).first->second;
  };
  state_ = state;
  user_tag_ = tag_for(state.user);
  kernel_tag_ = tag_for(state.kernel);
}

// The shorter this loop is, the more of its cache misses the processor overlaps.
size_t AddressResolver::locate_returns(std::string_view chain, std::endian order, CpuMode mode,
                                       LocationId* ids) {
  const FrameRole role{.mode = mode, .is_return = true};
  const uint32_t tag = space_tag(mode) | tag_of(role);
  const int shift = slot_shifts_[1];
  const CacheEntry* const cache = cache_.data();
  size_t count = 0;
  for (; count < chain.size() / sizeof(uint64_t); ++count) {
    const auto address = load<uint64_t>(&chain[count * sizeof(uint64_t)], order);
    if (address >= first_chain_marker) break;
    const size_t slot = slot_of_granule(address >> shift, true);
    if (!cache[slot].has(address, tag)) [[unlikely]] {
      refill(slot, address, role, tag);
    }
    ids[count] = cache[slot].id;
  }
  return count;
}

void AddressResolver::refill(size_t slot, uint64_t address, FrameRole role, uint32_t tag) {
  CacheEntry& entry = cache_[slot];
  const MemoryMapping* region = state_.space(role.mode).find(address);
  const LocationKey key{region != nullptr ? region->id : unknown_mapping, role, address};
  if (region == nullptr || needs_address(*region, role)) {
    entry = {address, region != nullptr ? id_of_address(key) : locations_.id_of(key), 1};
    cached_regions_[slot] = unknown_mapping;
  } else if (address - entry.start >= entry.length ||
             entry.tag % (1U << role_bits) != tag_of(role) || cached_regions_[slot] != region->id) {
    entry = look_up_function(*region, key);
    cached_regions_[slot] = region->id;
  }
  entry.tag = tag & ((1U << tag_bits) - 1);
}

LocationId AddressResolver::id_of_address(const LocationKey& key) {
  constexpr size_t max_known = size_t{1} << 18;
  if (known_.size() == max_known) known_.clear();
  const auto [entry, is_new] = known_.try_emplace(key);
  if (is_new) entry->second = locations_.id_of(key);
  return entry->second;
}

const AddressResolver::OpenModule& AddressResolver::open(const MappedModule& module) {
  if (index_of(module.id) >= opened_.size()) opened_.resize(index_of(module.id) + 1);
  OpenModule& opened = opened_[module.id];
  if (opened.binary == nullptr) {
    const Binary& binary = binaries_.open(module.module);
    const SymbolTable& symbols = binary.symbols();
    opened = {&binary, &symbols, locations_.notes_on(module.id, symbols.ranges().size())};
  }
  return opened;
}

bool AddressResolver::keeps_addresses(bool is_return) const {
  return read_options_.lines ||
         (read_options_.addresses && (read_options_.caller_addresses || !is_return));
}

bool AddressResolver::needs_address(const MemoryMapping& region, FrameRole role) const {
  const bool may_be_inlined =
      read_options_.inlines && (role.unwound || !read_options_.inlines_only_unwound);
  return keeps_addresses(role.is_return) || may_be_inlined || (role.unwound && role.is_return) ||
         (region.module->module.kind == ModuleKind::jit &&
          state_.user.find(jit_dump_address) != nullptr);
}

// The first address of the function, as the first process to map it that way had it.
AddressResolver::CacheEntry AddressResolver::look_up_function(const MemoryMapping& region,
                                                              LocationKey key) {
  const OpenModule& module = open(*region.module);
  const uint64_t address = key.address;
  const auto linked = module.binary->link_address(region.mapping, address);
  const SymbolTable::SymbolRange* range = linked ? module.symbols->range_at(*linked) : nullptr;
  // A chain shows an address that has no name as it was at run time.
  if (range == nullptr && read_options_.stacks) return {address, locations_.id_of(key), 1};
  const MemoryMapping& model = *region.first_alike;
  key.mapping = model.id;
  key.address += model.mapping.start - region.mapping.start;
  if (range == nullptr) return {address, locations_.id_of(key), 1};

  key.address += range->start - *linked;
  key.role.is_return = false;
  std::atomic<uint64_t>& note = module.notes[range - module.symbols->ranges().data()];
  const uint64_t subject = (index_of(model.id) << role_bits) | tag_of(key.role);
  uint64_t noted = note.load(std::memory_order_relaxed);
  if (noted >> 32 != subject) {
    noted = index_of(locations_.id_of(key));
    if (subject <= UINT32_MAX) note.store(subject << 32 | noted, std::memory_order_relaxed);
  }
  const LocationId id{static_cast<uint32_t>(noted)};
  // Mappings are made of whole pages, so they do not end inside a granule; BPF programs do.
  if (region.module->module.kind == ModuleKind::kernel_stub) return {address, id, 1};
  constexpr uint64_t granule = uint64_t{1} << granule_bits;
  const uint64_t before = std::min(*linked - range->start, address % granule);
  const uint64_t after = std::min(range->end - *linked, granule - (address % granule));
  return {address - before, id, static_cast<uint8_t>(before + after)};
}

}  // namespace proflens
