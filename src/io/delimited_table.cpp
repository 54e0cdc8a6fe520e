#include "io/delimited_table.h"

#include <csv.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t decimal_evidence_bytes = size_t{128} << 10;
constexpr uint64_t max_title_lines = 100;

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
  return (line.front() == '(' || line.back() == ')') &&
         RE2::FullMatch({line.data(), line.size()}, row_count);
}

}  // namespace

// libcsv copies a byte at a time, so it is kept for the rows that have a quoted field.
bool FieldSplitter::split(std::string_view line, char separator, LineReader* more_lines) {
  fields_.clear();
  for (std::string_view rest = line;;) {
    const size_t end = rest.find(separator);
    fields_.push_back(trim(rest.substr(0, end)));
    if (fields_.back().starts_with('"')) return split_quoted(line, separator, more_lines);
    if (end == std::string_view::npos) return true;
    rest.remove_prefix(end + 1);
  }
}

bool FieldSplitter::split_quoted(std::string_view line, char separator, LineReader* more_lines) {
  struct Row {
    std::vector<std::string>& fields;
    bool has_ended = false;
  } row{unquoted_};
  const auto on_field = [](void* bytes, size_t size, void* state) {
    static_cast<Row*>(state)->fields.emplace_back(
        std::string_view(static_cast<char*>(bytes), size));
  };
  const auto on_end = [](int /*mark*/, void* state) { static_cast<Row*>(state)->has_ended = true; };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> release(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  size_t row_bytes = 0;
  const auto feed = [&](std::string_view text) {
    row.has_ended = false;
    row_bytes += text.size();
    csv_set_blk_size(&parser, row_bytes + 1);  // so that its buffer doubles
    return row_bytes <= limits::line_bytes &&
           csv_parse(&parser, text.data(), text.size(), on_field, on_end, &row) == text.size();
  };
  unquoted_.clear();
  std::optional<std::string_view> next = line;
  while (next && feed(*next) && feed("\n") && !row.has_ended) {
    next = more_lines != nullptr ? more_lines->next() : std::nullopt;
  }
  fields_.clear();
  for (const std::string& field : unquoted_) fields_.push_back(trim(field));
  return row.has_ended && csv_error(&parser) == CSV_SUCCESS;
}

bool ListReader::next_row() {
  while (const auto line = lines_.next()) {
    line_ = trim(*line);
    if (line_.starts_with('#')) continue;
    for (const char separator : separators_ + ' ') {
      separator_ = separator;
      const bool is_valid = splitter_.split(line_, separator);
      fields_.assign(splitter_.fields().begin(), splitter_.fields().end());
      if (!is_valid) fields_ = {line_};
      if (fields_.size() > 1) break;
    }
    std::erase(fields_, "");
    if (!fields_.empty()) return true;
  }
  return false;
}

std::optional<size_t> TableHeader::find(std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::optional<TableHeader> peek_table_header(Input& input, std::string_view column) {
  for (const std::string_view line : head_lines(input)) {
    if (auto header = table_header_in(trim(line), column)) return header;
  }
  return std::nullopt;
}

DelimitedTable::DelimitedTable(Input& input, std::string_view key_column)
    : file_(input.name()), head_(input.peek(decimal_evidence_bytes)), lines_(input) {
  while (header_.names.empty()) {
    const auto line = lines_.next();
    if (!line || lines_.line_number() > max_title_lines) {
      throw Error::in_file(
          input.name(),
          fmt::format(
              "no header with a column '{}'{}", key_column,
              line ? fmt::format("; the limit is {} lines above it", max_title_lines - 1) : ""));
    }
    header_ = table_header_in(*line, key_column).value_or(TableHeader{});
    header_line_ = *line;
    row_line_ = lines_.line_number();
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
  row_line_ = lines_.line_number();
  if (!splitter_.split(*line, header_.separator, &lines_))
    throw error("a quote is misplaced or not closed");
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

// Decided once, by what the opening rows prove.
std::optional<char> DelimitedTable::decimal_mark() const {
  if (evidence_) return evidence_->mark();
  DecimalMarkEvidence& evidence = evidence_.emplace();
  FieldSplitter splitter;
  std::vector<std::string_view> lines = split(head_, line_end_of(head_));
  if (head_.size() == decimal_evidence_bytes) lines.pop_back();  // only a part of it is there
  for (const std::string_view line : lines) {
    if (!splitter.split(line, header_.separator) || splitter.fields().size() < 2) continue;
    for (const std::string_view field : splitter.fields()) evidence.add(field);
  }
  return evidence.mark();
}

long double DelimitedTable::number(size_t column) const {
  std::string_view field = text(column);
  if (const auto whole = parse_integer<uint64_t>(field)) return static_cast<long double>(*whole);
  const bool is_percent = field.ends_with('%');
  if (is_percent) field = trim(field.substr(0, field.size() - 1));
  // Where the comma is the decimal mark, programs put semicolons or tabs between fields.
  const bool may_be_local = header_.separator == ';' || header_.separator == '\t';
  std::optional<double> value = parse_decimal(field);
  if (!value || may_be_local) {
    const bool is_doubtful = has_doubtful_mark(field);
    value = parse_local_number(field, is_doubtful ? decimal_mark() : std::nullopt);
    if (is_doubtful && !value) {
      throw error(fmt::format(
          "{} is '{}', which may be a decimal or in thousands; save with commas between "
          "fields, a decimal point and no thousands separators",
          header_.names[column], text(column)));
    }
  }
  if (value && *value >= 0) return is_percent ? *value / 100 : *value;
  throw error(
      fmt::format("{} is '{}', not a number of 0 or more", header_.names[column], text(column)));
}

}  // namespace proflens
