// --html for diff and cover.
#pragma once

#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "cli/command_line.h"
#include "load/loader.h"
#include "model/profile.h"
#include "views/diff/difference.h"

namespace proflens {

void add_html_flag(CommandLine& line, std::string& path, const std::string& help);
void save_page(const std::string& path, std::string_view text);

// What the runs of one side were made from, in the same order.
struct DiffPageSide {
  const std::vector<ProfiledRun>& runs;
  const std::vector<Profile>& profiles;
};
std::string diff_page_text(const Difference& difference, const DiffPageSide& before,
                           const DiffPageSide& after, const LoadOptions& load,
                           Diagnostics& diagnostics);

}  // namespace proflens
