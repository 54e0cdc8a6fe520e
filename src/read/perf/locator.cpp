#include "read/perf/locator.h"

#include "binary/binary.h"
#include "read/perf/jit_generations.h"

namespace proflens {

Locator::Locator(SharedIds<LocationKey>& locations, BinaryStore& binaries, const Needs& needs)
    : locations_(locations), binaries_(binaries), needs_(needs), cache_(size_t{1} << cache_bits) {
  change_state({});
}

void Locator::change_state(const TaskState& state) {
  constexpr size_t most_tags = size_t{1} << 20;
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

LocationId Locator::look_up(uint64_t address, FrameRole role) {
  const Region* region = state_.space(role.mode).find(address);
  const LocationKey key{region != nullptr ? region->id : unknown_mapping, role, address};
  if (region == nullptr) return LocationId{locations_.id_of(key)};
  if (needs_address(*region, role)) {
    // Loading symbols now overlaps with reading; afterwards it would leave cores idle.
    if (!region->module->claimed && !region->module->claimed.exchange(true)) {
      binaries_.open(region->module->module).symbols();
    }
    return LocationId{locations_.id_of(key)};
  }
  const auto [entry, is_new] = known_functions_.try_emplace(function_key(*region, key));
  if (is_new) entry->second = LocationId{locations_.id_of(entry->first)};
  return entry->second;
}

bool Locator::needs_address(const Region& region, FrameRole role) const {
  const bool may_be_inlined = needs_.inlines && (role.unwound || !needs_.inlines_only_unwound);
  return needs_.addresses || needs_.lines || may_be_inlined || (role.unwound && role.is_return) ||
         (region.module->module.kind == ModuleKind::jit &&
          state_.user.find(jit_dump_address) != nullptr);
}

// The first address of the function, as the first process to map it that way had it.
LocationKey Locator::function_key(const Region& region, LocationKey key) {
  const ModuleId module = region.module->id;
  if (index_of(module) >= opened_.size()) opened_.resize(index_of(module) + 1);
  if (opened_[module] == nullptr) opened_[module] = &binaries_.open(region.module->module);
  const Binary& binary = *opened_[module];
  const auto linked = binary.link_address(region.mapping, key.address);
  const auto start = linked ? binary.symbols().start_of_stretch(*linked) : std::nullopt;
  if (!start) return key;

  const Region& model = *region.first_alike;
  key.mapping = model.id;
  key.address += (*start - *linked) + (model.mapping.start - region.mapping.start);
  key.role.is_return = false;
  return key;
}

}  // namespace proflens
