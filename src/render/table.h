// Tables for reports that have several, and more columns for machines than for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "io/output.h"

namespace proflens {

enum class TableFormat : uint8_t { text, csv, json };

// 0 to 100. Text shows two decimals and a percent sign; CSV and JSON keep more, without the sign.
struct Percent {
  double value;
};

using Cell = std::variant<std::monostate, std::string, int64_t, double, Percent>;

struct Column {
  std::string key;      // for CSV and JSON: lower_case_with_underscores
  std::string heading;  // for text
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

// JSON is an array with one object a row.
void write_table(Output& out, const Table& table, TableFormat format);

// As a text table shows it.
std::string cell_text(const Cell& cell);
// A JSON value. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);
std::string json_value(const Cell& cell);
// A CSV field, with an apostrophe before text that a spreadsheet would run as a formula.
std::string csv_field(std::string_view text);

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
