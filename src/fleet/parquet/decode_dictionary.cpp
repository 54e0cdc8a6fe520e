#include <fmt/core.h>

#include <algorithm>

#include "fleet/parquet/columns.h"
#include "fleet/parquet/dictionary.h"
#include "load/store/shared_roots.h"
#include "model/profile_builder.h"

namespace proflens {
namespace {

template <class Words>
auto meaning_of(const Words& words, std::string_view word) {
  const auto found = std::ranges::find(words, word, &Words::value_type::second);
  if (found == words.end()) throw Error(fmt::format("'{}' is no mode or kind of module", word));
  return found->first;
}

void decode_modules(const ModuleTable& table, Profile& to) {
  require_numbered("modules", table.module);
  if (table.module.empty()) throw Error("there is no module");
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
  require_like_lists("locations", table.functions.bounds, table.lines);
  decode_frames("locations", table.functions, table.files, to);
  for (size_t at = 0; at < to.frames.size(); ++at) {
    to.frames[at].line = static_cast<uint32_t>(table.lines.items[at]);
  }
  for (const int32_t row : table.location) {
    Location& location = to.locations[id_at<LocationId>(row)];
    location.address = table.address[row];
    location.mapping = id_at<MappingId>(table.mapping[row]);
    location.width = static_cast<uint32_t>(table.width[row]);
    location.mode = meaning_of(stored_modes, table.mode[row]);
    location.is_return = table.is_return[row] == Boolean::yes;
  }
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

void decode_frames(std::string_view table, const Lists<int32_t>& functions,
                   const Lists<std::string>& files, Profile& to) {
  require_ids(fmt::format("{}.functions", table), functions.items, to.functions.size());
  require_like_lists(table, functions.bounds, files);
  to.frames.reserve(functions.items.size());
  for (size_t at = 0; at < functions.items.size(); ++at) {
    to.frames.push_back(
        {id_at<FunctionId>(functions.items[at]), to.strings.intern(files.items[at])});
  }
  to.locations.reserve(functions.size());
  for (size_t row = 0; row < functions.size(); ++row) {
    if (functions[row].empty())
      throw Error(fmt::format("row {} of {} has no function", row, table));
    to.locations.add({.first_frame = static_cast<uint32_t>(functions.bounds[row]),
                      .frame_count = static_cast<uint32_t>(functions[row].size())});
  }
}

StackTable decode_stacks(const Lists<int32_t>& locations, std::span<const int32_t> shared) {
  StackExpander stacks;
  std::vector<LocationId> own;
  for (size_t row = 0; row < locations.size(); ++row) {
    own.resize(locations[row].size());
    std::ranges::transform(locations[row], own.begin(),
                           [](int32_t id) { return id_at<LocationId>(id); });
    stacks.add(shared.empty() ? 0 : shared[row], own);
  }
  return std::move(stacks).finish();
}

Profile decode_dictionary(const DictionaryTables& tables, Detail detail,
                          StoredSampleTable& samples) {
  Profile profile;
  decode_modules(tables.modules, profile);
  decode_functions(tables.functions, profile);
  decode_contexts(tables.contexts, profile);
  const StackListTable& stacks = tables.stacks;
  require_numbered("stacks", stacks.stack);
  require_ids("samples.stack", samples.stack, stacks.stack.size());
  require_ids("samples.context", samples.context, profile.contexts.size());
  if (detail == Detail::functions) {
    decode_paths(tables, profile);
    require_ids("stacks.path", stacks.path, profile.stacks.size());
    for (int32_t& stack : samples.stack) stack = stacks.path[stack];
  } else {
    decode_mappings(tables.mappings, profile);
    decode_locations(tables.locations, profile);
    require_ids("stacks.locations", stacks.locations.items, profile.locations.size());
    profile.stacks = decode_stacks(stacks.locations);
  }
  return profile;
}

}  // namespace proflens
