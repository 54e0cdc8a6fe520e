#include <algorithm>

#include "base/text.h"
#include "fleet/parquet/content_id.h"
#include "fleet/parquet/dictionary.h"

namespace proflens {
namespace {

// Gives dense ids, in their old order, to those of a table's `count` entries that are referred to.
// Returns these entries, having filled the table's own column of ids.
template <class Id>
std::vector<Id> renumber_column(IdColumn& references, size_t count, IdColumn& own_ids) {
  constexpr int32_t unused = -1;
  IdColumn dense(count, unused);
  for (const int32_t id : references) dense[id] = 0;
  std::vector<Id> used;
  for (size_t id = 0; id < count; ++id) {
    if (dense[id] == unused) continue;
    dense[id] = static_cast<int32_t>(used.size());
    own_ids.push_back(dense[id]);
    used.push_back(id_at<Id>(id));
  }
  for (int32_t& id : references) id = dense[id];
  return used;
}

template <class Words, class Value>
std::string_view stored_word(const Words& words, Value value) {
  return std::ranges::find(words, value, &Words::value_type::first)->second;
}

void encode_context(const Profile& from, const Context& context, ContextTable& table) {
  table.mode.emplace_back(stored_word(stored_modes, context.mode));
  table.comm.emplace_back(from.strings[context.comm]);
  table.last_comm.emplace_back(from.strings[context.last_comm]);
  table.pid.push_back(context.pid);
  table.tid.push_back(context.tid);
  table.cgroup.emplace_back(from.strings[context.cgroup]);
  for (const Label& label : from.label_sets[context.labels]) {
    table.label_keys.items.emplace_back(from.strings[label.key]);
    table.label_texts.items.emplace_back(from.strings[label.text]);
    table.label_numbers.items.push_back(label.number);
    table.label_units.items.emplace_back(from.strings[label.unit]);
  }
  table.label_keys.close();
  table.label_texts.close();
  table.label_numbers.close();
  table.label_units.close();
}

// This and the next two leave the profile's own ids in the columns that refer to other tables.
void encode_location(const Profile& from, LocationId id, LocationTable& table) {
  const Location& location = from.locations[id];
  table.mapping.push_back(static_cast<int32_t>(location.mapping));
  table.address.push_back(location.address);
  table.width.push_back(location.width);
  table.mode.emplace_back(stored_word(stored_modes, location.mode));
  table.is_return.push_back(boolean(location.is_return));
  for (const Frame& frame : from.frames_of(id)) {
    table.functions.items.push_back(static_cast<int32_t>(frame.function));
    table.files.items.emplace_back(from.strings[frame.file]);
    table.lines.items.push_back(frame.line);
  }
  table.functions.close();
  table.files.close();
  table.lines.close();
}

void encode_function(const Profile& from, const Function& function, FunctionTable& table) {
  table.name.push_back(as_utf8(from.strings[function.name]));
  table.system_name.emplace_back(from.strings[function.system_name]);
  table.file.push_back(as_utf8(from.strings[function.file]));
  const std::string module = as_utf8(from.modules[function.module].name);
  table.hash.push_back(function_hash(table.name.back(), table.file.back(), module));
  table.line.push_back(function.line);
  table.module.push_back(static_cast<int32_t>(function.module));
  table.start_address.push_back(function.start);
  table.end_address.push_back(function.end);
  table.is_resolved.push_back(boolean(function.resolved));
}

void encode_mapping(const Mapping& mapping, MappingTable& table) {
  table.module.push_back(static_cast<int32_t>(mapping.module));
  table.start_address.push_back(mapping.start);
  table.end_address.push_back(mapping.end);
  table.file_offset.push_back(mapping.file_offset);
  table.is_absolute.push_back(boolean(mapping.absolute));
}

void encode_module(const Module& module, ModuleTable& table) {
  table.name.push_back(module.name);
  table.path.push_back(module.path);
  table.build_id.push_back(module.build_id);
  table.kind.emplace_back(stored_word(stored_kinds, module.kind));
}

}  // namespace

DictionaryTables encode_dictionary(const Profile& tables, StoredSampleTable& samples) {
  DictionaryTables to;
  for (const ContextId id :
       renumber_column<ContextId>(samples.context, tables.contexts.size(), to.contexts.context)) {
    encode_context(tables, tables.contexts[id], to.contexts);
  }

  Lists<int32_t>& chains = to.stacks.locations;
  const auto stacks =
      renumber_column<StackId>(samples.stack, tables.stacks.size(), to.stacks.stack);
  for (const StackId id : stacks)
    chains.bounds.push_back(chains.bounds.back() + tables.stacks[id].size());
  chains.items.resize(chains.bounds.back());
  auto next = chains.items.begin();
  for (const StackId id : stacks) {
    for (const LocationId location : tables.stacks[id]) *next++ = static_cast<int32_t>(location);
  }

  for (const LocationId id :
       renumber_column<LocationId>(chains.items, tables.locations.size(), to.locations.location)) {
    encode_location(tables, id, to.locations);
  }
  for (const FunctionId id : renumber_column<FunctionId>(
           to.locations.functions.items, tables.functions.size(), to.functions.function)) {
    encode_function(tables, tables.functions[id], to.functions);
  }

  // Mapping 0 and module 0 are the unknown ones, even where nothing refers to them.
  to.locations.mapping.push_back(0);
  for (const MappingId id : renumber_column<MappingId>(to.locations.mapping, tables.mappings.size(),
                                                       to.mappings.mapping)) {
    encode_mapping(tables.mappings[id], to.mappings);
  }
  to.locations.mapping.pop_back();

  IdColumn modules = to.mappings.module;
  modules.insert(modules.end(), to.functions.module.begin(), to.functions.module.end());
  for (const ModuleId id :
       renumber_column<ModuleId>(modules, tables.modules.size(), to.modules.module)) {
    encode_module(tables.modules[id], to.modules);
  }
  const auto of_functions = modules.begin() + std::ssize(to.mappings.module);
  to.mappings.module.assign(modules.begin(), of_functions);
  to.functions.module.assign(of_functions, modules.end());
  return to;
}

}  // namespace proflens
