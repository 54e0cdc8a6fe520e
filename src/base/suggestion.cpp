#include "base/suggestion.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace proflens {
namespace {

// Two neighbours in the wrong order count as one slip.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t down = 1; down <= from.size(); ++down) {
    two_above.swap(above);
    above.swap(row);
    row[0] = down;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replace = above[at - 1] + (from[down - 1] == to[at - 1] ? 0 : 1);
      row[at] = std::min({replace, above[at] + 1, row[at - 1] + 1});
      if (down > 1 && at > 1 && from[down - 1] == to[at - 2] && from[down - 2] == to[at - 1]) {
        row[at] = std::min(row[at], two_above[at - 2] + 1);
      }
    }
  }
  return row.back();
}

// Letter case and leading dashes are not worth counting as slips.
std::string bare_spelling(std::string_view word) {
  return lower_case(word.substr(std::min(word.find_first_not_of('-'), word.size())));
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const std::string spelling = bare_spelling(typed);
  const auto distance = [&](const std::string& word) {
    return edit_distance(spelling, bare_spelling(word));
  };
  const auto completes = [&](const std::string& word) {
    return spelling.size() > 2 && bare_spelling(word).starts_with(spelling);
  };
  auto best = std::ranges::min_element(known, {}, distance);
  if (best == known.end()) return "";
  const size_t slips = distance(*best);
  if (slips > 1 && std::ranges::any_of(known, completes)) {
    best = std::ranges::find_if(known, completes);
  } else if (slips > std::min<size_t>(2, spelling.size() / 2)) {
    return "";
  }
  return "; did you mean " + *best + "?";
}

}  // namespace proflens
