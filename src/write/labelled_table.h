// Tables for reports that have several, and more columns for machines than for people.
#pragma once

#include "write/table.h"

namespace proflens {

struct LabelledCell {
  std::string_view key;
  std::string_view heading;  // empty to leave it out of text
  Cell cell;
};
using LabelledRow = std::vector<LabelledCell>;

inline Cell percent_cell(double share) { return Percent{100 * share}; }
inline Cell count_cell(size_t count) { return static_cast<int64_t>(count); }
Cell cell_if(bool known, const Cell& cell);

// A table whose columns are those of `row_of(item)`, also when there are no items.
template <class Items, class RowOf>
Table labelled_table(const Items& items, const RowOf& row_of) {
  Table table;
  for (const LabelledCell& field : row_of(typename Items::value_type{})) {
    table.columns.push_back({std::string(field.key), std::string(field.heading)});
  }
  for (const auto& item : items) {
    auto& cells = table.rows.emplace_back();
    for (LabelledCell& field : row_of(item)) cells.push_back(std::move(field.cell));
  }
  return table;
}

// Without the columns that have no heading or no content, and with numbers to six digits.
void write_reading_table(Output& out, Table table);
// Pads a column's text so that it ends in line.
void align_right(Table& table, size_t column);

}  // namespace proflens
