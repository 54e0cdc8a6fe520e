// What `trend`, `changes` and `html` share.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "fleet/scan.h"
#include "load/store/store.h"
#include "views/groups/group_rules.h"

namespace proflens {

struct RulesRequest {
  std::string name;
  bool charges_callers = false;

  GroupRules read() const {
    GroupRules rules = read_group_rules(name.empty() ? "system" : name);
    if (charges_callers) rules.charge_callers();
    return rules;
  }
};

void add_rules_flags(CommandLine& line, RulesRequest& rules);

struct ChangesRequest {
  std::optional<std::string> service;
  double confidence = 0.99;

  std::string service_key(const StoreScan& scan) const {
    if (service) scan.require_label(*service);
    return service.value_or(std::string(service_label));
  }
};

void add_changes_flags(CommandLine& line, ChangesRequest& request);

}  // namespace proflens
