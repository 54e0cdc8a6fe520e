#include "fleet/result_table.h"

#include "base/text.h"
#include "fleet/vectors.h"

namespace proflens {
namespace {

bool is_number_type(duckdb_type type) {
  return (type >= DUCKDB_TYPE_TINYINT && type <= DUCKDB_TYPE_DOUBLE) ||
         type == DUCKDB_TYPE_HUGEINT || type == DUCKDB_TYPE_UHUGEINT || type == DUCKDB_TYPE_DECIMAL;
}

// Whole numbers stay exact, whatever their type in SQL.
Cell number_cell(std::string text) {
  std::string_view digits = text;
  if (const size_t point = text.find('.');
      point != std::string::npos && text.find_first_not_of('0', point + 1) == std::string::npos) {
    digits = digits.substr(0, point);
  }
  if (const auto whole = parse_integer<int64_t>(digits)) return *whole;
  if (digits.find_first_of(".e") == std::string_view::npos) return std::string(digits);
  if (const auto number = parse_decimal(text)) return *number;
  return text;
}

}  // namespace

Table table_of(duckdb_result& types, duckdb_result& values) {
  Table table;
  table.rows.resize(duckdb_row_count(&values));
  for (idx_t column = 0; column < duckdb_column_count(&types); ++column) {
    const char* name = duckdb_column_name(&types, column);
    table.columns.push_back({name, name});
    const bool is_number = is_number_type(duckdb_column_type(&types, column));
    for (idx_t row = 0; row < table.rows.size(); ++row) {
      const OwnedText text(duckdb_value_varchar(&values, column, row), duckdb_free);
      Cell& cell = table.rows[row].emplace_back();
      if (text) cell = is_number ? number_cell(text.get()) : std::string(text.get());
    }
  }
  return table;
}

}  // namespace proflens
