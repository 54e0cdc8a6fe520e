#pragma once

#include <string>
#include <vector>

#include "io/output.h"
#include "views/groups/groups.h"

namespace proflens {

// The classic text of oprofile-top: its files, then a line for each category.
void write_category_shares(Output& out, const std::vector<std::string>& files,
                           const CategoryTotals& totals, const GroupRules& rules);

}  // namespace proflens
