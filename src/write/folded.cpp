#include "write/folded.h"

#include <algorithm>

#include "base/text.h"
#include "query/named_stacks.h"
#include "render/weight_text.h"

namespace proflens {
namespace {

// The format has no escapes, so a name must not hold a separator or look like a comment.
std::string folded_frame_name(std::string_view name, std::string_view /*file*/) {
  std::string safe = printable(trim(name));
  std::ranges::replace(safe, ';', ':');
  const std::string_view first_word = std::string_view(safe).substr(0, safe.find(' '));
  if (first_word == "#" || first_word == "//") safe.insert(first_word.size(), "_");
  return safe.empty() ? "[unknown]" : safe;
}

}  // namespace

void write_folded(Output& out, const Profile& profile, unsigned jobs) {
  const NamedStacks stacks = name_stacks(profile, folded_frame_name, jobs);
  const int decimals = profile.sample_types[profile.sample_type].decimals;
  // Most of a line is the line before it, and stays in place.
  std::string line;
  std::vector<size_t> ends;
  for (const NamedStacks::Path& path : stacks.paths) {
    ends.resize(path.shared);
    line.resize(ends.empty() ? 0 : ends.back());
    for (size_t depth = path.shared; depth < path.frames.size(); ++depth) {
      if (!ends.empty()) line += ';';
      line += stacks.names[stacks.name_at(path, depth)];
      ends.push_back(line.size());
    }
    line += ' ';
    line += exact_decimal(path.weight, decimals);
    line += '\n';
    out.write(line);
  }
}

}  // namespace proflens
