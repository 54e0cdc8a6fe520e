#include "write/top/top_records.h"

#include "write/labelled_table.h"
#include "write/weight_text.h"

namespace proflens {

std::string inlining_word(Inlining inlining) {
  if (inlining == Inlining::never) return "";
  return inlining == Inlining::always ? "inline" : "partial-inline";
}

Table top_table(const TopView& view) {
  return labelled_table(view.rows, [&](const TopRow& row) -> LabelledRow {
    const auto share = [&](Weight part) { return Percent{percent_of(part, view.total)}; };
    return {{"name", "", row.label},
            {"flat", "", cell_if(view.has_flat, weight_cell(row.flat, view.measure))},
            {"flat_percent", "", cell_if(view.has_flat, share(row.flat))},
            {"sum_percent", "", cell_if(view.has_flat, share(row.flat_so_far))},
            {"cum", "", cell_if(row.has_cum, weight_cell(row.cum, view.measure))},
            {"cum_percent", "", cell_if(row.has_cum, share(row.cum))},
            {"unit", "", view.measure.unit},
            {"inline", "", inlining_word(row.inlining)}};
  });
}

Table tree_table(const TopView& view) {
  Table table{{{"name"}, {"relation"}, {"other"}, {"weight"}, {"percent"}, {"unit"}, {"inline"}}};
  for (const TopRow& row : view.rows) {
    const auto add = [&](const char* relation, const std::string& other, Weight weight,
                         Weight whole, Inlining inlining) {
      table.rows.push_back({row.label, relation, other, weight_cell(weight, view.measure),
                            cell_if(whole != 0, Percent{percent_of(weight, whole)}),
                            view.measure.unit, inlining_word(inlining)});
    };
    const auto add_calls = [&](const char* relation, const std::vector<TopCall>& calls) {
      for (const TopCall& call : calls) {
        add(relation, view.rows[call.row].label, call.weight, row.has_cum ? row.cum : 0,
            call.inlined ? Inlining::always : Inlining::never);
      }
    };
    if (view.has_flat) add("flat", "", row.flat, view.total, row.inlining);
    if (row.has_cum) add("cum", "", row.cum, view.total, row.inlining);
    add_calls("caller", row.callers);
    add_calls("callee", row.callees);
  }
  return table;
}

}  // namespace proflens
