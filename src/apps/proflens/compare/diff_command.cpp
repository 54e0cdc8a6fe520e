#include <fmt/core.h>

#include "apps/proflens/compare/diff_inputs.h"
#include "apps/proflens/compare/match_flags.h"
#include "apps/proflens/page_flags.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "load/store/store.h"
#include "views/diff/diff_report.h"
#include "views/diff/diff_verdict.h"

namespace proflens {
namespace {

constexpr int exit_failed_gate = 3;
constexpr int exit_cannot_tell = 4;
constexpr size_t diff_rows_for_reading = 30;
constexpr double largest_gate_percent = 1e6;

struct DiffRequest {
  std::vector<std::string> files;
  DiffInputs inputs;
  std::optional<DiffKey> by;
  std::string groups;
  std::string html;
  DiffOptions options;
  DiffFormat format = DiffFormat::text;
  std::optional<size_t> limit;
};

double parse_amount(std::string_view text) {
  const auto amount = parse_decimal(trim(text));
  if (!amount || *amount < 1e-30 || *amount > 1e30) {
    throw UsageError(fmt::format("'{}' is not a number above 0 and in range", text));
  }
  return *amount;
}

void add_side_flags(CommandLine& line, const std::string& name, DiffSide& side) {
  line.list("--" + name, "FILE", side.paths, "Several runs from " + name + " the change");
  const auto add_work = [&side](const std::string& text) {
    for (const std::string_view amount : split(text, ','))
      side.work.push_back(parse_amount(amount));
  };
  line.repeatable("--" + name + "-work", "N,...", add_work,
                  "Divide their weights by these iterations: one number, or one a run");
  add_store_flags(line, side.selection, name + "-");
}

void add_diff_flags(CommandLine& line, DiffRequest& request) {
  DiffOptions& options = request.options;
  line.positional("FILES", request.files,
                  "BEFORE and AFTER: two profiles of any format; or one store");
  add_side_flags(line, "before", request.inputs.before);
  add_side_flags(line, "after", request.inputs.after);
  line.choice("--by", request.by,
              {{"function", DiffKey::function},
               {"module", DiffKey::module},
               {"line", DiffKey::line},
               {"group", DiffKey::group}},
              "What a row is (default: function, or group with --groups)");
  line.option("--groups", "FILE", request.groups, "Rules as for `groups` (default: system)");
  add_weight_flag(line, options.weight, "What to sort and gate by (default: self)");
  line.flag("--same-unit", options.same_unit, "Compare weights whatever their units are called");

  line.section("Noise");
  line.option(
      "--fail-above", "PERCENT",
      [&](const std::string& text) {
        options.fail_above = parse_share(text, largest_gate_percent);
      },
      "Exit 3 on growth by more than this much of the total, 4 if that cannot be ruled out");
  line.option(
      "--confidence", "PERCENT",
      [&](const std::string& text) { options.confidence = parse_share(text); },
      "Of all intervals together (default: 95)");
  line.option(
      "--period", "N",
      [&](const std::string& text) { request.inputs.reduction.period = parse_amount(text); },
      "What one sample weighs, in inputs that have no counts of samples");

  line.section("Output");
  line.choice("--format", request.format,
              {{"text", DiffFormat::text},
               {"markdown", DiffFormat::markdown},
               {"csv", DiffFormat::csv},
               {"json", DiffFormat::json}},
              "How to print the result");
  line.option("-n,--limit", "N", request.limit,
              "Rows to show; 0 for all (default: 30, and all in CSV and JSON)");
  add_html_flag(line, request.html, "Also write a page with a differential flame graph");
  add_match_flags(line, request.inputs.reduction.keys);
  line.flag("--function-bounds", request.inputs.load.function_bounds,
            "Compare stripped code function by function; for runs of one build");
  add_load_flags(line, request.inputs.load);
}

void check_diff_request(DiffRequest& request) {
  auto& [before, before_work, before_selection] = request.inputs.before;
  auto& [after, after_work, after_selection] = request.inputs.after;
  if (request.files.size() == 1 && is_store(request.files[0])) {
    if (before_selection.empty() && after_selection.empty()) {
      throw UsageError(
          "say which of the store's profiles to compare, as in --before-where version=1 "
          "--after-where version=2");
    }
    request.files.push_back(request.files[0]);
  }
  if (request.files.size() == 2 && before.empty() && after.empty()) {
    before = {request.files[0]};
    after = {request.files[1]};
  } else if (!request.files.empty() || before.empty() || after.empty()) {
    throw UsageError("give BEFORE AFTER, or --before FILE... --after FILE...");
  }
  if (before_work.empty() != after_work.empty()) {
    throw UsageError("give both --before-work and --after-work, or neither");
  }
  for (const DiffSide* side : {&request.inputs.before, &request.inputs.after}) {
    if (side->work.size() <= 1 || side->work.size() == side->paths.size()) continue;
    throw UsageError(fmt::format("{} amounts of work for {} run(s); give one, or one a run",
                                 side->work.size(), side->paths.size()));
  }
  if (request.options.confidence < 0.5 || request.options.confidence > 0.999999) {
    throw UsageError("--confidence is a percentage from 50 to 99.9999");
  }
  const DiffKey by =
      request.by.value_or(request.groups.empty() ? DiffKey::function : DiffKey::group);
  if (by != DiffKey::group && !request.groups.empty())
    throw UsageError("--groups needs --by group");
  request.options.by = request.inputs.reduction.by = by;

  const bool is_for_reading = request.format <= DiffFormat::markdown;
  request.limit = request.limit.value_or(is_for_reading ? diff_rows_for_reading : 0);
  if (request.limit == 0U) request.limit = SIZE_MAX;
}

void tell_diff_assumptions(const Difference& difference, const DiffRequest& request,
                           Diagnostics& diagnostics) {
  for (const std::string& note : difference.notes) diagnostics.note(note);
  if (const auto& groups = request.inputs.reduction.groups) groups->warn_of_unused(diagnostics);
  double missed = 0;
  for (const NearMiss& miss : difference.near_misses) missed += miss.is_rename() ? 0 : miss.share;
  warn_of_near_misses(difference.near_misses, missed, "the weight before", diagnostics);
  if (request.format <= DiffFormat::markdown) return;
  if (!difference.has_spread() && difference.total.has_margin()) {
    diagnostics.note("with one run a side, margins are sampling error: a lower bound on noise");
  }
  for (const std::string& note : diff_notes(difference, printable)) diagnostics.note(note);
  if (difference.gate && difference.gate->verdict != Verdict::passed) {
    diagnostics.note(gate_verdict(difference));
  }
}

// `first` is the side's first run among all.
void drop_runs_left_out(LoadedSide& side, size_t first, const Difference& difference) {
  for (auto run = std::ssize(side.runs); run-- > 0;) {
    if (!difference.leaves_out(first + static_cast<size_t>(run))) continue;
    side.runs.erase(side.runs.begin() + run);
    side.profiles.erase(side.profiles.begin() + run);
  }
}

int diff_exit_code(const Difference& difference) {
  if (!difference.gate || difference.gate->verdict == Verdict::passed) return exit_success;
  return difference.gate->verdict == Verdict::failed ? exit_failed_gate : exit_cannot_tell;
}

int run_diff(CommandLine& line, Console& console) {
  DiffRequest request;
  add_diff_flags(line, request);
  line.parse();
  check_diff_request(request);
  refuse_to_replace(request.inputs.before.paths, request.html);
  refuse_to_replace(request.inputs.after.paths, request.html);
  if (request.options.by == DiffKey::group) {
    request.inputs.reduction.groups =
        read_group_rules(request.groups.empty() ? "system" : request.groups);
    request.inputs.reduction.groups->set_rewrites(request.inputs.reduction.keys);
  }

  request.inputs.reduction.jobs = request.inputs.load.jobs;
  auto [before, after] =
      load_diff_sides(request.inputs, !request.html.empty(), console.diagnostics);
  const Difference difference = compare_runs(before.runs, after.runs, request.options);
  tell_diff_assumptions(difference, request, console.diagnostics);
  if (!request.html.empty()) {
    drop_runs_left_out(after, before.runs.size(), difference);
    drop_runs_left_out(before, 0, difference);
    save_page(request.html, diff_page_text(difference, {before.runs, before.profiles},
                                           {after.runs, after.profiles}, request.inputs.load,
                                           console.diagnostics));
  }
  write_difference(console.out, difference, request.format, *request.limit);
  return diff_exit_code(difference);
}

}  // namespace

extern const Command diff_command{
    "diff", "What changed between two profiles, or two sets of runs",
    "proflens diff --before old/*.data --after new/*.data --fail-above 2", run_diff};

}  // namespace proflens
