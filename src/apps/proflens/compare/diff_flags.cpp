#include "apps/proflens/compare/diff_flags.h"

#include <fmt/core.h>

#include "apps/proflens/compare/match_flags.h"
#include "cli/flag_values.h"
#include "cli/pager.h"
#include "cli/shared_flags.h"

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

}  // namespace proflens
