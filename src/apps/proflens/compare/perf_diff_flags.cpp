#include "apps/proflens/compare/perf_diff_flags.h"

#include <fmt/core.h>

#include "apps/proflens/perf/perf_flags.h"
#include "cli/shared_flags.h"

namespace proflens {
namespace {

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

}  // namespace proflens
