#include "read/perf/jit_generations.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/hash.h"
#include "base/option.h"
#include "base/text.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

using DumpOfMapping = IdVector<MappingId, const JitDump*>;

DumpOfMapping adopt_jit_dumps(Profile& profile, BinaryStore& binaries, Diagnostics& diagnostics) {
  std::map<int32_t, ModuleId> dump_of_pid;
  for (const ModuleId id : profile.modules.ids()) {
    const Module& module = profile.modules[id];
    if (module.kind != ModuleKind::jit || !names_jit_dump(module.path)) continue;
    if (binaries.open(module).jit_dump() != nullptr) {
      dump_of_pid[module.jit_pid] = id;
    } else {
      diagnostics.note(fmt::format("the jitdump file {} was not found; see {}",
                                   printable(module.path), Option::symfs));
    }
  }
  if (dump_of_pid.empty()) return {};
  DumpOfMapping dumps(profile.mappings.size());
  for (const MappingId id : profile.mappings.ids()) {
    const Module& module = profile.modules[profile.mappings[id].module];
    const auto found = dump_of_pid.find(module.jit_pid);
    if (module.kind != ModuleKind::jit || found == dump_of_pid.end()) continue;
    profile.mappings[id].module = found->second;
    dumps[id] = binaries.open(profile.modules[found->second]).jit_dump();
  }
  return dumps;
}

uint32_t generation_of(const Location& location, const JitDump& dump, uint64_t time) {
  return dump.generation_at(location.address - (location.is_return ? 1 : 0), time);
}

// Locations begin with their last generation. Rows from before that get locations of their own.
void split_by_generation(Profile& profile, const DumpOfMapping& dumps,
                         const IdVector<LocationId, bool>& reused) {
  HashMap<uint64_t, LocationId> older;
  std::vector<LocationId> ids;
  for (Row& row : profile.rows) {
    const Stack stack = profile.stacks[row.stack];
    if (std::ranges::none_of(stack, [&](LocationId id) { return reused[id]; })) continue;
    ids.assign(stack.begin(), stack.end());
    for (LocationId& id : ids) {
      if (!reused[id]) continue;
      Location location = profile.locations[id];
      const uint32_t generation = generation_of(location, *dumps[location.mapping], row.first_time);
      if (std::exchange(location.generation, generation) == generation) continue;
      const auto [entry, is_new] = older.try_emplace((index_of(id) << 32) | generation);
      if (is_new) entry->second = profile.locations.add(location);
      id = entry->second;
    }
    row.stack = profile.stacks.intern(ids);
  }
}

}  // namespace

bool names_jit_dump(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("jit-") && name.ends_with(".dump");
}

void JitEpochs::enter(const AddressSpace& space) {
  space_ = space;
  const MemoryMapping* region = space.find(jit_dump_address);
  if (std::exchange(region_, region) == region) return;
  const JitDump* dump = region ? binaries_.open(region->module->module).jit_dump() : nullptr;
  reuse_times_ = dump != nullptr ? dump->reuse_times() : std::span<const uint64_t>();
  has_unwind_rules_ = dump != nullptr && dump->has_unwind_rules();
}

uint64_t JitEpochs::count_reuses(uint64_t time) const {
  return std::ranges::upper_bound(reuse_times_, time) - reuse_times_.begin();
}

void apply_jit_dumps(Profile& profile, const PerfHeader& header, BinaryStore& binaries,
                     Diagnostics& diagnostics) {
  const DumpOfMapping dumps = adopt_jit_dumps(profile, binaries, diagnostics);
  if (dumps.empty()) return;
  const bool has_shared_clock = std::ranges::any_of(header.events, [](const PerfEvent& event) {
    return event.attribute.has(AttributeFlag::use_clock_id) &&
           event.attribute.has(SampleField::time);
  });
  IdVector<LocationId, bool> reused(profile.locations.size());
  for (const LocationId id : profile.locations.ids()) {
    Location& location = profile.locations[id];
    const JitDump* dump = dumps[location.mapping];
    if (dump == nullptr) continue;
    location.generation = generation_of(location, *dump, UINT64_MAX);
    if (location.generation == generation_of(location, *dump, 0)) continue;
    if (has_shared_clock && dump->has_clock_times()) {
      reused[id] = true;
    } else {
      diagnostics.warn(header.file +
                       ": JIT code reused addresses, but its jitdump file has another clock than "
                       "the samples, so the newest code names them all; record with `-k mono`");
    }
  }
  split_by_generation(profile, dumps, reused);
}

}  // namespace proflens
