#include "read/delimited_table.h"

#include <csv.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t table_head_bytes = 8192;
constexpr uint64_t most_title_lines = 100;

std::string column_name_of(std::string_view heading) {
  std::string name = lower_case(heading);
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
}

std::optional<TableHeader> table_header_in(std::string_view line, std::string_view column) {
  if (!contains(column_name_of(line), column)) return std::nullopt;
  FieldSplitter splitter;
  for (const char separator : {',', '\t', ';', '|'}) {
    if (!splitter.split(line, separator) || splitter.fields().size() < 2) continue;
    TableHeader header{separator};
    for (const std::string_view field : splitter.fields()) {
      header.names.push_back(column_name_of(field));
    }
    while (!header.names.empty() && header.names.back().empty()) header.names.pop_back();
    if (header.find(column)) return header;
  }
  return std::nullopt;
}

// A blank row, a line that a console draws, or its count of rows.
bool is_table_decoration(std::string_view line) {
  if (line.find_first_not_of(" \t,;|\"+-=:") == std::string_view::npos) return true;
  static const RE2 row_count(R"(\(\d+ rows?\)|\d+ rows? in set.*)");
  return (line.front() == '(' || line.back() == ')') && RE2::FullMatch(line, row_count);
}

bool has_decimal_comma(std::string_view field) {
  static const RE2 decimal(R"(\d+,\d+ ?%?)");
  return contains(field, ",") && RE2::FullMatch(field, decimal);
}

// The number without thousands separators and with a decimal point; empty if it is ambiguous.
std::string without_local_marks(std::string_view field, bool comma_is_decimal) {
  static const RE2 one_group(R"([1-9]\d{0,2}[.,]\d{3})");
  static const RE2 comma_groups(R"([1-9]\d{0,2}(,\d{3})+(\.\d*)?)");
  static const RE2 point_groups(R"([1-9]\d{0,2}(\.\d{3})+(,\d*)?)");
  std::string number(field);
  if (!comma_is_decimal && !contains(field, ",") && std::ranges::count(field, '.') < 2)
    return number;
  if (RE2::FullMatch(number, one_group)) return {};
  if (RE2::FullMatch(number, comma_groups)) std::erase(number, ',');
  if (RE2::FullMatch(number, point_groups)) std::erase(number, '.');
  std::ranges::replace(number, ',', '.');
  return number;
}

}  // namespace

bool FieldSplitter::split(std::string_view line, char separator) {
  fields_.clear();
  for (std::string_view rest = line;;) {
    const size_t end = rest.find(separator);
    fields_.push_back(trim(rest.substr(0, end)));
    if (fields_.back().starts_with('"')) return split_quoted(line, separator);
    if (end == std::string_view::npos) return true;
    rest.remove_prefix(end + 1);
  }
}

bool FieldSplitter::split_quoted(std::string_view line, char separator) {
  const auto on_field = [](void* bytes, size_t size, void* fields) {
    static_cast<std::vector<std::string>*>(fields)->emplace_back(
        std::string_view(static_cast<const char*>(bytes), size));
  };
  unquoted_.clear();
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser, line.size() + 1);
  const bool valid =
      csv_parse(&parser, line.data(), line.size(), on_field, nullptr, &unquoted_) == line.size() &&
      csv_fini(&parser, on_field, nullptr, &unquoted_) == 0;
  csv_free(&parser);
  fields_.clear();
  for (const std::string& field : unquoted_) fields_.push_back(trim(field));
  return valid;
}

std::optional<size_t> TableHeader::find(std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::optional<TableHeader> peek_table_header(Input& input, std::string_view column) {
  std::string_view head = without_byte_order_mark(input.peek(table_head_bytes));
  if (head.find('\0') != std::string_view::npos) return std::nullopt;
  for (uint64_t line = 0; line < most_title_lines && !head.empty(); ++line) {
    const size_t end = std::min(head.find_first_of("\r\n"), head.size() - 1) + 1;
    if (auto header = table_header_in(trim(head.substr(0, end)), column)) return header;
    head.remove_prefix(end);
  }
  return std::nullopt;
}

DelimitedTable::DelimitedTable(Input& input, std::string_view key_column) : lines_(input) {
  while (header_.names.empty()) {
    const auto line = lines_.next();
    if (!line || lines_.line_number() > most_title_lines) {
      throw Error::in_file(input.name(), fmt::format("no header with a column '{}'", key_column));
    }
    header_ = table_header_in(*line, key_column).value_or(TableHeader{});
    header_line_ = *line;
  }
  HashSet<std::string_view> seen;
  for (const std::string& name : header_.names) {
    if (!name.empty() && !seen.insert(name).second) {
      throw error(fmt::format("the header has the column '{}' twice", name));
    }
  }
}

size_t DelimitedTable::column(std::string_view name) const {
  if (const auto found = header_.find(name)) return *found;
  throw error(fmt::format("the header has no column '{}'", name));
}

bool DelimitedTable::next_row() {
  std::optional<std::string_view> line = lines_.next();
  while (line && (is_table_decoration(*line) || *line == header_line_)) line = lines_.next();
  if (!line) return false;
  if (!splitter_.split(*line, header_.separator)) throw error("a quote is misplaced or not closed");
  const auto fields = splitter_.fields();
  for (size_t extra = header_.names.size(); extra < fields.size(); ++extra) {
    if (fields[extra].empty()) continue;
    throw error(fmt::format("{} fields, but the header has {}; quote a field that holds '{}'",
                            fields.size(), header_.names.size(), header_.separator));
  }
  return true;
}

std::string_view DelimitedTable::text(size_t column) const {
  const std::string_view field = splitter_.fields()[column];
  if (field == "NULL" || field == "\\N") return {};
  return field.starts_with('\'') && field.find_first_of("=+-@") == 1 ? field.substr(1) : field;
}

long double DelimitedTable::number(size_t column) const {
  std::string_view field = text(column);
  if (const auto whole = parse_integer<uint64_t>(field)) return static_cast<long double>(*whole);
  const bool is_percent = field.ends_with('%');
  if (is_percent) field = trim(field.substr(0, field.size() - 1));
  // Semicolons separate fields where the comma is the decimal mark; with tabs, the row may show it.
  const bool comma_is_decimal =
      header_.separator == ';' ||
      (header_.separator == '\t' && std::ranges::any_of(splitter_.fields(), has_decimal_comma));
  const std::string plain = without_local_marks(field, comma_is_decimal);
  const auto value = parse_decimal(plain);
  if (value && *value >= 0) return is_percent ? *value / 100 : *value;
  throw error(fmt::format(
      "{} is '{}', {}", header_.names[column], text(column),
      plain.empty() && !field.empty()
          ? "which may be a decimal or in thousands; save with commas between fields, a decimal "
            "point and no thousands separators"
          : "not a number of 0 or more"));
}

}  // namespace proflens
