#include "render/table.h"

#include <csv.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "render/json.h"

namespace proflens {
namespace {

std::string number_for_machines(const Cell& cell) {
  if (const auto* whole = std::get_if<int64_t>(&cell)) return std::to_string(*whole);
  if (const auto* percent = std::get_if<Percent>(&cell)) return number_for_machines(percent->value);
  const auto* real = std::get_if<double>(&cell);
  return real != nullptr && std::isfinite(*real) ? fmt::format("{}", *real) : "";
}

void write_text_table(Output& out, const Table& table) {
  std::vector<std::vector<std::string>> lines(1);
  std::vector<size_t> widths;
  std::vector<bool> is_text(table.columns.size());
  for (const Column& column : table.columns) {
    lines[0].push_back(printable(column.heading));
    widths.push_back(lines[0].back().size());
  }
  for (const auto& row : table.rows) {
    auto& line = lines.emplace_back();
    for (size_t column = 0; column < row.size(); ++column) {
      line.push_back(cell_text(row[column]));
      widths[column] = std::max(widths[column], line.back().size());
      if (std::holds_alternative<std::string>(row[column])) is_text[column] = true;
    }
  }
  for (const auto& line : lines) {
    std::string text;
    for (size_t column = 0; column < line.size(); ++column) {
      text += is_text[column] ? fmt::format("{:<{}}  ", line[column], widths[column])
                              : fmt::format("{:>{}}  ", line[column], widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    out.print("{}\n", text);
  }
}

void write_csv_table(Output& out, const Table& table) {
  for (const Column& column : table.columns) {
    out.print("{}{}", csv_field(column.key), &column == &table.columns.back() ? '\n' : ',');
  }
  for (const auto& row : table.rows) {
    for (const Cell& cell : row) {
      const auto* text = std::get_if<std::string>(&cell);
      out.write(text != nullptr ? csv_field(*text) : number_for_machines(cell));
      out.write(&cell == &row.back() ? "\n" : ",");
    }
  }
}

void write_json_table(Output& out, const Table& table) {
  std::vector<std::string> keys;
  keys.reserve(table.columns.size());
  for (const Column& column : table.columns) keys.push_back(json_string(column.key));
  out.write("[");
  for (const auto& row : table.rows) {
    out.write(&row == table.rows.data() ? "\n{" : ",\n{");
    for (size_t column = 0; column < row.size(); ++column) {
      out.print("{}{}:{}", column == 0 ? "" : ",", keys[column], json_value(row[column]));
    }
    out.write("}");
  }
  out.write("\n]\n");
}

}  // namespace

void write_table(Output& out, const Table& table, TableFormat format) {
  switch (format) {
    case TableFormat::text: write_text_table(out, table); break;
    case TableFormat::csv: write_csv_table(out, table); break;
    case TableFormat::json: write_json_table(out, table); break;
  }
}

std::string cell_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  if (const auto* real = std::get_if<double>(&cell)) {
    const bool is_small = *real != 0 && std::abs(*real) < 0.1;
    return is_small ? fmt::format("{:.3g}", *real) : fmt::format("{:.2f}", *real);
  }
  if (const auto* share = std::get_if<Percent>(&cell)) return fmt::format("{:.2f}%", share->value);
  return number_for_machines(cell);
}

std::string json_string(std::string_view text) { return json_text(text); }

std::string json_value(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return json_string(*text);
  const std::string number = number_for_machines(cell);
  return number.empty() ? "null" : number;
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  if (field.find_first_of("=+-@") == 0) field = '\'' + field;
  if (field.find_first_of(",\"") == std::string::npos) return field;
  std::string quoted(csv_write(nullptr, 0, field.data(), field.size()), '\0');
  csv_write(quoted.data(), quoted.size(), field.data(), field.size());
  return quoted;
}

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
