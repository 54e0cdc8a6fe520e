#include "query/drop_frames.h"

#include <algorithm>

#include "query/pattern.h"

namespace proflens {
namespace {

// The expressions are written for names without parameters.
std::string_view before_parameter_list(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  for (size_t open = name.find('('); open != std::string_view::npos;
       open = name.find('(', open + 1)) {
    const std::string_view rest = name.substr(open);
    const bool is_call_operator =
        name.substr(0, open).ends_with("operator") && rest.starts_with("()");
    if (!is_call_operator && !rest.starts_with("(anonymous namespace)"))
      return name.substr(0, open);
  }
  return name;
}

IdVector<FunctionId, uint8_t> dropped_functions(const Profile& profile) {
  const auto whole_name = [&](const std::string& expression) {
    try {
      return FilterPattern("^(" + expression + ")$");
    } catch (const UsageError& problem) {
      throw Error::in_file(profile.metadata.file,
                           std::string("its frames to drop or keep: ") + problem.what());
    }
  };
  const FilterPattern drop = whole_name(profile.metadata.drop_frames);
  const FilterPattern keep = whole_name(profile.metadata.keep_frames);
  IdVector<FunctionId, uint8_t> dropped(profile.functions.size());
  for (const FunctionId id : dropped.ids()) {
    const std::string_view name = before_parameter_list(profile.name_of(id));
    dropped[id] = static_cast<uint8_t>(profile.functions[id].resolved && drop.found_in(name) &&
                                       !keep.found_in(name));
  }
  return dropped;
}

enum class LocationCut : uint8_t { none, callees, itself_too };

}  // namespace

void cut_dropped_frames(Profile& profile) {
  if (profile.metadata.drop_frames.empty()) return;
  const auto dropped = dropped_functions(profile);
  if (std::ranges::count(dropped, 1) == 0) return;

  IdVector<LocationId, LocationCut> cuts(profile.locations.size());
  for (const LocationId id : cuts.ids()) {
    Location& location = profile.locations[id];
    uint32_t lost = location.frame_count;
    while (lost > 0 && dropped[profile.frames_of(id)[lost - 1].function] == 0) --lost;
    if (lost == 0) continue;
    cuts[id] = lost == location.frame_count ? LocationCut::itself_too : LocationCut::callees;
    if (cuts[id] == LocationCut::itself_too) continue;
    location.first_frame += lost;
    location.frame_count -= lost;
  }

  StackTable shortened;
  for (Row& row : profile.rows) {
    const Stack stack = profile.stacks[row.stack];
    const auto is_cut = [&](LocationId id) { return cuts[id] != LocationCut::none; };
    auto end =
        std::find_if(std::find_if_not(stack.rbegin(), stack.rend(), is_cut), stack.rend(), is_cut);
    if (end != stack.rend() && cuts[*end] == LocationCut::callees) ++end;
    row.stack = shortened.intern(stack.last(end - stack.rbegin()));
  }
  profile.stacks = std::move(shortened);
}

}  // namespace proflens
