#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/output.h"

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

}  // namespace proflens
