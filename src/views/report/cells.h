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

  // Of one of the style's own columns.
  size_t width(const ReportColumn& column) const {
    return column_widths_[&column - style_.columns.data()];
  }
  // A label that no row of this table has.
  bool is_for_other_events(const ReportColumn& column) const;
  std::string heading(const ReportColumn& column) const;
  // Some cells come padded to their width and some do not, which shows in the last column.
  void append(std::string& line, const ReportColumn& column, ReportEntryId entry) const;

 private:
  void measure_entries();
  size_t measure_column(const ReportColumn& column) const;
  size_t value_width(ReportField key, const FrameOccurrence& occurrence) const;
  void measure_frame(const FrameOccurrence& occurrence);
  void measure_context(const Context& context);
  void widen(ReportField field, size_t width);
  std::string_view title(ReportField field) const;
  void append_amounts(std::string& line, const ReportColumn& column, ReportEntryId entry) const;
  void append_key(std::string& line, ReportField key, ReportEntryId entry, size_t width) const;
  void append_symbol(std::string& line, const FrameOccurrence& occurrence, size_t width) const;

  const ReportInput& input_;
  const ReportStyle& style_;
  const ReportTable& table_;
  bool widens_for_unresolved_;
  std::vector<size_t> widths_ = std::vector<size_t>(report_fields().size());
  std::vector<size_t> column_widths_;
};

// A key's value as text, with the words that stand in where there is none.
std::string key_text(const ReportInput& input, ReportField key, const FrameOccurrence& occurrence);

// The same for an entry, of which some keys show a sum over its samples.
std::string entry_key_text(const ReportInput& input, ReportField key,
                           const FrameOccurrence& occurrence, Weight samples);

}  // namespace proflens
