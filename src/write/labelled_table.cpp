#include "write/labelled_table.h"

#include <algorithm>

namespace proflens {

Cell cell_if(bool known, const Cell& cell) { return known ? cell : Cell{}; }

void align_right(Table& table, size_t column) {
  std::string& heading = table.columns[column].heading;
  size_t width = heading.size();
  for (const auto& row : table.rows) {
    if (const auto* text = std::get_if<std::string>(&row[column])) {
      width = std::max(width, text->size());
    }
  }
  heading.insert(0, width - heading.size(), ' ');
  for (auto& row : table.rows) {
    if (auto* text = std::get_if<std::string>(&row[column]))
      text->insert(0, width - text->size(), ' ');
  }
}

void write_reading_table(Output& out, Table table) {
  Table shown{.rows = std::vector<std::vector<Cell>>(table.rows.size())};
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const auto is_empty = [&](const std::vector<Cell>& row) {
      const auto* text = std::get_if<std::string>(&row[column]);
      return text != nullptr ? text->empty() : row[column].index() == 0;
    };
    if (table.columns[column].heading.empty() || std::ranges::all_of(table.rows, is_empty))
      continue;
    shown.columns.push_back(table.columns[column]);
    bool has_reals = false;
    for (size_t row = 0; row < table.rows.size(); ++row) {
      Cell& cell = shown.rows[row].emplace_back(std::move(table.rows[row][column]));
      if (!std::holds_alternative<double>(cell)) continue;
      cell = fmt::format("{:.6g}", std::get<double>(cell));
      has_reals = true;
    }
    if (has_reals) align_right(shown, shown.columns.size() - 1);
  }
  write_table(out, shown, TableFormat::text);
}

}  // namespace proflens
