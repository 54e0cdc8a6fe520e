#include "apps/proflens/group_inputs.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "views/groups/groups_text.h"

namespace proflens {
namespace {

int run_groups(CommandLine& line, Console& console) {
  std::vector<std::string> paths;
  std::string rules_name = "system";
  bool charges_callers = false;
  GroupsLayout layout;
  LoadOptions load;
  add_many_input_flags(line, paths);
  line.option("--rules,--groups", "NAME|FILE", rules_name,
              "system (default), network, or a rules file");
  line.flag("--charge-callers", charges_callers,
            "What no rule matches counts for the nearest caller that one does");
  line.flag("--expand", layout.expand, "List each group's functions");
  line.option("-n,--nodecount", "N", layout.max_members,
              "With --expand, at most N functions for each group");
  line.option("--unmatched", "N", layout.max_unmatched,
              "List the N heaviest names that no rule matches (default: 10)");
  add_format_flag(line, layout.format);
  add_load_flags(line, load);
  line.parse();
  if (layout.max_members > 0 && !layout.expand) throw UsageError("--nodecount needs --expand");

  GroupRules rules = read_group_rules(rules_name);
  if (charges_callers) rules.charge_callers();
  Loader loader(load, console.diagnostics);
  write_groups(console.out, load_group_weights(paths, rules, true, loader, console.diagnostics),
               rules, layout);
  return exit_success;
}

}  // namespace

extern const Command groups_command{"groups",
                                    "Time by category: locks, allocation, network and so on",
                                    "proflens groups --expand -n 5 perf.data", run_groups};

}  // namespace proflens
