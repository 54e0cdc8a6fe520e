#include "query/inlined_frames.h"

#include <algorithm>

#include "query/rows.h"

namespace proflens {
namespace {

// In folded stacks an inlined call is a location of its own.
bool is_inlined_call(const Profile& profile, LocationId id) {
  return profile.functions[profile.frames_of(id).back().function].kind == FrameKind::inlined;
}

}  // namespace

ReadOptions with_all_inlines(ReadOptions read_options) {
  read_options.inlines = true;
  read_options.inlines_only_unwound = false;
  return read_options;
}

ReadOptions with_chosen_inlines(ReadOptions read_options, std::optional<bool> inlines) {
  if (!inlines) return read_options;
  read_options.inlines = *inlines;
  read_options.inlines_only_unwound = false;
  return read_options;
}

std::vector<LocationId> locations_shown_without_inlines(const Profile& profile,
                                                        const ReadOptions& read_options) {
  std::vector<LocationId> found;
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = profile.locations[id];
    const bool shows_inlines =
        read_options.inlines && (!read_options.inlines_only_unwound || location.unwound);
    if (location.frame_count == 0 && !shows_inlines) found.push_back(id);
  }
  return found;
}

void fold_inlined_frames(Profile& profile, std::span<const LocationId> locations) {
  for (const LocationId id : locations) {
    const FunctionId outermost = profile.frames_of(id).back().function;
    Location& location = profile.locations[id];
    profile.frames[location.first_frame].function = outermost;
    location.frame_count = 1;
  }
}

void drop_inlined_frames(Profile& profile) {
  for (Location& location : profile.locations) {
    if (location.frame_count <= 1) continue;
    location.first_frame += location.frame_count - 1;
    location.frame_count = 1;
  }
  drop_from_stacks(profile, [&](LocationId id) { return is_inlined_call(profile, id); });
}

LocationId holder_of_leaf(const Profile& profile, Stack stack) {
  const auto holder =
      std::ranges::find_if_not(stack, [&](LocationId id) { return is_inlined_call(profile, id); });
  return holder != stack.end() ? *holder : stack.back();
}

}  // namespace proflens
