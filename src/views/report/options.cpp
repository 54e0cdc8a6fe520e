#include "views/report/options.h"

#include <cmath>

namespace proflens {

std::string_view ReportOptions::title_of(ReportField field) const {
  if (spec_of(field).details == KeyDetails::label) return label_keys[label_index(field)].title;
  return spec_of(field).title;
}

std::string_view ReportOptions::record_name_of(ReportField field) const {
  return spec_of(field).details == KeyDetails::label ? title_of(field) : spec_of(field).record_name;
}

void append_coloured(std::string& line, std::string_view text, double percent, bool colour) {
  constexpr double red_from = 5;
  constexpr double green_above = 0.5;
  if (!colour || std::abs(percent) <= green_above) {
    line += text;
    return;
  }
  line.append(std::abs(percent) >= red_from ? "\x1b[31m" : "\x1b[32m")
      .append(text)
      .append("\x1b[m");
}

}  // namespace proflens
