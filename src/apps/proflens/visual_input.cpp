#include "apps/proflens/visual_input.h"

#include "query/events.h"
#include "query/summarize.h"

namespace proflens {

FunctionGroups VisualInput::groups(const GroupRules& rules) const {
  return std::visit([&](const auto& source) { return group_functions(paths, source, rules); },
                    data);
}

VisualInput load_visual_input(Loader& loader, const std::string& path,
                              const ReadOptions& read_options) {
  auto [data, binaries] = loader.load_with_binaries(path, read_options);
  VisualInput input{std::move(data), std::move(binaries)};
  if (auto* profile = std::get_if<Profile>(&input.data)) {
    join_event_halves(*profile);
    input.paths = path_profile(*profile, loader.options().jobs);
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
  return paths.comparison == PathComparison::by_share ? "Colours compare shares of each total."
                                                      : "";
}

void add_page_notes(ProfilePage& page, Diagnostics& diagnostics) {
  const std::string caveat = drawing_caveat(page.paths);
  if (!caveat.empty()) page.notes.push_back(caveat);
  for (std::string& message : diagnostics.messages()) page.notes.push_back(std::move(message));
}

}  // namespace proflens
