#pragma once

#include <span>

#include "render/table.h"
#include "views/groups/groups.h"

namespace proflens {

struct GroupsLayout {
  TableFormat format = TableFormat::text;
  bool expand = false;
  size_t max_members = 0;  // 0 for all
  size_t max_unmatched = 10;
};

// One input gives weights and shares; several give a column of shares each.
void write_groups(Output& out, std::span<const GroupWeights> inputs, const GroupRules& rules,
                  const GroupsLayout& layout);

}  // namespace proflens
