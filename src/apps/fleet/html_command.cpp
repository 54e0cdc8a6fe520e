#include "apps/fleet/review_flags.h"
#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "cli/choosing_flags.h"
#include "fleet/sum.h"
#include "page/fleet_page.h"

namespace proflens {
namespace {

// A label with more values, such as a host's name, gets flame graphs only when asked.
constexpr size_t max_values_drawn = 24;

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

const Command fleet_html{
    .name = "html",
    .summary = "Write a page for a weekly review: costs, changes and flame graphs",
    .examples =
        "# One file that works offline\n"
        "proflens fleet html STORE -o review.html\n",
    .run = run_fleet_html};

}  // namespace proflens
