#include "write/labelled_table.h"

#include <algorithm>

#include "base/text.h"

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

Table near_miss_table(const std::vector<NearMiss>& misses, std::array<std::string_view, 2> sides) {
  Table table;
  for (const auto& [side, what] : {std::pair{sides[0], "percent"},
                                   {sides[0], "function"},
                                   {sides[0], "file"},
                                   {sides[1], "function"},
                                   {sides[1], "file"}}) {
    table.columns.push_back({fmt::format("{}_{}", side, what), fmt::format("{} {}", side, what)});
  }
  table.columns.push_back({"remedy", "remedy"});
  for (const NearMiss& miss : misses) {
    table.rows.push_back({percent_cell(miss.share), miss.name, miss.file, miss.other_name,
                          miss.other_file, miss.remedy()});
  }
  return table;
}

void write_near_misses(Output& out, std::span<const NearMiss> misses,
                       std::array<std::string_view, 2> sides) {
  const auto write_line = [&](std::string_view lead, std::string_view label,
                              const std::string& text) {
    out.print("{:>7}  {:<9}  {}\n", lead, label, printable(trim(text)));
  };
  for (const NearMiss& miss : misses) {
    write_line(fmt::format("{:.2f}%", 100 * miss.share), sides[0], miss.name + "  " + miss.file);
    write_line("", sides[1], miss.other_name + "  " + miss.other_file);
    write_line("", "try", miss.remedy());
  }
}

}  // namespace proflens
