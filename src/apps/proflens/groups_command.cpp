#include "apps/proflens/by_label.h"
#include "apps/proflens/group_inputs.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "views/costs/cost_by_label.h"
#include "views/groups/groups_text.h"

namespace proflens {
namespace {

void write_groups_by_label(Console& console, const std::string& path, const LoadOptions& load,
                           const GroupRules& rules, TableFormat format) {
  Profile profile = load_by_label(path, load, {.addresses = false, .lines = rules.needs_files()},
                                  console.diagnostics);
  const auto rows_of = [&](const Profile& part) {
    const GroupWeights weights = weigh_groups(part, rules, load.jobs);
    std::vector<CostRow> rows;
    for (const GroupId id : rank_groups({&weights, 1})) {
      const GroupWeight& group = weights.groups[id];
      rows.push_back({rules.names()[id], group.self,
                      weights.has_inclusive ? std::optional(group.inclusive) : std::nullopt});
    }
    return rows;
  };
  write_cost_by_label(console.out, profile, load.grouping.by, rows_of,
                      {"group", "self", "inclusive"}, format);
  rules.warn_of_unused(console.diagnostics);
}

int run_groups(CommandLine& line, Console& console) {
  std::vector<std::string> paths;
  std::string rules_name = "system";
  bool charges_callers = false;
  GroupsLayout layout;
  LoadOptions load;
  add_many_input_flags(line, paths);
  line.option("--rules,--groups", "NAME|FILE", rules_name,
              "system (default), network, or a rules file");
  add_charge_callers_flag(line, charges_callers);
  line.flag("--expand", layout.expand, "List each group's functions");
  line.option(row_limit_flags, "N", layout.max_members,
              "With --expand, at most N functions for each group");
  line.option("--unmatched", "N", layout.max_unmatched,
              "List the N heaviest names that no rule matches (default: 10)");
  add_by_label_flag(line, load);
  add_format_flag(line, layout.format);
  add_load_flags(line, load);
  line.parse();
  if (layout.max_members > 0 && !layout.expand) throw UsageError("-n needs --expand");

  GroupRules rules = read_group_rules(rules_name);
  if (charges_callers) rules.charge_callers();
  if (!load.grouping.by.empty()) {
    if (paths.size() > 1 || layout.expand || layout.max_unmatched != GroupsLayout{}.max_unmatched) {
      throw UsageError(
          "--by takes one input, and lists no functions; for those of one value, use --where");
    }
    write_groups_by_label(console, paths[0], load, rules, layout.format);
    return exit_success;
  }
  Loader loader(load, console.diagnostics);
  write_groups(console.out, load_group_weights(paths, rules, true, loader, console.diagnostics),
               rules, layout);
  return exit_success;
}

}  // namespace

extern const Command groups_command{
    .name = "groups",
    .summary = "Time by category: locks, allocation, network and so on",
    .examples =
        "# Time by category, with five functions for each\n"
        "proflens groups --expand -n 5 perf.data\n"
        "# Two profiles side by side\n"
        "proflens groups before.data after.data\n",
    .run = run_groups};

}  // namespace proflens
