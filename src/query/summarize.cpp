#include "query/summarize.h"

#include <algorithm>

#include "model/flat_profile.h"
#include "model/profile_builder.h"

namespace proflens {

FlatEntry entry_for(const Profile& profile, const Frame& frame, Granularity granularity,
                    StringPool& strings) {
  const Function& function = profile.functions[frame.function];
  const Module& module = profile.modules[function.module];
  const auto copy = [&](StringId id) { return strings.intern(profile.strings[id]); };
  const StringId module_name = function.module == unknown_module
                                   ? StringId{}
                                   : strings.intern(without_deleted_mark(module.name));
  const bool in_kernel = function.kind == FrameKind::kernel;
  if (granularity == Granularity::module) {
    return {.name = strings.intern(without_deleted_mark(module.name)),
            .module = module_name,
            .in_kernel = in_kernel};
  }
  const bool by_function = granularity == Granularity::function;
  const StringId file = copy(by_function || frame.file == StringId{} ? function.file : frame.file);
  return {.name = copy(function.name),
          .file = file,
          .module = module_name,
          .line = by_function ? 0 : frame.line,
          .in_kernel = in_kernel};
}

SampleType shown_sample_type(const Profile& profile) {
  SampleType sample_type = profile.sample_types[profile.sample_type];
  if (sample_type.name == "period" && profile.events.size() == 1) {
    sample_type.name = profile.events.front().name;
  }
  return sample_type;
}

FlatProfile summarize(const Profile& profile, Granularity granularity, bool with_calls,
                      unsigned jobs) {
  FlatProfile flat_profile;
  FlatProfileBuilder builder(flat_profile);
  const FrameView frames(profile);
  const EntryOfFrame entry_of_frame = frames.map(no_id<EntryId>, [&](FrameId id) {
    return builder.entry(entry_for(profile, frames[id], granularity, flat_profile.strings));
  });
  weigh_flat_profile(flat_profile, frames, entry_of_frame, with_calls, jobs);
  return flat_profile;
}

void weigh_flat_profile(FlatProfile& flat_profile, const FrameView& frames,
                        const EntryOfFrame& entry_of_frame, bool with_calls, unsigned jobs) {
  const Profile& profile = frames.profile();
  flat_profile.file = profile.metadata.file;
  flat_profile.format = profile.metadata.format;
  flat_profile.sample_type = shown_sample_type(profile);
  flat_profile.total = profile.total(profile.sample_type);
  flat_profile.is_cut_short = profile.metadata.is_cut_short;
  flat_profile.has_self = flat_profile.has_inclusive = true;
  flat_profile.has_calls = with_calls;
  const StackWeights stack_weights = weigh_stacks(profile);
  const auto weights =
      weigh_entries(frames, stack_weights, entry_of_frame, flat_profile.entries.size(), jobs);

  // Entries that no weighted stack reaches were filtered out.
  IdVector<EntryId, EntryId> renumbered(flat_profile.entries.size());
  IdVector<EntryId, FlatEntry> reached;
  reached.reserve(std::ranges::count(weights, true, &EntryWeight::reached));
  for (const EntryId id : flat_profile.entries.ids()) {
    if (!weights[id].reached) continue;
    renumbered[id] = reached.add(flat_profile.entries[id]);
    reached.back().self = weights[id].self;
    reached.back().inclusive = weights[id].inclusive;
  }
  flat_profile.entries = std::move(reached);
  if (with_calls) {
    for (const CallWeight& call : weigh_calls(frames, stack_weights, entry_of_frame, jobs)) {
      flat_profile.calls.push_back({renumbered[call.caller], renumbered[call.callee], call.weight});
    }
  }
}

Profile listing_as_profile(const FlatProfile& flat_profile) {
  Profile profile;
  profile.metadata = {.file = flat_profile.file,
                      .format = flat_profile.format,
                      .is_cut_short = flat_profile.is_cut_short};
  ProfileBuilder builder(profile);
  builder.add_sample_type(flat_profile.sample_type);
  const ContextId context = builder.context({});
  Weight listed = 0;
  for (const FlatEntry& entry : flat_profile.entries) {
    const std::string module(flat_profile.strings[entry.module]);
    const ModuleKind kind = entry.in_kernel ? ModuleKind::kernel : ModuleKind::user;
    // Not through the builder, so that functions keep the ids of their entries.
    const Frame frame{profile.functions.add(
        {.name = profile.strings.intern(flat_profile.strings[entry.name]),
         .file = profile.strings.intern(flat_profile.strings[entry.file]),
         .module = module.empty()
                       ? unknown_module
                       : builder.module({.path = module, .name = module, .kind = kind})})};
    if (entry.self == 0) continue;
    const LocationId location = builder.location({}, {&frame, 1});
    builder.add_row(profile.stacks.intern({&location, 1}), context, {&entry.self, 1});
    add_weight(listed, entry.self);
  }
  state_frame_kinds(profile);
  profile.events.resize(1);
  profile.events.front().name = flat_profile.sample_type.name;
  profile.events.front().filtered_out.assign(1, flat_profile.total - listed);
  return profile;
}

}  // namespace proflens
