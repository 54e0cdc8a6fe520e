#include "base/hash.h"
#include "fleet/storage/batch.h"
#include "model/profile_builder.h"

namespace proflens {
namespace {

// Copies an entry of a table, and what it refers to, when it is first asked for.
class TableExtractor {
 public:
  TableExtractor(const Profile& from, Profile& to) : from_(from), to_(to), builder_(to) {}

  StackId stack(StackId id) {
    return copy_once(stacks_, id, [&] {
      chain_.clear();
      for (const LocationId entry : from_.stacks[id]) chain_.push_back(location(entry));
      return to_.stacks.intern(chain_);
    });
  }

  ContextId context(ContextId id) {
    return copy_once(contexts_, id, [&] {
      Context copy = from_.contexts[id];
      for (StringId* name : {&copy.comm, &copy.last_comm, &copy.cgroup}) *name = text(*name);
      std::vector<Label> labels = from_.label_sets[copy.labels];
      for (Label& label : labels) {
        label = {text(label.key), text(label.text), label.number, text(label.unit)};
      }
      copy.labels = builder_.labels(std::move(labels));
      return to_.contexts.add(copy);
    });
  }

 private:
  template <class Id, class Copy>
  static Id copy_once(HashMap<Id, Id>& copies, Id id, const Copy& copy) {
    const auto [entry, is_new] = copies.try_emplace(id);
    if (is_new) entry->second = copy();
    return entry->second;
  }

  StringId text(StringId id) { return to_.strings.intern(from_.strings[id]); }

  ModuleId module(ModuleId id) {
    return copy_once(modules_, id, [&] { return to_.modules.add(from_.modules[id]); });
  }

  MappingId mapping(MappingId id) {
    return copy_once(mappings_, id, [&] {
      Mapping copy = from_.mappings[id];
      copy.module = module(copy.module);
      return to_.mappings.add(copy);
    });
  }

  FunctionId function(FunctionId id) {
    return copy_once(functions_, id, [&] {
      Function copy = from_.functions[id];
      for (StringId* name : {&copy.name, &copy.system_name, &copy.file}) *name = text(*name);
      copy.module = module(copy.module);
      return to_.functions.add(copy);
    });
  }

  LocationId location(LocationId id) {
    return copy_once(locations_, id, [&] {
      Location copy = from_.locations[id];
      copy.mapping = mapping(copy.mapping);
      copy.first_frame = static_cast<uint32_t>(to_.frames.size());
      for (const Frame& frame : from_.frames_of(id)) {
        to_.frames.push_back({function(frame.function), text(frame.file), frame.line});
      }
      return to_.locations.add(copy);
    });
  }

  const Profile& from_;
  Profile& to_;
  ProfileBuilder builder_;
  HashMap<ModuleId, ModuleId> modules_{{unknown_module, unknown_module}};
  HashMap<MappingId, MappingId> mappings_{{unknown_mapping, unknown_mapping}};
  HashMap<FunctionId, FunctionId> functions_;
  HashMap<LocationId, LocationId> locations_;
  HashMap<StackId, StackId> stacks_;
  HashMap<ContextId, ContextId> contexts_;
  std::vector<LocationId> chain_;
};

}  // namespace

Batch extract_profile(const Batch& batch, int32_t number) {
  Batch single{.profiles = {batch.profiles.at(number)}};
  TableExtractor tables(batch.tables, single.tables);
  const StoredSampleTable& from = batch.samples;
  StoredSampleTable& to = single.samples;
  for (Series& series : single.profiles[0].series) {
    const size_t first = to.weight.size();
    for (size_t at = series.first_sample; at < series.end_sample; ++at) {
      to.stack.push_back(static_cast<int32_t>(tables.stack(id_at<StackId>(from.stack[at]))));
      to.context.push_back(
          static_cast<int32_t>(tables.context(id_at<ContextId>(from.context[at]))));
      to.weight.push_back(from.weight[at]);
    }
    series.first_sample = first;
    series.end_sample = to.weight.size();
  }
  return single;
}

}  // namespace proflens
