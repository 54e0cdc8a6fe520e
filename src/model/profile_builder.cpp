#include "model/profile_builder.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/hash.h"

namespace proflens {
namespace {

template <size_t Size>
using Words = std::array<uint64_t, Size>;

template <class High, class Low>
uint64_t pack_pair(High high, Low low) {
  return (uint64_t{static_cast<uint32_t>(high)} << 32) | static_cast<uint32_t>(low);
}

template <class Index, class Key, class Table, class Value>
auto find_or_add(Index& index, const Key& key, Table& table, const Value& value) {
  const auto [entry, is_new] = index.try_emplace(key);
  if (is_new) entry->second = table.add(value);
  return entry->second;
}

}  // namespace

struct ProfileBuilder::Indexes {
  HashMap<std::string, ModuleId> modules;
  HashMap<Words<4>, MappingId> mappings;
  HashMap<Words<4>, FunctionId> functions;
  HashMap<std::string, LocationId> locations;  // a key's length varies with its frames
  std::map<std::vector<Label>, LabelSetId> label_sets{{{}, LabelSetId{}}};
  HashMap<Words<6>, ContextId> contexts;
  HashMap<uint64_t, RowId> rows;
  std::string location_key;
};

ProfileBuilder::ProfileBuilder(Profile& profile)
    : profile_(profile), indexes_(std::make_unique<Indexes>()) {}

ProfileBuilder::~ProfileBuilder() = default;

SampleTypeId ProfileBuilder::add_sample_type(SampleType sample_type) {
  profile_.weights.add({});
  return profile_.sample_types.add(std::move(sample_type));
}

ModuleId ProfileBuilder::module(const Module& module) {
  if (module.kind == ModuleKind::unknown) return unknown_module;
  const std::string key =
      module.build_id.empty() ? module.path + '\0' + module.name : module.build_id;
  return find_or_add(indexes_->modules, key, profile_.modules, module);
}

MappingId ProfileBuilder::mapping(const Mapping& mapping) {
  const Words<4> key{pack_pair(mapping.module, mapping.absolute), mapping.start, mapping.end,
                     mapping.file_offset};
  return find_or_add(indexes_->mappings, key, profile_.mappings, mapping);
}

FunctionId ProfileBuilder::function(const Function& function) {
  const Words<4> key{pack_pair(function.name, function.system_name),
                     pack_pair(function.file, function.module),
                     pack_pair(function.line, function.resolved), function.start};
  return find_or_add(indexes_->functions, key, profile_.functions, function);
}

LocationId ProfileBuilder::location(const Location& location, std::span<const Frame> frames) {
  const std::array<uint8_t, 4> flags{static_cast<uint8_t>(location.mode), location.is_return,
                                     location.unwound, location.outside_chain};
  const Words<3> place{location.address, pack_pair(location.mapping, location.generation),
                       pack_pair(location.width, std::bit_cast<uint32_t>(flags))};
  static_assert(std::has_unique_object_representations_v<Frame>);
  std::string& key = indexes_->location_key;
  key.assign(reinterpret_cast<const char*>(place.data()), sizeof place);
  key.append(reinterpret_cast<const char*>(frames.data()), frames.size_bytes());

  const auto [entry, is_new] = indexes_->locations.try_emplace(key);
  if (is_new) {
    entry->second = profile_.locations.add(location);
    profile_.set_frames(entry->second, frames);
  }
  return entry->second;
}

LocationId ProfileBuilder::named_location(std::string_view function_name, std::string_view file,
                                          uint32_t line) {
  const StringId file_id = profile_.strings.intern(file);
  const Frame frame{function({.name = profile_.strings.intern(function_name), .file = file_id}),
                    file_id, line};
  return location({}, {&frame, 1});
}

LabelSetId ProfileBuilder::labels(std::vector<Label> labels) {
  std::ranges::stable_sort(labels, {}, &Label::key);
  return find_or_add(indexes_->label_sets, labels, profile_.label_sets, labels);
}

ContextId ProfileBuilder::context(const Context& context) {
  const Words<6> key{pack_pair(context.event, context.mode),
                     pack_pair(context.comm, context.last_comm),
                     pack_pair(context.pid, context.tid),
                     pack_pair(context.cpu, context.cgroup),
                     context.time,
                     pack_pair(context.labels, context.details)};
  return find_or_add(indexes_->contexts, key, profile_.contexts, context);
}

RowId ProfileBuilder::add_row(StackId stack, ContextId context, std::span<const Weight> weights,
                              uint64_t time) {
  const RowId row = find_or_add(indexes_->rows, pack_pair(stack, context), profile_.rows,
                                Row{stack, context, time});
  profile_.rows[row].first_time = std::min(profile_.rows[row].first_time, time);
  for (const SampleTypeId sample_type : profile_.sample_types.ids()) {
    auto& column = profile_.weights[sample_type];
    if (column.size() == index_of(row)) column.add(0);
    add_weight(column[row], weights[index_of(sample_type)]);
  }
  return row;
}

}  // namespace proflens
