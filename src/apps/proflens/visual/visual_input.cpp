#include "apps/proflens/visual/visual_input.h"

#include "cli/choosing_flags.h"
#include "query/events.h"
#include "query/summarize.h"

namespace proflens {

FunctionGroups VisualInput::groups(const GroupRules& rules) const {
  return std::visit([&](const auto& source) { return group_functions(paths, source, rules); },
                    data);
}

VisualInput load_visual_input(Loader& loader, const InputSource& source,
                              const ReadOptions& read_options) {
  const bool dates_filtered = read_options.time_step > 0;
  ContextWeights unfiltered;
  std::vector<UnfilteredSample> all_samples;
  auto [data, binaries] =
      loader.load_with_binaries(source, read_options, [&](const Profile& profile) {
        if (dates_filtered) unfiltered = weigh_contexts(profile);
        if (read_options.samples) all_samples = unfiltered_samples(profile);
      });
  VisualInput input{std::move(data), std::move(binaries)};
  if (auto* profile = std::get_if<Profile>(&input.data)) {
    join_event_halves(*profile);
    input.paths = path_profile(*profile, loader.options().jobs);
    if (dates_filtered) date_filtered_weight(input.paths, *profile, unfiltered);
    if (read_options.samples) date_filtered_samples(input.paths, *profile, all_samples);
  } else {
    input.paths = path_profile(std::get<FlatProfile>(input.data));
  }
  return input;
}

Profile as_profile(AnyProfile data) {
  const auto* listing = std::get_if<FlatProfile>(&data);
  return listing != nullptr ? listing_as_profile(*listing) : std::get<Profile>(std::move(data));
}

std::string drawing_caveat(const PathProfile& paths) {
  if (!paths.has_self) return "This listing has only inclusive weights, so there is no graph.";
  if (paths.is_listing) return "This listing has no stacks, so the graph shows only self weights.";
  if (!paths.has_callers) return "The input has no stacks, so the graph has one level.";
  return paths.comparison == PathComparison::by_share
             ? "Changes are in shares of each side's total."
             : "";
}

PageNotes page_notes(const LoadOptions& load, const Diagnostics& diagnostics) {
  return {.flags = choosing_flags(load), .messages = diagnostics.messages()};
}

}  // namespace proflens
