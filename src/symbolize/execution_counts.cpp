#include "symbolize/execution_counts.h"

#include "symbolize/binary.h"

namespace proflens {
namespace {

bool is_same_binary(const Module& left, const Module& right) {
  if (!left.build_id.empty() && !right.build_id.empty()) return left.build_id == right.build_id;
  return left.path == right.path;
}

IdVector<LocationId, uint64_t> addresses_in(const Profile& profile, const Module& module,
                                            const Binary& binary) {
  IdVector<ModuleId, uint8_t> is_it;
  for (const Module& each : profile.modules) is_it.add(is_same_binary(each, module) ? 1 : 0);
  IdVector<LocationId, uint64_t> addresses;
  for (const Location& location : profile.locations) {
    const Mapping& mapping = profile.mappings[location.mapping];
    // A return address is just past its call.
    const uint64_t address = location.address - (location.is_return ? 1 : 0);
    const auto linked =
        is_it[mapping.module] != 0 ? binary.link_address(mapping, address) : std::nullopt;
    addresses.add(linked.value_or(ExecutionCounts::elsewhere));
  }
  return addresses;
}

}  // namespace

void ExecutionCounts::add(const Profile& profile, const Module& module, BinaryStore& binaries) {
  const auto addresses = addresses_in(profile, module, binaries.open(module));
  const SampleTypeId counted = profile.sample_counts();
  for (const RowId row : profile.rows.ids()) {
    const Weight count =
        profile.weights[counted != no_id<SampleTypeId> ? counted : profile.sample_type][row];
    const Stack stack = profile.stack_of(row);
    const auto at = [&](size_t depth) {
      return depth < stack.size() ? addresses[stack[depth]] : elsewhere;
    };
    if (count <= 0) continue;
    if (!profile.details.rows_are_branches) {
      if (at(0) != elsewhere) add_weight(samples[at(0)], count);
      for (size_t depth = 1; depth < stack.size(); ++depth) {
        if (at(depth) != elsewhere && at(depth - 1) != elsewhere)
          add_weight(calls[{at(depth), at(depth - 1)}], count);
      }
      continue;
    }
    if (at(0) == elsewhere && at(1) == elsewhere) continue;
    Taken& taken = branches[{at(1), at(0)}];
    add_weight(taken.count, count);
    if (profile.details.of_samples[profile.context_of(row).details].branch.is_mispredicted())
      add_weight(taken.mispredicted, count);
    if (at(1) != elsewhere && at(2) <= at(1)) add_weight(runs[{at(2), at(1)}], count);
  }
}

}  // namespace proflens
