// Finds code that is the same but for where it is: a file in another checkout, or an anonymous
// function, which is named after its line, below a line that was added or removed.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/flat_profile.h"
#include "model/profile.h"

namespace proflens {

// What gives one input's functions the keys that they have in the others.
struct CodeMoves {
  HashMap<std::string, std::string> files;
  // By the file, once moved, and then by the name.
  HashMap<std::string, HashMap<std::string, std::string>> names;

  bool empty() const { return files.empty() && names.empty(); }
  void apply(FlatProfile& flat_profile) const;
  void apply(Profile& profile) const;
};

// One side's code in one file: the share of what is at each line.
using LineShares = std::map<int64_t, double>;
// Which line before is which line after. They are paired in order, as a text diff does.
std::map<int64_t, int64_t> pair_lines(const LineShares& before, const LineShares& after);

// The key rules have been applied. The first `before` inputs are one side, whose code takes the
// places that it has on the other. Returns the moves of each input; none makes two of its keys one.
std::vector<CodeMoves> find_moved_code(std::span<const FlatProfile* const> inputs, size_t before);

}  // namespace proflens
