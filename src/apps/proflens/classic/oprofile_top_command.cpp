#include <cstdio>

#include "apps/proflens/group_inputs.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "views/classic/category_text.h"

namespace proflens {
namespace {

int run_oprofile_top(CommandLine& line, Console& console) {
  std::vector<std::string> paths;
  std::string rules_name = "network";
  bool without_idle = false;
  LoadOptions load;
  line.positional("FILE", paths, "The output of opreport -l, or any other profile");
  line.flag("-i,--no-idle", without_idle, "Leave idle time out of the total");
  line.option("--rules,--groups", "NAME|FILE", rules_name,
              "network (default), system, or a rules file");
  add_load_flags(line, load);
  line.parse();
  if (paths.empty()) throw UsageError("usage: oprofile-top [-i] FILE...");

  const GroupRules rules = read_group_rules(rules_name);
  Loader loader(load, console.diagnostics);
  const std::vector<GroupWeights> inputs =
      load_group_weights(paths, rules, false, loader, console.diagnostics);
  const CategoryTotals totals = add_categories(inputs, rules, without_idle ? "idle" : "");
  // Bare lines, as scripts around the original expect them.
  std::string unmatched;
  for (const AlignedName& name : align_unmatched(inputs, SIZE_MAX)) {
    unmatched += "no match for symbol " + printable(name.name) + '\n';
  }
  std::fputs(unmatched.c_str(), stderr);
  write_category_shares(console.out, paths, totals, rules);
  return exit_success;
}

}  // namespace

extern const Command oprofile_top_command{.name = "oprofile-top",
                                          .summary = "Time by network category, as gem5's script",
                                          .examples =
                                              "# Sum up OProfile's listing, without idle time\n"
                                              "opreport -l | proflens oprofile-top -i -\n",
                                          .run = run_oprofile_top,
                                          .classic = true};

}  // namespace proflens
