#include "read/perf/locator.h"

#include "binary/binary.h"
#include "read/perf/jit_generations.h"

namespace proflens {

Locator::Locator(SharedIds<LocationKey>& locations, BinaryStore& binaries, const Needs& needs)
    : locations_(locations),
      binaries_(binaries),
      needs_(needs),
      slot_shift_(needs.addresses || needs.lines ? 0 : granule_bits),
      cache_(size_t{1} << cache_bits) {
  change_state({});
}

void Locator::change_state(const TaskState& state) {
  constexpr size_t most_tags = (size_t{1} << (tag_bits - role_bits)) - 4;
  if (space_tags_.size() >= most_tags) {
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

Locator::CacheEntry Locator::look_up(uint64_t address, FrameRole role) {
  const Region* region = state_.space(role.mode).find(address);
  const LocationKey key{region != nullptr ? region->id : unknown_mapping, role, address};
  if (region != nullptr && !needs_address(*region, role)) return look_up_function(*region, key);
  return {address, id_of(key), 1};
}

LocationId Locator::id_of(const LocationKey& key) {
  constexpr size_t most_known = size_t{1} << 18;
  if (known_.size() == most_known) known_.clear();
  const auto [entry, is_new] = known_.try_emplace(key);
  if (is_new) entry->second = LocationId{locations_.id_of(key)};
  return entry->second;
}

bool Locator::needs_address(const Region& region, FrameRole role) const {
  const bool may_be_inlined = needs_.inlines && (role.unwound || !needs_.inlines_only_unwound);
  return needs_.addresses || needs_.lines || may_be_inlined || (role.unwound && role.is_return) ||
         (region.module->module.kind == ModuleKind::jit &&
          state_.user.find(jit_dump_address) != nullptr);
}

// The first address of the function, as the first process to map it that way had it.
Locator::CacheEntry Locator::look_up_function(const Region& region, LocationKey key) {
  const ModuleId module = region.module->id;
  if (index_of(module) >= opened_.size()) opened_.resize(index_of(module) + 1);
  if (opened_[module] == nullptr) opened_[module] = &binaries_.open(region.module->module);
  const Binary& binary = *opened_[module];
  const auto linked = binary.link_address(region.mapping, key.address);
  const SymbolTable::Stretch* stretch = linked ? binary.symbols().stretch_at(*linked) : nullptr;
  if (stretch == nullptr) return {key.address, id_of(key), 1};

  const uint64_t address = key.address;
  const Region& model = *region.first_alike;
  key.mapping = model.id;
  key.address += (stretch->start - *linked) + (model.mapping.start - region.mapping.start);
  key.role.is_return = false;
  // Mappings are made of whole pages, so they do not end inside a granule; BPF programs do.
  if (region.module->module.kind == ModuleKind::kernel_stub) return {address, id_of(key), 1};
  constexpr uint64_t granule = uint64_t{1} << granule_bits;
  const uint64_t before = std::min(*linked - stretch->start, address % granule);
  const uint64_t after = std::min(stretch->end - *linked, granule - (address % granule));
  return {address - before, id_of(key), static_cast<uint8_t>(before + after)};
}

}  // namespace proflens
