#include "apps/proflens/visual_input.h"

#include <fmt/format.h>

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

std::vector<PageFlag> choosing_flags(const LoadOptions& load) {
  const Filters& filters = load.filters;
  std::vector<PageFlag> flags;
  const auto add = [&](Option option, const std::string& value) {
    if (!value.empty()) flags.push_back({option, value});
  };
  const auto add_list = [&](Option option, const auto& values) {
    add(option, fmt::to_string(fmt::join(values, ",")));
  };
  if (load.wall) flags.push_back({Option::wall});
  add(Option::event, load.event);
  add(Option::sample_index, load.sample_index);
  for (const std::string& condition : load.selection.where) add(Option::where, condition);
  add(Option::since, load.selection.since);
  add(Option::until, load.selection.until);
  add(Option::focus, filters.focus);
  add(Option::ignore, filters.ignore);
  add(Option::hide, filters.hide);
  add(Option::show, filters.show);
  for (const std::string& condition : filters.tag_focus) add(Option::tagfocus, condition);
  for (const std::string& condition : filters.tag_ignore) add(Option::tagignore, condition);
  add_list(Option::comms, filters.comms);
  add_list(Option::pid, filters.pids);
  add_list(Option::tid, filters.tids);
  add_list(Option::dsos, filters.dsos);
  add_list(Option::symbols, filters.symbols);
  add_list(Option::cpu, filters.cpus);
  add(Option::time, filters.time_text);
  if (filters.inlines == false) flags.push_back({Option::no_inline});
  if (load.short_names) flags.push_back({Option::short_names});
  return flags;
}

PageNotes page_notes(const LoadOptions& load, const Diagnostics& diagnostics) {
  return {.flags = choosing_flags(load), .messages = diagnostics.messages()};
}

}  // namespace proflens
