#include "write/near_misses.h"

#include <fmt/format.h>

#include "base/text.h"
#include "write/labelled_table.h"

namespace proflens {

Table near_miss_table(const std::vector<NearMiss>& misses, std::array<std::string_view, 2> sides) {
  Table table;
  for (const auto& [side, what] : {std::pair{sides[0], "percent"},
                                   {sides[0], "function"},
                                   {sides[0], "file"},
                                   {sides[1], "function"},
                                   {sides[1], "file"}}) {
    table.columns.push_back({fmt::format("{}_{}", side, what), fmt::format("{} {}", side, what)});
  }
  table.columns.push_back({"remedy", "remedy"});
  for (const NearMiss& miss : misses) {
    table.rows.push_back({percent_cell(miss.share), miss.name, miss.file, miss.other_name,
                          miss.other_file, miss.remedy()});
  }
  return table;
}

void write_near_misses(Output& out, std::span<const NearMiss> misses,
                       std::array<std::string_view, 2> sides) {
  const auto write_line = [&](std::string_view lead, std::string_view label,
                              const std::string& text) {
    out.print("{:>7}  {:<9}  {}\n", lead, label, printable(trim(text)));
  };
  for (const NearMiss& miss : misses) {
    write_line(fmt::format("{:.2f}%", 100 * miss.share), sides[0], miss.name + "  " + miss.file);
    write_line("", sides[1], miss.other_name + "  " + miss.other_file);
    write_line("", "try", miss.remedy());
  }
}

}  // namespace proflens
