// `fleet trend`: the share and cost of some code in each day, week or value of a label.
#pragma once

#include <optional>

#include "render/table.h"
#include "views/costs/profile_scan.h"
#include "views/groups/group_rules.h"

namespace proflens {

// With none of the three, it is the total.
struct TrendRequest {
  std::string function;  // its whole name
  std::string pattern;
  std::string group;
  std::optional<GroupRules> rules;  // of the group
  std::vector<std::string> by;
  std::string service_label;

  bool is_total() const { return function.empty() && pattern.empty() && group.empty(); }
};

// Throws if the profiles have no such code.
void write_trend(Output& out, const std::string& store, const ProfileScan& scan,
                 const TrendRequest& request, TableFormat format);

}  // namespace proflens
