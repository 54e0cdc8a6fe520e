// A function's key is its name and source file, without what differs from build to build.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/flat_profile.h"
#include "model/profile.h"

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

// "f.isra.0" and "f [clone .cold]" are f.
std::string_view without_clone_suffixes(std::string_view name);
// With the rewrites alone applied.
std::string rewritten(std::string text, const KeyRules& rules);
std::string key_file(std::string_view file, const KeyRules& rules);

// Turns the ids of a pool's names and files into those of their keys.
class KeyInterner {
 public:
  KeyInterner(StringPool& strings, const KeyRules& rules) : strings_(strings), rules_(rules) {}

  void apply(StringId& name, StringId& file);
  void apply(FlatEntry& entry);
  // Leaves the file as it is, unless the name holds it.
  void apply_to_name(StringId& name, StringId& file);
  StringId file_key(StringId file);

 private:
  StringPool& strings_;
  const KeyRules& rules_;
  IdVector<StringId, StringId> files_;
};

// Replaces names and files by their keys, without merging the functions that become equal.
void apply_key_rules(Profile& profile, const KeyRules& rules);
void apply_key_rules(FlatProfile& flat_profile, const KeyRules& rules);

}  // namespace proflens
