// Tables of text, as scripts, spreadsheets and SQL consoles save them. All of these are one table:
//
//   function,inclusive_count     Export of 31 January           +----------+-----------------+
//   "f(a, b)",1234.5             Function;Inclusive Count       | function | inclusive_count |
//                                f(a, b);1.234,5                | f(a, b)  |          1234.5 |
//
// The header, found by a column's name, settles the separator, and the opening rows the decimal
// mark, each once for the file.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.h"
#include "io/local_number.h"

namespace proflens {

// Splits a row of CSV, whose fields may be quoted. The views last until the next call.
class FieldSplitter {
 public:
  // False when a quote is misplaced or never closed. A quoted field may go on in `more_lines`.
  bool split(std::string_view line, char separator, LineReader* more_lines = nullptr);
  std::span<const std::string_view> fields() const { return fields_; }

 private:
  bool split_quoted(std::string_view line, char separator, LineReader* more_lines);

  std::vector<std::string_view> fields_;
  std::vector<std::string> unquoted_;
};

// A short list that a person types or a spreadsheet saves, with no header to tell its separator.
// Blank rows and # comments are skipped.
class ListReader {
 public:
  // A row is split at the first of `separators` that it has, or else at blanks.
  ListReader(Input& input, std::string_view separators) : lines_(input), separators_(separators) {}

  bool next_row();
  std::string_view line() const { return line_; }
  // Those that are not empty.
  const std::vector<std::string_view>& fields() const { return fields_; }
  bool is_split_at_blanks() const { return separator_ == ' '; }
  const LineReader& lines() const { return lines_; }

 private:
  LineReader lines_;
  std::string separators_;
  FieldSplitter splitter_;
  std::string_view line_;
  char separator_ = ' ';
  std::vector<std::string_view> fields_;
};

struct TableHeader {
  char separator = ',';
  std::vector<std::string> names;  // in lower case, with underscores between words

  std::optional<size_t> find(std::string_view name) const;
};

// The first of the opening lines of an input that has a column of this name. Only peeks.
std::optional<TableHeader> peek_table_header(Input& input, std::string_view column);

// Separated by commas, tabs, semicolons or bars, perhaps below a title. Blank rows and rules are
// skipped.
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

  uint64_t line_number() const { return row_line_; }  // on which the row begins
  Error error(std::string_view cause) const { return Error::at_line(file_, row_line_, cause); }

 private:
  std::optional<char> decimal_mark() const;

  std::string file_;
  std::string head_;  // of the input
  mutable std::optional<DecimalMarkEvidence> evidence_;
  LineReader lines_;
  FieldSplitter splitter_;
  TableHeader header_;
  std::string header_line_;
  uint64_t row_line_ = 0;
};

}  // namespace proflens
