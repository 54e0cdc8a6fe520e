#pragma once

#include <span>

#include "analyze/groups.h"
#include "write/table.h"

namespace proflens {

struct GroupsLayout {
  TableFormat format = TableFormat::text;
  bool expand = false;
  size_t most_members = 0;  // 0 for all
  size_t most_unmatched = 10;
};

// One input gives weights and shares; several give a column of shares each.
void write_groups(Output& out, std::span<const GroupWeights> inputs, const GroupRules& rules,
                  const GroupsLayout& layout);

// The classic text of oprofile-top: its files, then a line for each category.
void write_category_shares(Output& out, const std::vector<std::string>& files,
                           const CategoryTotals& totals, const GroupRules& rules);

}  // namespace proflens
