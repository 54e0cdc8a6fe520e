// Nearly all functions and locations have been seen before. One guess finds them at a fraction of
// the cost of the builder's search, which settles the rest.
#include "select/table_merger.h"

#include <algorithm>
#include <tuple>

namespace proflens {

TableMerger::Ids TableMerger::add(const Profile& other, const Renumbering<EventId>& events) {
  const auto strings = copy_strings(other.strings, sum_.strings);
  const auto modules =
      copy_table(other.modules, [&](const Module& module) { return builder_.module(module); });
  const auto mappings = copy_table(other.mappings, [&](Mapping mapping) {
    mapping.module = modules[mapping.module];
    return first_place_of(mapping);
  });
  copy_frames(other, strings, modules);
  return {copy_locations(other, mappings), copy_contexts(other, strings, events)};
}

StackId TableMerger::add_stack(Stack stack, const Renumbering<LocationId>& locations) {
  chain_.resize(stack.size());
  std::ranges::transform(stack, chain_.begin(), [&](LocationId at) { return locations[at]; });
  return sum_.stacks.intern(chain_);
}

MappingId TableMerger::first_place_of(const Mapping& mapping) {
  if (mapping.absolute) {
    const bool is_unknown = mapping.module == unknown_module && mapping.end == 0;
    return is_unknown ? unknown_mapping : builder_.mapping(mapping);
  }
  const auto [entry, is_new] = places_.try_emplace(
      {index_of(mapping.module), mapping.file_offset, mapping.end - mapping.start});
  if (is_new) entry->second = builder_.mapping(mapping);
  return entry->second;
}

FunctionId TableMerger::function_for(const Function& function) {
  const auto identity = [](const Function& of) {
    return std::tie(of.system_name, of.file, of.module, of.line, of.start, of.resolved);
  };
  FunctionId& guess = function_guesses_[function.name];
  if (guess == no_id<FunctionId> || identity(sum_.functions[guess]) != identity(function)) {
    guess = builder_.function(function);
  }
  return guess;
}

void TableMerger::copy_frames(const Profile& other, const Renumbering<StringId>& strings,
                              const Renumbering<ModuleId>& modules) {
  function_guesses_.resize(sum_.strings.size(), no_id<FunctionId>);
  const auto functions = copy_table(other.functions, [&](Function function) {
    function.name = strings[function.name];
    function.system_name = strings[function.system_name];
    function.file = strings[function.file];
    function.module = modules[function.module];
    return function_for(function);
  });
  frames_.resize(other.frames.size());
  std::ranges::transform(other.frames, frames_.begin(), [&](const Frame& frame) {
    return Frame{functions[frame.function], strings[frame.file], frame.line};
  });
}

// In short passes, so that the processor waits for the memory of many locations at once.
Renumbering<LocationId> TableMerger::copy_locations(const Profile& other,
                                                    const Renumbering<MappingId>& mappings) {
  locations_ = other.locations;
  IdVector<LocationId, uint32_t> hashes(locations_.size());
  for (const LocationId id : locations_.ids()) {
    Location& location = locations_[id];
    const MappingId place = mappings[location.mapping];
    if (location.address != 0)
      location.address += sum_.mappings[place].start - other.mappings[location.mapping].start;
    location.mapping = place;
    const Frame leaf = location.frame_count == 0 ? Frame{} : frames_[location.first_frame];
    hashes[id] = static_cast<uint32_t>(
        hash_words(std::array{location.address, (index_of(leaf.function) << 32) | leaf.line}));
  }
  Renumbering<LocationId> ids(locations_.size(), no_id<LocationId>);
  for (const LocationId id : ids.ids()) {
    const auto guess = location_guesses_.find(hashes[id]);
    if (guess == location_guesses_.end()) continue;
    ids[id] = guess->second;
    __builtin_prefetch(&sum_.locations[guess->second]);
  }
  for (const LocationId id : ids.ids()) {
    const Location& location = locations_[id];
    if (is_location(ids[id], location)) continue;
    ids[id] = builder_.location(
        location, std::span(frames_).subspan(location.first_frame, location.frame_count));
    location_guesses_[hashes[id]] = ids[id];
  }
  return ids;
}

inline bool TableMerger::is_location(LocationId guess, const Location& location) const {
  const auto identity = [](const Location& of) {
    return std::tie(of.address, of.mapping, of.generation, of.width, of.mode, of.is_return,
                    of.unwound, of.outside_chain, of.frame_count);
  };
  const auto same_frame = [](const Frame& left, const Frame& right) {
    return left.function == right.function && left.file == right.file && left.line == right.line;
  };
  if (guess == no_id<LocationId> || identity(sum_.locations[guess]) != identity(location))
    return false;
  const std::span<const Frame> known = sum_.frames_of(guess);
  return std::equal(known.begin(), known.end(), frames_.begin() + location.first_frame, same_frame);
}

Renumbering<ContextId> TableMerger::copy_contexts(const Profile& other,
                                                  const Renumbering<StringId>& strings,
                                                  const Renumbering<EventId>& events) {
  const auto label_sets = copy_table(other.label_sets, [&](std::vector<Label> labels) {
    for (Label& label : labels) {
      label = {strings[label.key], strings[label.text], label.number, strings[label.unit]};
    }
    return builder_.labels(std::move(labels));
  });
  return copy_table(other.contexts, [&](Context context) {
    for (StringId* text : {&context.comm, &context.last_comm, &context.cgroup}) {
      *text = strings[*text];
    }
    context.event = events[context.event];
    context.labels = label_sets[context.labels];
    return builder_.context(context);
  });
}

}  // namespace proflens
