#include "apps/fleet/review_flags.h"

#include "cli/shared_flags.h"

namespace proflens {

void add_rules_flags(CommandLine& line, RulesRequest& rules) {
  line.option("--rules,--groups", "NAME|FILE", rules.name,
              "The groups: system (default), network, or a rules file");
  add_charge_callers_flag(line, rules.charges_callers);
}

void add_changes_flags(CommandLine& line, ChangesRequest& request) {
  line.option("--per", "LABEL", request.service,
              "The label that tells services apart (default: service)");
  add_confidence_flag(line, request.confidence,
                      "That none of the changes is a false alarm (default: 99)");
}

}  // namespace proflens
