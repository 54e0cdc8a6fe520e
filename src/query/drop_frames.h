#pragma once

#include "model/profile.h"

namespace proflens {

// Applies ProfileMetadata::drop_frames and keep_frames as pprof does: a stack is cut at its
// outermost frame whose whole name matches the first and not the second. Matching frames at the
// root are spared.
void cut_dropped_frames(Profile& profile);

}  // namespace proflens
