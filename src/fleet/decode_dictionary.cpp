#include <fmt/core.h>

#include <algorithm>

#include "fleet/dictionary.h"
#include "model/profile_builder.h"

namespace proflens {
namespace {

template <class Words>
auto meaning_of(const Words& words, std::string_view word) {
  const auto found = std::ranges::find(words, word, &Words::value_type::second);
  if (found == words.end()) throw Error(fmt::format("'{}' is no mode or kind of module", word));
  return found->first;
}

template <class... Others>
void require_like_lists(std::string_view table, const std::vector<size_t>& bounds,
                        const Others&... others) {
  if (((others.bounds != bounds) || ...)) {
    throw Error(fmt::format("the lists in a row of {} differ in length", table));
  }
}

void decode_modules(const ModuleTable& table, Profile& to) {
  require_numbered("modules", table.module);
  to.modules.clear();
  for (const int32_t row : table.module) {
    to.modules.add({.path = table.path[row],
                    .name = table.name[row],
                    .build_id = table.build_id[row],
                    .kind = meaning_of(stored_kinds, table.kind[row])});
  }
}

void decode_mappings(const MappingTable& table, Profile& to) {
  require_numbered("mappings", table.mapping);
  require_ids("mappings.module", table.module, to.modules.size());
  if (table.mapping.empty()) throw Error("there is no mapping");
  to.mappings.clear();
  for (const int32_t row : table.mapping) {
    to.mappings.add({id_at<ModuleId>(table.module[row]), table.start_address[row],
                     table.end_address[row], table.file_offset[row],
                     table.is_absolute[row] == Boolean::yes});
  }
}

void decode_functions(const FunctionTable& table, Profile& to) {
  require_numbered("functions", table.function);
  require_ids("functions.module", table.module, to.modules.size());
  for (const int32_t row : table.function) {
    to.functions.add({.name = to.strings.intern(table.name[row]),
                      .system_name = to.strings.intern(table.system_name[row]),
                      .file = to.strings.intern(table.file[row]),
                      .module = id_at<ModuleId>(table.module[row]),
                      .start = table.start_address[row],
                      .end = table.end_address[row],
                      .line = static_cast<uint32_t>(table.line[row]),
                      .resolved = table.is_resolved[row] == Boolean::yes});
  }
}

void decode_locations(const LocationTable& table, Profile& to) {
  require_numbered("locations", table.location);
  require_ids("locations.mapping", table.mapping, to.mappings.size());
  require_ids("locations.functions", table.functions.items, to.functions.size());
  require_like_lists("locations", table.functions.bounds, table.files, table.lines);
  for (size_t at = 0; at < table.functions.items.size(); ++at) {
    to.frames.push_back({id_at<FunctionId>(table.functions.items[at]),
                         to.strings.intern(table.files.items[at]),
                         static_cast<uint32_t>(table.lines.items[at])});
  }
  for (const int32_t row : table.location) {
    if (table.functions[row].empty()) throw Error("a location has no function");
    to.locations.add({.address = table.address[row],
                      .mapping = id_at<MappingId>(table.mapping[row]),
                      .width = static_cast<uint32_t>(table.width[row]),
                      .mode = meaning_of(stored_modes, table.mode[row]),
                      .is_return = table.is_return[row] == Boolean::yes,
                      .first_frame = static_cast<uint32_t>(table.functions.bounds[row]),
                      .frame_count = static_cast<uint32_t>(table.functions[row].size())});
  }
}

void decode_stacks(const StackListTable& table, Profile& to) {
  require_numbered("stacks", table.stack);
  require_ids("stacks.locations", table.locations.items, to.locations.size());
  IdVector<StackId, Stack> stacks;
  stacks.reserve(table.stack.size());
  Arena memory;
  std::vector<LocationId> chain;
  for (const int32_t row : table.stack) {
    chain.resize(table.locations[row].size());
    std::ranges::transform(table.locations[row], chain.begin(), id_at<LocationId>);
    stacks.add(memory.copy(Stack(chain)));
  }
  to.stacks = StackTable(std::move(stacks), std::move(memory));
}

void decode_contexts(const ContextTable& table, Profile& to) {
  require_numbered("contexts", table.context);
  require_like_lists("contexts", table.label_keys.bounds, table.label_texts, table.label_numbers,
                     table.label_units);
  ProfileBuilder builder(to);
  for (const int32_t row : table.context) {
    std::vector<Label> labels(table.label_keys[row].size());
    for (size_t at = 0; at < labels.size(); ++at) {
      labels[at] = {to.strings.intern(table.label_keys[row][at]),
                    to.strings.intern(table.label_texts[row][at]), table.label_numbers[row][at],
                    to.strings.intern(table.label_units[row][at])};
    }
    to.contexts.add({.mode = meaning_of(stored_modes, table.mode[row]),
                     .comm = to.strings.intern(table.comm[row]),
                     .last_comm = to.strings.intern(table.last_comm[row]),
                     .pid = table.pid[row],
                     .tid = table.tid[row],
                     .cgroup = to.strings.intern(table.cgroup[row]),
                     .labels = builder.labels(std::move(labels))});
  }
}

}  // namespace

void require_ids(std::string_view column, std::span<const int32_t> ids, size_t count) {
  uint32_t largest = 0;
  for (const int32_t id : ids) largest = std::max(largest, static_cast<uint32_t>(id));
  if (!ids.empty() && largest >= count) {
    throw Error(fmt::format("{} refers to row {} of {}", column, largest, count));
  }
}

void require_numbered(std::string_view table, std::span<const int32_t> ids) {
  for (size_t row = 0; row < ids.size(); ++row) {
    if (std::cmp_not_equal(ids[row], row)) {
      throw Error(fmt::format("row {} of {} has the id {}", row, table, ids[row]));
    }
  }
}

Profile decode_dictionary(const DictionaryTables& tables) {
  Profile profile;
  decode_modules(tables.modules, profile);
  decode_mappings(tables.mappings, profile);
  decode_functions(tables.functions, profile);
  decode_locations(tables.locations, profile);
  decode_stacks(tables.stacks, profile);
  decode_contexts(tables.contexts, profile);
  return profile;
}

}  // namespace proflens
