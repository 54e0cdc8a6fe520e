// Whether inlined calls are frames is a choice of the query, whatever the input came with. Loading
// only spares itself the debug data where the answer is no.
//
// --focus and --ignore must find an inlined function even in a view that does not show it. So all
// inlined frames are looked up, and those that the view did not ask for are folded away again:
// `grow` inlined in `insert` passes `--focus grow`, and is shown as `insert`. --hide and --show
// come after that, or `--hide insert` would leave `grow` in its place.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

ReadOptions with_all_inlines(ReadOptions read_options);
// Overrules a view's default with Filters::inlines, if that is set.
ReadOptions with_chosen_inlines(ReadOptions read_options, std::optional<bool> inlines);

// Of those that have no frames yet. Frames that came with the input stay as they are.
std::vector<LocationId> locations_shown_without_inlines(const Profile& profile,
                                                        const ReadOptions& read_options);

// Leaves each one frame, as if none were inlined: the outermost function, at the innermost line.
void fold_inlined_frames(Profile& profile, std::span<const LocationId> locations);

// For frames that came with the input. As in pprof, the outermost stays, at the line of its call.
void drop_inlined_frames(Profile& profile);

// The location whose outermost function holds the sampled code: the leaf, unless that is an inlined
// call with a location of its own. The stack must not be empty.
LocationId holder_of_leaf(const Profile& profile, Stack stack);

}  // namespace proflens
