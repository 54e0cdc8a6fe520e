// What flame, html, tui and diff --html share.
#pragma once

#include <string>

#include "load/loader.h"
#include "page/page.h"
#include "query/call_tree/path_profile.h"
#include "views/groups/function_groups.h"

namespace proflens {

struct VisualInput {
  AnyProfile data;
  BinaryStore binaries;
  PathProfile paths;

  FunctionGroups groups(const GroupRules& rules) const;
};
VisualInput load_visual_input(Loader& loader, const InputSource& source,
                              const ReadOptions& read_options);

// A listing becomes stacks of one frame.
Profile as_profile(AnyProfile data);
// What a reader should know of a profile's stacks or a comparison's units; empty if nothing.
std::string drawing_caveat(const PathProfile& paths);
// The choosing_flags(), and the warnings and notes so far.
PageNotes page_notes(const LoadOptions& load, const Diagnostics& diagnostics);

}  // namespace proflens
