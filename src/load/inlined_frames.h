// A pattern such as --focus must find an inlined function even in a view that does not show it. So
// all inlined frames are looked up, and those that the view did not ask for are folded away again
// after the filters: `grow` inlined in `insert` passes `--focus grow`, and is shown as `insert`.
#pragma once

#include <span>
#include <vector>

#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

ReadOptions with_all_inlines(ReadOptions read_options);

// Of those that have no frames yet. Frames that came with the input stay as they are.
std::vector<LocationId> locations_shown_without_inlines(const Profile& profile,
                                                        const ReadOptions& read_options);

// Leaves each one frame, as if none were inlined: the outermost function, at the innermost line.
void fold_inlined_frames(Profile& profile, std::span<const LocationId> locations);

}  // namespace proflens
