#include "apps/proflens/compare/diff_flags.h"

#include <fmt/core.h>

#include "apps/proflens/compare/match_flags.h"
#include "apps/proflens/perf/perf_flags.h"
#include "cli/flag_values.h"
#include "cli/pager.h"
#include "cli/shared_flags.h"
#include "views/diff/diff_verdict.h"

namespace proflens {
namespace {

constexpr double largest_gate_percent = 1e6;

void add_gate_flags(CommandLine& line, DiffOptions& options) {
  const auto percent_to = [](std::optional<double>& share) {
    return [&share](const std::string& text) { share = parse_share(text, largest_gate_percent); };
  };
  const auto min_share = std::make_shared<std::optional<double>>();
  line.section("The gate");
  line.option(
      "--fail-above", "PERCENT", percent_to(options.fail_above),
      "Exit 3 on growth by more than this much of the total, 4 if that cannot be ruled out");
  line.option("--fail-row-above", "PERCENT", percent_to(options.fail_row_above),
              "The same for a row that grows by more than this much of itself");
  line.option(
      "--min-share", "PERCENT",
      [min_share](const std::string& text) { *min_share = parse_share(text); },
      "--fail-row-above judges the rows with this much of the total (default: 1)");
  add_confidence_flag(line, options.confidence, "Of all intervals together (default: 95)");
  line.after_parse([&options, min_share] {
    if (*min_share && !options.fail_row_above)
      throw UsageError("--min-share needs --fail-row-above");
    options.min_share = min_share->value_or(options.min_share);
  });
}

void complete_diff_request(DiffRequest& request) {
  const bool has_rules = !request.groups.empty() || request.charges_callers;
  const DiffKey by = request.by.value_or(has_rules ? DiffKey::group : DiffKey::function);
  if (by != DiffKey::group && has_rules)
    throw UsageError(fmt::format("{} needs --by group",
                                 request.groups.empty() ? "--charge-callers" : "--groups"));
  RunReduction& reduction = request.reduction;
  request.options.by = reduction.by = by;
  reduction.jobs = request.load.jobs;
  if (by == DiffKey::group) {
    reduction.groups = read_group_rules(request.groups.empty() ? "system" : request.groups);
    reduction.groups->set_rewrites(reduction.keys);
    if (request.charges_callers) reduction.groups->charge_callers();
  }
  if (request.style.limit == 0U) request.style.limit = SIZE_MAX;
  request.style.width = terminal_width(default_text_width);
}

void choose_computation(const std::string& text, DiffRequest& request,
                        std::array<std::vector<double>*, 2> work) {
  constexpr std::string_view weighted = "wdiff:";
  const std::vector<std::string_view> weights =
      split(std::string_view(text).substr(std::min(weighted.size(), text.size())), ',');
  if (text == "delta" || text == "delta-abs") {
    request.options.normalize = true;
    if (text == "delta") request.style.order = DiffOrder::growth;
  } else if (text == "ratio") {
    request.style.order = DiffOrder::ratio;
  } else if (text.starts_with(weighted) && weights.size() == 2) {
    for (size_t side = 0; side < 2; ++side) work[side]->push_back(1 / parse_amount(weights[side]));
  } else if (text == "cycles") {
    throw UsageError("the cycles of basic blocks are not compared; use --by line");
  } else {
    throw UsageError("'" + text + "' is not one of delta, delta-abs, ratio and wdiff:W1,W2");
  }
}

std::optional<DiffKey> finest_sort_key(const std::string& text) {
  std::optional<DiffKey> finest;
  for (const std::string_view key : split(text, ',')) {
    if (key == "srcline") {
      finest = DiffKey::line;
    } else if (key == "symbol" || key == "sym") {
      if (finest != DiffKey::line) finest = DiffKey::function;
    } else if (key == "dso") {
      finest = finest.value_or(DiffKey::module);
    } else {
      throw UsageError(fmt::format(
          "rows are by symbol, dso or srcline, and not by {}; choose threads with --comms or --pid",
          key));
    }
  }
  return finest;
}

void refuse_perf_diff_flags(CommandLine& line) {
  const auto refuse = [&](const std::string& names, bool takes_value, const std::string& instead) {
    const auto fail = [instead] { throw UsageError("not supported; " + instead); };
    const auto fail_by_name = [instead, name = names.substr(names.rfind(',') + 1)] {
      throw UsageError(name + ": not supported; " + instead);
    };
    if (takes_value) {
      line.option(names, "", [fail](const std::string&) { fail(); }, "");
    } else {
      line.flag(names, fail_by_name, "");
    }
  };
  line.section("");
  refuse("-D,--dump-raw-trace", false, "use `proflens script`");
  refuse("-F,--formula", false, "each row has the figures before and after");
  refuse("-m,--modules", false, "kernel modules are always read, so leave it out");
  refuse("-o,--order", true, "-c chooses the order");
  refuse("-t,--field-separator", true, "use --format csv");
  refuse("-v,--verbose", false, "--format json has whole names, files and modules");
  refuse("--percentage", true, "shares are of what the filters leave, as with perf's relative");
  refuse("--cycles-hist", false, "use --by line");
  refuse("--stream", false, "--html draws the call paths that changed");
  line.section("Options");
}

}  // namespace

double parse_amount(std::string_view text) {
  const auto amount = parse_decimal(trim(text));
  if (!amount || *amount < 1e-30 || *amount > 1e30) {
    throw UsageError(fmt::format("'{}' is not a number above 0 and in range", text));
  }
  return *amount;
}

void add_diff_flags(CommandLine& line, DiffRequest& request) {
  DiffOptions& options = request.options;
  line.choice("--by", request.by,
              {{"function", DiffKey::function},
               {"module", DiffKey::module},
               {"line", DiffKey::line},
               {"group", DiffKey::group}},
              "What a row is (default: function, or group with --groups)");
  line.option("--groups,--rules", "FILE", request.groups,
              "Rules as for `groups` (default: system)");
  add_charge_callers_flag(line, request.charges_callers);
  add_weight_flag(line, options.weight, "What to sort and gate by (default: self)");
  line.flag("--normalize", options.normalize,
            "Compare shares of each total, as for a candidate against production");
  add_gate_flags(line, options);

  line.section("Output");
  add_format_flag(line, request.style.format);
  line.option(row_limit_flags, "N", request.style.limit,
              "Rows to show; 0 for all (default: the significant ones, and all in CSV and JSON)");
  add_match_flags(line, request.reduction.keys);
  line.flag("--function-bounds", request.load.function_bounds,
            "Compare stripped code function by function; for runs of one build");
  add_load_flags(line, request.load);
  line.after_parse([&request] { complete_diff_request(request); });
}

void add_perf_diff_flags(CommandLine& line, DiffRequest& request,
                         std::array<std::vector<double>*, 2> work) {
  const auto shows_all = std::make_shared<bool>();
  const auto sort_key = std::make_shared<std::optional<DiffKey>>();
  line.section("As in perf");
  line.option(
      "-c,--compute", "HOW",
      [&request, work, shows_all](const std::string& text) {
        choose_computation(text, request, work);
        *shows_all = true;
      },
      "Show all rows by delta or delta-abs of shares, ratio, or wdiff:W1,W2");
  line.flag(
      "-p", [shows_all] { *shows_all = true; },
      "Show all rows, with their weights before and after");
  line.option(
      "-s,--sort", "KEY,...",
      [sort_key](const std::string& text) { *sort_key = finest_sort_key(text); },
      "The same as --by: symbol, dso or srcline");
  line.repeatable("-C", "NAME,...", add_names(request.load.filters.comms), "The same as --comms");
  line.flag("-b,--baseline-only", request.style.only_rows_before, "Show no rows that are new");
  add_force_flag(line);
  refuse_perf_diff_flags(line);
  line.after_parse([&request, shows_all, sort_key] {
    if (*sort_key && request.by && request.by != *sort_key)
      throw UsageError("--sort and --by name different rows");
    if (*sort_key) request.by = *sort_key;
    if (*shows_all && !request.style.limit) request.style.limit = SIZE_MAX;
  });
}

void tell_diff_assumptions(const Difference& difference, const DiffRequest& request,
                           Diagnostics& diagnostics) {
  for (const std::string& note : difference.notes) diagnostics.note(note);
  if (const auto& groups = request.reduction.groups) groups->warn_of_unused(diagnostics);
  double missed = 0;
  for (const NearMiss& miss : difference.near_misses) missed += miss.is_rename() ? 0 : miss.share;
  warn_of_near_misses(difference.near_misses, missed, "the weight before", diagnostics);
  if (request.style.format <= ReportFormat::markdown) return;
  if (!difference.has_spread && difference.total.has_margin()) {
    diagnostics.note("with one run a side, margins are sampling error: a lower bound on noise");
  }
  for (const std::string& note : diff_notes(difference, printable)) diagnostics.note(note);
  if (difference.gate && difference.gate->verdict != Verdict::passed) {
    diagnostics.note(gate_verdict(difference, in_backticks));
  }
}

int diff_exit_code(const Difference& difference) {
  if (!difference.gate || difference.gate->verdict == Verdict::passed) return exit_success;
  return difference.gate->verdict == Verdict::failed ? exit_failed_gate : exit_cannot_tell;
}

}  // namespace proflens
