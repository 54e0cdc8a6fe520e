// The columns of an opreport listing, and how one row is split into them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace proflens {

enum class OpreportColumn : uint8_t { vma, samples, percent, skipped, source, image, app, symbol };

struct OpreportLayout {
  std::vector<OpreportColumn> columns;
  size_t count_columns = 0;  // one for each event, or for each CPU or thread of one event

  // A listing of images has right-aligned counts and no symbols.
  bool has_symbols() const { return columns.back() == OpreportColumn::symbol; }
};

// Nothing unless the line is made of column names.
std::optional<OpreportLayout> parse_opreport_heading(std::string_view line);
// For a listing that has no column names. Nothing unless the line is a row.
std::optional<OpreportLayout> infer_opreport_layout(std::string_view row);

struct OpreportCount {
  int64_t samples = 0;
  double percent = 0;
  size_t decimals = 0;  // of the percentage
};

struct OpreportRow {
  std::vector<OpreportCount> counts;
  uint64_t address = 0;
  std::string_view file;
  uint32_t line = 0;
  std::string_view image;
  std::string_view app;
  std::string_view symbol;
};

// Returns what was expected where the line stops making sense; empty if all is well.
std::string_view split_opreport_row(std::string_view line, const OpreportLayout& layout,
                                    OpreportRow& row);
// Whether it is the figures for one address, as --details lists under a symbol.
bool is_opreport_detail(std::string_view line, const OpreportLayout& layout);

}  // namespace proflens
