// A function's key is its name and source file, without what differs from build to build.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"
#include "model/summary.h"

namespace proflens {

struct Rewrite {
  std::string from;
  std::string to;
};

struct KeyRules {
  std::vector<Rewrite> rewrites;  // of names and paths, in order
  bool chromeos_boards = false;
  bool ignore_files = false;
};

std::string key_name(std::string_view name, std::string_view file, const KeyRules& rules);
std::string key_file(std::string_view file, const KeyRules& rules);

// Replaces names and files by their keys, without merging the functions that become equal.
// Doing so before summarizing counts a function once in a stack that also holds its clone.
void apply_key_rules(Profile& profile, const KeyRules& rules);
void apply_key_rules(Summary& summary, const KeyRules& rules);

}  // namespace proflens
