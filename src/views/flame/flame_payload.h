// What the SVG's script needs besides the boxes: labels to fit as it zooms, and for a search the
// stacks that have no boxes. It is an SvgData of web/src/state/types.js.
#pragma once

#include <string>

#include "views/flame/flame_svg.h"

namespace proflens {

std::string flame_payload(const PathProfile& paths, const FlamePicture& picture);

}  // namespace proflens
