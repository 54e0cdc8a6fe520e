#include "views/top/peek.h"

#include <fmt/core.h>

#include <algorithm>

#include "query/pattern.h"

namespace proflens {

TopOptions options_for_peek(TopOptions options) {
  options.with_calls = true;
  options.node_count = 0;
  options.node_fraction = options.edge_fraction = 0;
  return options;
}

void list_only(const std::string& sought, size_t max_rows, const std::string& file, TopView& view) {
  const bool is_name = std::ranges::count(view.rows, sought, &TopRow::label) > 0;
  const SearchPattern pattern(sought);
  size_t found = 0;
  for (TopRow& row : view.rows) {
    row.is_listed = (is_name ? row.label == sought : pattern.found_in(row.label)) &&
                    (max_rows == 0 || found < max_rows);
    if (row.is_listed) ++found;
  }
  if (found == 0)
    throw Error::in_file(file, fmt::format("no function with samples matches '{}'", sought));
}

}  // namespace proflens
