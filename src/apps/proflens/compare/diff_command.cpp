#include <fmt/core.h>

#include "apps/proflens/compare/diff_inputs.h"
#include "apps/proflens/compare/diff_outcome.h"
#include "apps/proflens/compare/diff_page.h"
#include "apps/proflens/compare/page_flags.h"
#include "apps/proflens/compare/perf_diff_flags.h"
#include "apps/proflens/compare/stored_runs.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "load/store/store.h"

namespace proflens {
namespace {

// A store with so many times a file's weight, or so few, did other work.
constexpr double unlike_totals_ratio = 10;

void add_side_flags(CommandLine& line, const std::string& name, DiffSide& side) {
  line.list("--" + name, "FILE", side.paths, "Several runs from " + name + " the change");
  line.allow_url(side.paths);
  const auto add_work = [&side](const std::string& text) {
    for (const std::string_view amount : split(text, ','))
      side.work.push_back(parse_amount(amount));
  };
  line.repeatable("--" + name + "-work", "N,...", add_work,
                  "Divide their weights by these iterations: one number, or one a run");
  add_store_flags(line, side.selection, name + "-");
}

void settle_sides(std::vector<std::string> files, std::array<DiffSide, 2>& sides) {
  auto& [before, after] = sides;
  const bool has_lists = !before.paths.empty() || !after.paths.empty();
  if (files.size() == 1 && is_store(files[0])) {
    if (before.selection.empty() && after.selection.empty()) {
      throw UsageError(
          "say which of the store's profiles to compare, as in --before-where version=1 "
          "--after-where version=2");
    }
    files.push_back(files[0]);
  }
  if (files.empty() && !has_lists) files = {"perf.data.old", "perf.data"};
  if (files.size() == 2 && !has_lists) {
    before.paths = {files[0]};
    after.paths = {files[1]};
  } else if (!files.empty() || before.paths.empty() || after.paths.empty()) {
    throw UsageError("give BEFORE AFTER, or --before FILE... --after FILE...");
  }
  if (before.work.empty() != after.work.empty()) {
    throw UsageError("give both --before-work and --after-work, or neither");
  }
  for (const DiffSide& side : sides) {
    if (side.work.size() <= 1 || side.work.size() == side.paths.size()) continue;
    throw UsageError(fmt::format("{} amounts of work for {} run(s); give one, or one a run",
                                 side.work.size(), side.paths.size()));
  }
}

// A gate is left to say that it cannot tell, since by shares its bound would mean something else.
bool is_candidate_against_production(const std::array<DiffSide, 2>& sides,
                                     const Difference& difference) {
  if (is_store(sides[0].paths[0]) == is_store(sides[1].paths[0]) || !difference.has_absolute ||
      difference.gate || difference.per_work) {
    return false;
  }
  const auto [less, more] = std::minmax(difference.total.before, difference.total.after);
  return more > unlike_totals_ratio * less;
}

int run_diff(CommandLine& line, Console& console) {
  std::vector<std::string> files;
  std::array<DiffSide, 2> sides;
  DiffRequest request;
  std::string html;
  bool is_quiet = false;
  line.allow_url(files);
  line.positional("FILES", files,
                  "BEFORE and AFTER: two profiles of any format; or one store (default: "
                  "perf.data.old perf.data)");
  add_side_flags(line, "before", sides[0]);
  add_side_flags(line, "after", sides[1]);
  line.flag("--same-unit", request.options.same_unit,
            "Compare weights whatever their units are called");
  line.option(
      "--period", "N",
      [&](const std::string& text) { request.reduction.period = parse_amount(text); },
      "What one sample weighs, in inputs that have no counts of samples");
  add_html_flag(line, html, "Also write a page with a differential flame graph");
  line.flag("-q,--quiet", is_quiet, "No notes or warnings");
  add_perf_diff_flags(line, request, {&sides[0].work, &sides[1].work});
  add_diff_flags(line, request);
  line.parse();
  settle_sides(files, sides);
  for (const DiffSide& side : sides) refuse_to_replace(side.paths, html);
  Diagnostics unshown;
  Diagnostics& diagnostics = is_quiet ? unshown : console.diagnostics;

  std::array loaded = load_diff_sides(sides, request, !html.empty(), diagnostics);
  prepare_stored_runs(sides, loaded, request.options, diagnostics);
  const auto& [before, after] = loaded;
  Difference difference = compare_runs(before.runs, after.runs, request.options);
  if (is_candidate_against_production(sides, difference)) {
    diagnostics.note(
        "the store and the file differ over tenfold in their totals, so shares are compared");
    request.options.normalize = true;
    difference = compare_runs(before.runs, after.runs, request.options);
  }
  find_growth_sites(sides, request, difference);
  tell_diff_assumptions(difference, request, diagnostics);
  if (!html.empty()) save_page(html, diff_page_text(difference, loaded, request.load, diagnostics));
  write_difference(console.out, difference, request.style);
  return diff_exit_code(difference);
}

}  // namespace

extern const Command diff_command{
    .name = "diff",
    .summary = "What changed between two profiles, or two sets of runs",
    .examples =
        "# The functions that became slower or faster\n"
        "proflens diff before.data after.data\n"
        "# For CI, with several runs a side: exit 3 on growth by more than 2%\n"
        "proflens diff --before old/*.data --after new/*.data --fail-above 2\n",
    .run = run_diff};

}  // namespace proflens
