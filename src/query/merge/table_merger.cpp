// Nearly everything has been seen before, and finding it again is a wait for memory. So entries
// are looked up in batches, whose waits overlap.
#include "query/merge/table_merger.h"

#include <algorithm>
#include <tuple>

namespace proflens {

TableMerger::Ids TableMerger::add(const Profile& other, const Renumbering<EventId>& events) {
  const auto strings = sum_.strings.intern_all(other.strings);
  const auto modules =
      copy_table(other.modules, [&](const Module& module) { return builder_.module(module); });
  const auto mappings = copy_table(other.mappings, [&](Mapping mapping) {
    mapping.module = modules[mapping.module];
    return first_place_of(mapping);
  });
  copy_frames(other, strings, modules);
  return {copy_locations(other, mappings), copy_contexts(other, strings, events)};
}

Renumbering<StackId> TableMerger::add_stacks(const StackTable& stacks,
                                             std::span<const StackId> wanted,
                                             const Renumbering<LocationId>& locations) {
  Renumbering<StackId> ids(stacks.size(), no_id<StackId>);
  std::array<Stack, StackTable::batch_size> batch;
  std::array<StackId, StackTable::batch_size> found;
  for (size_t count = 0; !wanted.empty(); wanted = wanted.subspan(count)) {
    count = std::min(wanted.size(), batch.size());
    size_t frames = 0;
    for (const StackId id : wanted.first(count)) frames += stacks[id].size();
    chains_.resize(std::max(chains_.size(), frames));
    LocationId* next = chains_.data();
    for (size_t at = 0; at < count; ++at) {
      batch[at] = {next, stacks[wanted[at]].size()};
      for (const LocationId location : stacks[wanted[at]]) *next++ = locations[location];
    }
    sum_.stacks.intern_batch({batch.data(), count}, found);
    for (size_t at = 0; at < count; ++at) ids[wanted[at]] = found[at];
  }
  return ids;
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
  for (const Function& function : other.functions) {
    const FunctionId guess = function_guesses_[strings[function.name]];
    if (guess == no_id<FunctionId>) continue;
    __builtin_prefetch(&sum_.functions[guess]);
    __builtin_prefetch(&sum_.functions[guess].resolved);
  }
  const auto functions = copy_table(other.functions, [&](Function function) {
    function.name = strings[function.name];
    function.system_name = strings[function.system_name];
    function.file = strings[function.file];
    function.module = modules[function.module];
    return function_for(function);
  });
  frames_.resize(other.frames.size());
  std::ranges::transform(other.frames, frames_.begin(), [&](Frame frame) {
    frame.function = functions[frame.function];
    frame.file = strings[frame.file];
    return frame;
  });
}

Renumbering<LocationId> TableMerger::copy_locations(const Profile& other,
                                                    const Renumbering<MappingId>& mappings) {
  constexpr size_t batch_size = HashIndex<LocationId>::batch_size;
  std::array<Location, batch_size> batch;
  std::array<uint32_t, batch_size> hashes;
  const auto frames_of_known = [&](const Location& known) {
    return std::as_bytes(std::span(sum_.frames).subspan(known.first_frame, known.frame_count));
  };
  Renumbering<LocationId> ids(other.locations.size());
  for (size_t first = 0; first < ids.size(); first += batch_size) {
    const size_t count = std::min(batch_size, ids.size() - first);
    for (size_t at = 0; at < count; ++at) {
      Location& location = batch[at] = other.locations[id_at<LocationId>(first + at)];
      const MappingId place = mappings[location.mapping];
      if (location.address != 0)
        location.address += sum_.mappings[place].start - other.mappings[location.mapping].start;
      location.mapping = place;
      hashes[at] = hash_of(location);
    }
    location_index_.prefetch({hashes.data(), count}, sum_.locations, frames_of_known);
    for (size_t at = 0; at < count; ++at) {
      const Location& location = batch[at];
      ids[id_at<LocationId>(first + at)] = location_index_.find_or_add(
          hashes[at], [&](LocationId known) { return is_location(known, location); },
          [&] {
            const LocationId id = sum_.locations.add(location);
            sum_.set_frames(id, frames_of(location));
            return id;
          });
    }
  }
  return ids;
}

inline uint32_t TableMerger::hash_of(const Location& location) const {
  uint64_t hash = hash_words(
      std::array{location.address, (index_of(location.mapping) << 32) | location.generation});
  for (const Frame& frame : frames_of(location)) {
    const uint64_t place = (index_of(frame.function) << 32) | frame.line;
    hash = hash_words(hash + place + (index_of(frame.file) << 16));
  }
  return static_cast<uint32_t>(hash);
}

inline bool TableMerger::is_location(LocationId known, const Location& location) const {
  const auto identity = [](const Location& of) {
    return std::tie(of.address, of.mapping, of.generation, of.width, of.mode, of.is_return,
                    of.unwound, of.outside_chain, of.frame_count);
  };
  return identity(sum_.locations[known]) == identity(location) &&
         std::ranges::equal(sum_.frames_of(known), frames_of(location));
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
    context.details = {};
    return builder_.context(context);
  });
}

}  // namespace proflens
