// What flame, html, tui and diff --html share.
#pragma once

#include <string>

#include "load/loader.h"
#include "page/profile_page.h"
#include "query/call_tree/path_profile.h"
#include "views/groups/function_groups.h"

namespace proflens {

struct VisualInput {
  AnyProfile data;
  BinaryStore binaries;
  PathProfile paths;

  FunctionGroups groups(const GroupRules& rules) const;
};
VisualInput load_visual_input(Loader& loader, const std::string& path,
                              const ReadOptions& read_options);

// A listing becomes stacks of one frame.
Profile as_profile(AnyProfile data);
// What a reader should know of a profile's stacks or a comparison's units; empty if nothing.
std::string drawing_caveat(const PathProfile& paths);
// That caveat and the warnings, since whoever is sent a page sees no terminal.
void add_page_notes(ProfilePage& page, Diagnostics& diagnostics);

}  // namespace proflens
