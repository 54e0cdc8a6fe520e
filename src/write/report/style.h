#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyze/report/options.h"

namespace proflens {

struct ReportColumn {
  ReportField field{};
  size_t forced_width = 0;  // 0 to fit the contents
  bool elided = false;      // a filter has fixed its value
};

struct ReportStyle {
  std::vector<ReportColumn> columns;
  bool overhead_is_self = false;  // the heading beside Children
  std::optional<std::string> separator;
  bool quiet = false;
  bool verbose = false;
  bool colour = false;
  bool graphs_skip_own_symbol = false;  // the rows are sorted by it, so it would only repeat
  std::string time_slices;              // --time, as typed
};

// Appends `text`, which shows `percent`, in red or green if that is large enough.
void append_coloured(std::string& line, std::string_view text, double percent, bool colour);

}  // namespace proflens
