#include "views/report/options.h"

#include <cmath>

namespace proflens {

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
