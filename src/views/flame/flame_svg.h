#pragma once

#include <string>
#include <vector>

#include "io/output.h"
#include "query/call_tree/path_explorer.h"
#include "views/flame/flame_colors.h"

namespace proflens {

struct FlamePicture {
  std::string title;
  std::vector<std::string> notes;  // paragraphs below the title
  bool icicle = false;             // the root at the top
  bool pruned = false;             // some boxes were too narrow to keep
  Weight least = 1;                // that a box has
  Coloring coloring;               // unused in a comparison
  std::vector<FlameBox> boxes;
};

// A picture in any viewer; in a browser also with zoom and search.
void write_flame_svg(Output& out, const PathProfile& paths, const FlamePicture& picture,
                     unsigned jobs);

}  // namespace proflens
