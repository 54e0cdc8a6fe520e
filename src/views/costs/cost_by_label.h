// `top --by` and `groups --by`: what each value of a label costs, and in which rows.
#pragma once

#include "render/table.h"
#include "views/costs/label_values.h"

namespace proflens {

struct CostRow {
  std::string name;
  Weight self = 0;
  std::optional<Weight> inclusive;
};

// What the command calls a row and its weights, in headings and keys.
struct CostWords {
  std::string_view name;
  std::string_view self;
  std::string_view inclusive;
};

using CostRowsOf = std::function<std::vector<CostRow>(const Profile& one_value)>;
void write_cost_by_label(Output& out, Profile& profile, std::string_view key,
                         const CostRowsOf& rows_of, const CostWords& words, TableFormat format);

}  // namespace proflens
