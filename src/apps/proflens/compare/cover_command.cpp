#include <fmt/core.h>

#include <algorithm>

#include "apps/proflens/compare/cover_inputs.h"
#include "apps/proflens/compare/match_flags.h"
#include "apps/proflens/compare/page_flags.h"
#include "apps/proflens/visual/visual_input.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/pager.h"
#include "cli/shared_flags.h"
#include "page/cover_page.h"
#include "read/text/cost_file.h"
#include "views/cover/cover_report.h"
#include "views/match/compared_summary.h"

namespace proflens {
namespace {

struct CoverRequest {
  CoverInputs inputs;
  MatchOptions match;
  CoverOptions cover;
  std::string groups;
  std::string costs;
  std::string html;
  std::optional<CoverMeasure> optimize;
  std::optional<double> fail_below;
  CoverStyle style{.width = terminal_width(default_text_width)};
};

void check_cover_request(CoverRequest& request) {
  CoverOptions& cover = request.cover;
  const auto refuse_if = [](bool wrong, const char* cause) {
    if (wrong) throw UsageError(cause);
  };
  const bool selects = cover.select || cover.target;
  const auto shows = [&](CoverTable table) { return request.style.only == table; };
  cover.optimize = request.optimize.value_or(CoverMeasure::overlap);
  refuse_if(request.inputs.fleet.empty(), "--fleet is required");
  refuse_if(request.inputs.benchmarks.empty(), "give at least one BENCHMARK");
  refuse_if(cover.select && cover.target, "give --select or --target, not both");
  refuse_if(cover.select == 0U, "--select must be at least 1");
  refuse_if(cover.target == 0.0, "--target must be above 0");
  refuse_if(request.optimize && !selects, "--optimize needs --select or --target");
  refuse_if(request.optimize && cover.select && cover.mix,
            "--select with --mix optimizes the blend, so it takes no --optimize");
  refuse_if(
      cover.target && cover.optimize > CoverMeasure::functions,
      "--target is a share of overlap, weight or functions; use --select for distance and score");
  refuse_if(
      (shows(CoverTable::groups) || shows(CoverTable::benchmark_groups)) && request.groups.empty(),
      "that --table needs --groups");
  refuse_if(shows(CoverTable::selection) && !selects, "that --table needs --select or --target");
  refuse_if(shows(CoverTable::mix) && !cover.mix, "that --table needs --mix");

  refuse_if(!request.inputs.by.empty() && request.match.weight == WeightKind::inclusive,
            "--by compares self weights");

  if (cover.listed == 0) cover.listed = SIZE_MAX;
  // CSV holds one table, which is then the answer to what was asked.
  if (request.style.format == ReportFormat::csv && !request.style.only) {
    if (selects) request.style.only = CoverTable::selection;
    if (cover.mix) request.style.only = CoverTable::mix;
  }
  cover.advises = !request.style.only && request.style.format != ReportFormat::csv;
  request.match.keep_outsiders = cover.mix || shows(CoverTable::functions);
}

void add_cover_flags(CommandLine& line, CoverRequest& request) {
  CoverInputs& inputs = request.inputs;
  CoverOptions& cover = request.cover;
  line.positional("BENCHMARK", inputs.benchmarks,
                  "Profiles of any format; a CWP table of pairs follows its inclusive table");
  line.option("--fleet", "FILE", inputs.fleet, "The fleet's profile or inclusive table");
  line.allow_url(inputs.benchmarks);
  line.allow_url(inputs.fleet);
  line.option("--pairs", "FILE", inputs.pairs, "The fleet's table of callers and callees");
  line.option("--groups,--rules", "FILE", request.groups,
              "Rules as for `groups`, or `name path` lines");
  line.option(
      "--min-share", "PERCENT",
      [&](const std::string& text) { request.match.min_share = parse_share(text); },
      "A function is covered above this share of a benchmark (default: 0.1)");
  add_weight_flag(line, request.match.weight, "Default: self, if the fleet has it");

  line.option("--by", "LABEL", inputs.by,
              "Also the overlap with each value of this label (default: a store's services)");
  line.option(
      "--fail-below", "PERCENT",
      [&](const std::string& text) { request.fail_below = parse_share(text); },
      "Exit 3 if the overlap is less: that of the blend or selection, if there is one");

  line.section("Choosing benchmarks");
  line.option("--select", "K", cover.select, "Pick the best K");
  line.option(
      "--target", "PERCENT", [&](const std::string& text) { cover.target = parse_share(text); },
      "Pick the fewest, or with --costs the cheapest, that reach this overlap");
  line.choice("--optimize", request.optimize,
              {{"overlap", CoverMeasure::overlap},
               {"weight", CoverMeasure::weight},
               {"functions", CoverMeasure::functions},
               {"distance", CoverMeasure::distance},
               {"score", CoverMeasure::score}},
              "What to pick by (default: overlap)");
  line.option("--costs", "FILE", request.costs, "Lines of `benchmark cost`, such as run times");
  line.flag("--mix", cover.mix, "Find the blend of benchmarks that overlaps the fleet most");

  line.section("Output");
  add_format_flag(line, request.style.format);
  std::vector<std::pair<std::string, std::optional<CoverTable>>> tables;
  tables.reserve(cover_table_names.size());
  for (const std::string_view name : cover_table_names) {
    tables.emplace_back(name, static_cast<CoverTable>(tables.size()));
  }
  line.choice("--table", request.style.only, tables, "Print only this table");
  line.option(row_limit_flags, "N", cover.listed,
              "Functions in each list; 0 for all (default: 20)");
  add_html_flag(line, request.html, "Also write a page with the tables and the curve");
  add_match_flags(line, inputs.keys);
  add_load_flags(line, inputs.load);
  inputs.load.inlines_spare_listings = true;
}

// Names the benchmarks that something is true of.
template <class Predicate>
std::string benchmarks_where(const Coverage& coverage, const Predicate& holds) {
  std::vector<std::string> names;
  for (const BenchmarkCoverage& benchmark : coverage.benchmarks) {
    if (holds(benchmark.match)) names.push_back(benchmark.match.name);
  }
  return first_few_in_words(names, 1, std::identity{});
}

void tell_cover_assumptions(const Coverage& coverage, const FleetMatcher& matcher,
                            const CoverRequest& request, Diagnostics& diagnostics) {
  const auto tell = [&](std::string_view note, const auto& holds) {
    const std::string names = benchmarks_where(coverage, holds);
    if (!names.empty()) diagnostics.note(fmt::format("{}: {}", names, note));
  };
  note_short_listing(matcher.fleet().flat_profile(), "coverage is a share of that part",
                     diagnostics);
  using Matched = const MatchedBenchmark&;
  if (coverage.fleet_has_files) {
    tell("no source files, so functions match by name alone",
         [](Matched match) { return !match.has_files; });
    tell("functions with no source file on one side match by name alone",
         [](Matched match) { return match.has_files && match.matched_by_name > 0; });
  } else if (!request.inputs.keys.ignore_files) {
    diagnostics.note(coverage.fleet_file + ": no source files, so functions match by name alone");
  }
  tell(fmt::format("no {} weights, so shares are of the other kind", name_of(coverage.weight)),
       [&](Matched match) { return match.weight != coverage.weight; });
  if (matcher.has_calls()) {
    tell("no callers and callees, so scores take each distance as 1",
         [](Matched match) { return !match.has_distances; });
  }
  if (!coverage.fleet_has_files && request.match.groups && request.match.groups->needs_files()) {
    diagnostics.warn("the groups go by source file, and the fleet's functions have none");
  }
  if (request.match.groups) request.match.groups->warn_of_unused(diagnostics);
  if (matcher.fleet().has_least_weights()) {
    diagnostics.note(coverage.fleet_file +
                     ": a function with several entries, which may overlap, has the inclusive "
                     "weight of the largest");
  }
  warn_of_near_misses(coverage.near_misses, coverage.near_miss_share, "the fleet's weight",
                      diagnostics);
  if (coverage.all.whole.common == 0) {
    diagnostics.warn("no function of any benchmark matches one of the fleet's");
  }
  if (coverage.options.target && !coverage.target_reached) {
    diagnostics.warn("all benchmarks together miss --target; selected those that reach as much");
  }
  if (request.style.only && coverage.selected) {
    diagnostics.note(coverage.selection_is_exact ? "the selection is exact"
                                                 : "the selection is greedy with swaps");
  }
  if (request.style.only && coverage.blend) {
    diagnostics.note(
        fmt::format("the blend has an overlap of {:.2f}%", 100 * coverage.blend->overlap));
  }
  if (request.style.only || request.style.format == ReportFormat::csv) {
    diagnostics.note(fmt::format("coverage is of {} weight, above {:g}% of a benchmark",
                                 name_of(coverage.weight), 100 * coverage.min_share));
  }
}

int run_cover(CommandLine& line, Console& console) {
  CoverRequest request;
  add_cover_flags(line, request);
  line.parse();
  check_cover_request(request);
  refuse_to_replace({request.inputs.fleet, request.inputs.pairs, request.costs}, request.html);
  refuse_to_replace(request.inputs.benchmarks, request.html);
  if (!request.groups.empty()) {
    request.match.groups = read_group_rules(request.groups);
    request.match.groups->set_rewrites(request.inputs.keys);
  }

  FleetDetail detail;
  const FleetMatcher matcher =
      load_cover_fleet(request.inputs, request.match, detail, console.diagnostics);
  auto benchmarks = load_cover_benchmarks(request.inputs, matcher, console.diagnostics);
  if (!request.costs.empty()) {
    std::vector<std::string> names(benchmarks.size());
    std::ranges::transform(benchmarks, names.begin(), &MatchedBenchmark::name);
    request.cover.costs = read_costs(request.costs, names);
  }
  const Coverage coverage = measure_coverage(matcher, std::move(benchmarks), request.cover);
  const CoverAdvice advice = advise_on_coverage(coverage, matcher, detail, request.fail_below);
  if (advice.fails() && !is_prose(request.style.format))
    console.diagnostics.note(advice_sentences(coverage, advice, printable)[0]);
  tell_cover_assumptions(coverage, matcher, request, console.diagnostics);
  if (!request.html.empty()) {
    save_page(request.html, cover_page_text(coverage, matcher, advice,
                                            page_notes(request.inputs.load, console.diagnostics)));
  }
  write_coverage(console.out, coverage, matcher, advice, request.style);
  return advice.fails() ? exit_failed_gate : exit_success;
}

}  // namespace

extern const Command cover_command{
    .name = "cover",
    .summary = "How well benchmarks represent a fleet, and which to keep",
    .examples =
        "# How much of production's time the benchmarks represent\n"
        "proflens cover --fleet fleet.pb.gz benchmarks/*.data\n"
        "# The five that represent it best\n"
        "proflens cover --fleet fleet.csv --select 5 benchmarks/*.data\n",
    .run = run_cover};

}  // namespace proflens
