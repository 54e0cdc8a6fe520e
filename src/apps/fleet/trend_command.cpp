#include "apps/fleet/review_flags.h"
#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "views/costs/trend.h"

namespace proflens {
namespace {

int run_fleet_trend(CommandLine& line, Console& console) {
  StoreQuery question;
  TrendRequest request{.service_label = std::string(service_label)};
  RulesRequest rules;
  TableFormat format = TableFormat::text;
  add_question_flags(line, question);
  line.positional("FUNCTION", request.function,
                  "Its whole name, as `top` or `fleet changes` shows it (default: the total)");
  line.option(
      "--pattern", "REGEX", [&](const std::string& text) { request.pattern = required_text(text); },
      "Or all functions whose names match");
  line.option(
      "--group", "NAME", [&](const std::string& text) { request.group = required_text(text); },
      "Or one of the groups");
  add_rules_flags(line, rules);
  line.repeatable(
      "--by", "day|week|LABEL,...",
      [&](const std::string& list) {
        for (const std::string_view key : split(list, ',')) {
          if (std::ranges::count(request.by, key) == 0) request.by.emplace_back(key);
        }
      },
      "What to group profiles by; may repeat (default: day)");
  add_format_flag(line, format);
  line.parse();
  if (std::ranges::count(std::array{request.function, request.pattern, request.group}, "") < 2) {
    throw UsageError("give only one of FUNCTION, --pattern and --group");
  }
  if (!request.group.empty()) {
    request.rules = rules.read();
  } else if (!rules.name.empty() || rules.charges_callers) {
    throw UsageError("--rules and --charge-callers need --group");
  }
  if (request.by.empty()) request.by = {"day"};
  const ProfileFilter filter(question.selection);
  Store store(question.path, question.jobs);
  const StoreScan scan(store, filter, question.series, StoreScan::Units::all, console.diagnostics);
  for (const std::string& key : request.by) scan.require_label(key);
  write_trend(console.out, store.path(), scan.scanner(), request, format);
  return exit_success;
}

}  // namespace

const Command fleet_trend{
    .name = "trend",
    .summary = "Show the cost of a function, a group or the total, by day or label",
    .examples =
        "# One function, day by day\n"
        "proflens fleet trend STORE malloc\n"
        "# The same for each release\n"
        "proflens fleet trend STORE malloc --by version\n",
    .run = run_fleet_trend};

}  // namespace proflens
