#include "query/summarize.h"

#include "model/flat_profile.h"
#include "model/profile_builder.h"
#include "query/frame_weights.h"

namespace proflens {
namespace {

// The entry of each of Profile::frames.
std::vector<EntryId> add_entries(const Profile& profile, Granularity granularity,
                                 Summary& summary) {
  std::vector<EntryId> entry_of_frame(profile.frames.size());
  SummaryBuilder builder(summary);
  for (const LocationId location : profile.locations.ids()) {
    size_t frame_index = profile.locations[location].first_frame;
    for (const Frame& frame : profile.frames_of(location)) {
      entry_of_frame[frame_index++] =
          builder.entry(entry_for(profile, frame, granularity, summary.strings));
    }
  }
  return entry_of_frame;
}

}  // namespace

SummaryEntry entry_for(const Profile& profile, const Frame& frame, Granularity granularity,
                       StringPool& strings) {
  const Function& function = profile.functions[frame.function];
  const Module& module = profile.modules[function.module];
  const auto copy = [&](StringId id) { return strings.intern(profile.strings[id]); };
  const StringId module_name =
      function.module == unknown_module ? StringId{} : strings.intern(module.name);
  const bool in_kernel = is_kernel(module.kind);
  if (granularity == Granularity::module) {
    return {.name = strings.intern(module.name), .module = module_name, .in_kernel = in_kernel};
  }
  const bool by_function = granularity == Granularity::function;
  const StringId file = copy(by_function || frame.file == StringId{} ? function.file : frame.file);
  return {.name = copy(function.name),
          .file = file,
          .module = module_name,
          .line = by_function ? 0 : frame.line,
          .in_kernel = in_kernel};
}

Measure shown_measure(const Profile& profile) {
  Measure measure = profile.measures[profile.measure];
  if (measure.name == "period" && profile.events.size() == 1) {
    measure.name = profile.events.front().name;
  }
  return measure;
}

Summary summarize(const Profile& profile, Granularity granularity, bool with_calls, unsigned jobs) {
  Summary summary;
  const std::vector<EntryId> entry_of_frame = add_entries(profile, granularity, summary);
  weigh_summary(summary, profile, entry_of_frame, with_calls, jobs);
  return summary;
}

void weigh_summary(Summary& summary, const Profile& profile,
                   std::span<const EntryId> entry_of_frame, bool with_calls, unsigned jobs) {
  summary.file = profile.origin.file;
  summary.format = profile.origin.format;
  summary.measure = shown_measure(profile);
  summary.total = profile.total(profile.measure);
  summary.is_cut_short = profile.origin.is_cut_short;
  summary.has_self = summary.has_inclusive = true;
  summary.has_calls = with_calls;
  const StackWeights stack_weights = weigh_stacks(profile);
  const auto weights =
      weigh_entries(profile, stack_weights, entry_of_frame, summary.entries.size(), jobs);

  // Entries that no weighted stack reaches were filtered out.
  IdVector<EntryId, EntryId> renumbered(summary.entries.size());
  IdVector<EntryId, SummaryEntry> reached;
  for (const EntryId id : summary.entries.ids()) {
    if (!weights[id].reached) continue;
    renumbered[id] = reached.add(summary.entries[id]);
    reached.back().self = weights[id].self;
    reached.back().inclusive = weights[id].inclusive;
  }
  summary.entries = std::move(reached);
  if (with_calls) {
    for (const CallWeight& call : weigh_calls(profile, stack_weights, entry_of_frame, jobs)) {
      summary.calls.push_back({renumbered[call.caller], renumbered[call.callee], call.weight});
    }
  }
}

Profile listing_as_profile(const Summary& summary) {
  Profile profile;
  profile.origin = {
      .file = summary.file, .format = summary.format, .is_cut_short = summary.is_cut_short};
  ProfileBuilder builder(profile);
  builder.add_measure(summary.measure);
  const ContextId context = builder.context({});
  Weight listed = 0;
  for (const SummaryEntry& entry : summary.entries) {
    const std::string module(summary.strings[entry.module]);
    const ModuleKind kind = entry.in_kernel ? ModuleKind::kernel : ModuleKind::user;
    // Not through the builder, so that functions keep the ids of their entries.
    const Frame frame{profile.functions.add(
        {.name = profile.strings.intern(summary.strings[entry.name]),
         .file = profile.strings.intern(summary.strings[entry.file]),
         .module = module.empty()
                       ? unknown_module
                       : builder.module({.path = module, .name = module, .kind = kind})})};
    if (entry.self == 0) continue;
    const LocationId location = builder.location({}, {&frame, 1});
    builder.add_row(profile.stacks.intern({&location, 1}), context, {&entry.self, 1});
    add_weight(listed, entry.self);
  }
  profile.events.resize(1);
  profile.events.front().name = summary.measure.name;
  profile.events.front().filtered_out.assign(1, summary.total - listed);
  return profile;
}

}  // namespace proflens
