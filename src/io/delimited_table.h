#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.h"

namespace proflens {

// Splits a line of CSV, whose fields may be quoted. The views last until the next call.
class FieldSplitter {
 public:
  // False when a quote is misplaced or never closed.
  bool split(std::string_view line, char separator);
  std::span<const std::string_view> fields() const { return fields_; }

 private:
  bool split_quoted(std::string_view line, char separator);

  std::vector<std::string_view> fields_;
  std::vector<std::string> unquoted_;
};

struct TableHeader {
  char separator = ',';
  std::vector<std::string> names;  // in lower case, with underscores between words

  std::optional<size_t> find(std::string_view name) const;
};

// The first of the opening lines of an input that has a column of this name. Only peeks.
std::optional<TableHeader> peek_table_header(Input& input, std::string_view column);

// A table with a header, as a script, a spreadsheet or a SQL console saves it: separated by
// commas, tabs, semicolons or bars, perhaps below a title. Blank rows and rules are skipped.
class DelimitedTable {
 public:
  // The header is the first line that has `key_column`.
  DelimitedTable(Input& input, std::string_view key_column);

  const TableHeader& header() const { return header_; }
  // Throws if there is no such column.
  size_t column(std::string_view name) const;

  bool next_row();
  bool row_is_short() const { return splitter_.fields().size() < header_.names.size(); }
  // Empty for SQL's NULL. Without the apostrophe that guards text from being run as a formula.
  std::string_view text(size_t column) const;
  // Not negative. Holds any 64-bit count exactly.
  long double number(size_t column) const;

  uint64_t line_number() const { return lines_.line_number(); }
  Error error(std::string_view cause) const { return lines_.error(cause); }

 private:
  char decimal_mark() const;

  std::string head_;  // of the input
  mutable std::optional<char> decimal_mark_;
  LineReader lines_;
  FieldSplitter splitter_;
  TableHeader header_;
  std::string header_line_;
};

}  // namespace proflens
