// The subcommands that follow costs over time.
#include <fmt/core.h>

#include "apps/fleet/subcommands.h"
#include "cli/choosing_flags.h"
#include "cli/flag_values.h"
#include "cli/pager.h"
#include "cli/shared_flags.h"
#include "fleet/scan.h"
#include "fleet/sum.h"
#include "page/fleet_page.h"
#include "views/costs/changes_report.h"
#include "views/costs/trend.h"

namespace proflens {
namespace {

constexpr size_t default_changes_told = 20;
// A label with more values, such as a host's name, gets flame graphs only when asked.
constexpr size_t max_values_drawn = 24;

struct RulesRequest {
  std::string name;
  bool charges_callers = false;

  GroupRules read() const {
    GroupRules rules = read_group_rules(name.empty() ? "system" : name);
    if (charges_callers) rules.charge_callers();
    return rules;
  }
};

void add_rules_flags(CommandLine& line, RulesRequest& rules) {
  line.option("--rules,--groups", "NAME|FILE", rules.name,
              "The groups: system (default), network, or a rules file");
  add_charge_callers_flag(line, rules.charges_callers);
}

struct ChangesRequest {
  std::optional<std::string> service;
  double confidence = 0.99;

  std::string service_key(const StoreScan& scan) const {
    if (service) scan.require_label(*service);
    return service.value_or(std::string(service_label));
  }
};

void add_changes_flags(CommandLine& line, ChangesRequest& request) {
  line.option("--per", "LABEL", request.service,
              "The label that tells services apart (default: service)");
  add_confidence_flag(line, request.confidence,
                      "That none of the changes is a false alarm (default: 99)");
}

int run_fleet_trend(CommandLine& line, Console& console) {
  StoreQuery question;
  TrendRequest request{.service_label = std::string(service_label)};
  RulesRequest rules;
  TableFormat format = TableFormat::text;
  add_question_flags(line, question);
  line.positional("FUNCTION", request.function,
                  "Its whole name, as `top` shows it (default: the total)");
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
  const bool is_prose = style.format <= ReportFormat::markdown;
  style.limit = limit.value_or(is_prose ? default_changes_told : 0);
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
  if (!is_prose && !found.unjudged.empty())
    console.diagnostics.note(unjudged_remark(history, found, printable));
  write_changes(console.out, history, found, style);
  return exit_success;
}

// The services first.
std::vector<std::string> labels_to_draw(const StoreScan& scan, const std::string& service) {
  std::map<std::string, HashSet<std::string>> values;
  for (const CatalogEntry& entry : scan.profiles()) {
    for (const auto& [key, value] : entry.facts.labels) values[key].insert(value);
  }
  std::vector<std::string> keys{values.contains(service) ? service : "week"};
  for (const auto& [key, distinct] : values) {
    if (key != keys[0] && distinct.size() > 1 && distinct.size() <= max_values_drawn)
      keys.push_back(key);
  }
  return keys;
}

int run_fleet_html(CommandLine& line, Console& console) {
  StoreQuery question;
  ChangesRequest request;
  RulesRequest rules;
  std::vector<std::string> drawn;
  std::string output;
  add_question_flags(line, question);
  line.option("-o,--output", "FILE", output, "The page (default: standard output)");
  line.option(
      "--by", "LABEL", drawn,
      "Draw a flame graph for each of its values; may repeat (default: the labels with up to 24)");
  add_rules_flags(line, rules);
  add_changes_flags(line, request);
  line.parse();
  Output out = Output::open(output);
  if (out.is_terminal()) throw UsageError("give -o FILE for the page, or redirect the output");

  const GroupRules groups = rules.read();
  const ProfileFilter filter(question.selection);
  Store store(question.path, question.jobs);
  const StoreScan scan(store, filter, question.series, StoreScan::Units::one, console.diagnostics);
  for (const std::string& key : drawn) scan.require_label(key);
  FleetReview review{.store = question.path,
                     .history = scan_cost_history(scan.scanner(), {request.service_key(scan)},
                                                  console.diagnostics)};
  review.changes = find_changes(review.history, 1 - request.confidence, question.jobs);
  find_changed_callers(scan.scanner(), review.history, SIZE_MAX, review.changes);
  review.days = scan_daily_costs(scan.scanner(), review.history, groups);
  review.groups.assign(groups.names().begin(), groups.names().end());
  groups.warn_of_unused(console.diagnostics);
  for (const std::string& key :
       drawn.empty() ? labels_to_draw(scan, review.history.keys.service) : drawn) {
    Profile sum = sum_profiles(store, filter, question.series, {key, true}, {.addresses = false},
                               console.diagnostics);
    add_review_flames(review, sum, key, question.jobs);
  }
  review.notes.flags = choosing_flags({.event = question.series.event,
                                       .selection = question.selection,
                                       .sample_index = question.series.sample_index});
  review.notes.messages = console.diagnostics.messages();
  out.write(fleet_page_text(review));
  out.commit();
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
const Command fleet_changes{
    .name = "changes",
    .summary = "Find what got slower or faster, in which service and since when",
    .examples =
        "# What changed, and on which day\n"
        "proflens fleet changes STORE\n"
        "# During a rollout, when each day has both versions\n"
        "proflens fleet changes STORE --by version\n",
    .run = run_fleet_changes};
const Command fleet_html{
    .name = "html",
    .summary = "Write a page for a weekly review: costs, changes and flame graphs",
    .examples =
        "# One file that works offline\n"
        "proflens fleet html STORE -o review.html\n",
    .run = run_fleet_html};

}  // namespace proflens
