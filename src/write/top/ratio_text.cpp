#include "write/top/ratio_text.h"

#include "base/text.h"

namespace proflens {
namespace {

void add_ratio_cells(std::vector<Cell>& cells, const RatioPair& pair) {
  cells.emplace_back(pair.numerator);
  cells.emplace_back(pair.denominator);
  cells.emplace_back();
  if (const auto ratio = pair.value()) cells.back() = *ratio;
}

}  // namespace

void write_ratio(Output& out, const RatioView& view, const std::array<std::string, 2>& names,
                 TableFormat format) {
  Table table{{{"numerator", names[0]}, {"denominator", names[1]}, {"ratio", "ratio"}}};
  if (view.has_cum) {
    table.columns.insert(table.columns.end(), {{"cum_numerator", "cum " + names[0]},
                                               {"cum_denominator", "cum " + names[1]},
                                               {"cum_ratio", "cum ratio"}});
  }
  table.columns.push_back({"name", "name"});
  for (const RatioRow& row : view.rows) {
    auto& cells = table.rows.emplace_back();
    add_ratio_cells(cells, row.flat);
    if (view.has_cum) add_ratio_cells(cells, row.cum);
    cells.emplace_back(row.label);
  }
  if (format == TableFormat::text) {
    const auto ratio = view.total.value();
    out.print("Total: {} {} / {} {} = {}\n", view.total.numerator, printable(names[0]),
              view.total.denominator, printable(names[1]), ratio ? cell_text(*ratio) : "-");
  }
  write_table(out, table, format);
}

}  // namespace proflens
