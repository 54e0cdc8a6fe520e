#pragma once

#include <string>
#include <vector>

#include "views/report/options.h"
#include "views/report/tables.h"

namespace proflens {

// The widths, headings and cells of one table's columns. Widths count bytes, as perf's do.
class ReportCells {
 public:
  ReportCells(const ReportInput& input, const ReportStyle& style, const ReportTable& table);

  size_t width(const ReportColumn& column) const;
  std::string heading(const ReportColumn& column) const;
  // Some cells come padded to their width and some do not, which shows in the last column.
  void append(std::string& line, const ReportColumn& column, ReportEntryId entry) const;

 private:
  void measure_entries();
  void measure_frame(const FrameOccurrence& occurrence);
  void measure_context(const Context& context);
  void widen(ReportField field, size_t width);
  std::string_view title(ReportField field) const;
  void append_amounts(std::string& line, const ReportColumn& column, ReportEntryId entry) const;
  void append_key(std::string& line, ReportField key, const FrameOccurrence& occurrence,
                  size_t width) const;
  void append_symbol(std::string& line, const FrameOccurrence& occurrence, size_t width) const;

  const ReportInput& input_;
  const ReportStyle& style_;
  const ReportTable& table_;
  bool widens_for_unresolved_;
  std::vector<size_t> widths_ = std::vector<size_t>(report_fields().size());
};

// A key's value as text, with the words that stand in where there is none.
std::string key_text(const ReportInput& input, ReportField key, const FrameOccurrence& occurrence);

}  // namespace proflens
