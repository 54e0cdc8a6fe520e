#include "apps/fleet/review_flags.h"
#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "cli/pager.h"
#include "cli/shared_flags.h"
#include "views/costs/changes_report.h"

namespace proflens {
namespace {

constexpr size_t default_changes_told = 20;

int run_fleet_changes(CommandLine& line, Console& console) {
  StoreQuery question;
  ChangesRequest request;
  std::string by = "day";
  std::string tables;
  std::optional<size_t> limit;
  ChangesStyle style{.width = terminal_width(default_text_width)};
  add_question_flags(line, question);
  line.option("--by", "day|week|LABEL", by,
              "What a change is dated by, such as version (default: day)");
  add_changes_flags(line, request);
  line.option("--tables", "DIR", tables,
              "Take the sums from the Spark job, and only callers from the store");
  line.option(row_limit_flags, "N", limit,
              "Changes to show; 0 for all (default: 20, and all in CSV and JSON)");
  add_format_flag(line, style.format);
  line.parse();
  const bool chooses = !question.selection.empty() || !question.series.event.empty() ||
                       !question.series.sample_index.empty();
  if (!tables.empty() && (chooses || by != "day" || request.service)) {
    throw UsageError("the job has chosen the profiles of --tables, by service and day");
  }
  style.limit = limit.value_or(is_prose(style.format) ? default_changes_told : 0);
  if (style.limit == 0) style.limit = SIZE_MAX;

  const ProfileFilter filter(question.selection);
  Store store(question.path, question.jobs);
  const StoreScan scan(store, filter, question.series, StoreScan::Units::one, console.diagnostics);
  scan.require_label(by);
  const HistoryKeys keys{request.service_key(scan), by};
  if (keys.service == by)
    throw UsageError("--by and --per name the same label; to compare its values, use `diff`");
  CostHistory history = tables.empty()
                            ? scan_cost_history(scan.scanner(), keys, console.diagnostics)
                            : read_cost_history(store.database(), tables, console.diagnostics);
  CostChanges found = find_changes(history, 1 - request.confidence, question.jobs);
  find_changed_callers(scan.scanner(), history, style.limit, found);
  if (!is_prose(style.format) && !found.unjudged.empty())
    console.diagnostics.note(unjudged_remark(history, found, printable));
  write_changes(console.out, history, found, style);
  return exit_success;
}

}  // namespace

const Command fleet_changes{
    .name = "changes",
    .summary = "Find what got slower or faster, in which service and since when",
    .examples =
        "# What changed, and on which day\n"
        "proflens fleet changes STORE\n"
        "# During a rollout, when each day has both versions\n"
        "proflens fleet changes STORE --by version\n",
    .run = run_fleet_changes};

}  // namespace proflens
