#include "views/cover/cover_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "render/table.h"
#include "views/match/near_miss.h"

namespace proflens {
namespace {

LabelledRow joined(std::initializer_list<LabelledRow> parts) {
  LabelledRow row;
  for (const LabelledRow& part : parts) row.insert(row.end(), part.begin(), part.end());
  return row;
}

LabelledCell overlap_field(double overlap) {
  return {"overlap_percent", "overlap", percent_cell(overlap)};
}

LabelledRow coverage_fields(const PartCoverage& part) {
  return {overlap_field(part.overlap),
          {"covered_percent", "weight covered", percent_cell(part.weight_share)},
          {"covered_functions", "covered", count_cell(part.covered)},
          {"covered_functions_percent", "", percent_cell(part.function_share)},
          {"common", "common", count_cell(part.common)},
          {"extra", "lacks", count_cell(part.extra)}};
}

LabelledRow metric_fields(const MetricSums& sums, bool has_distances) {
  const bool any = sums.functions > 0;
  const auto mean = [&](double sum) { return any ? sum / static_cast<double>(sums.functions) : 0; };
  return {{"functions", "functions", count_cell(sums.functions)},
          {"distance_sum", "distance sum", cell_if(has_distances, sums.distance)},
          {"distance_mean", "mean distance", cell_if(has_distances && any, mean(sums.distance))},
          {"score_sum", "score sum", sums.score},
          {"score_mean", "mean score", cell_if(any, mean(sums.score))}};
}

// One row of a table about sets or benchmarks, and about the fleet or its groups.
struct CoverCrossing {
  size_t subject = 0;
  size_t group = 0;
};

struct BenchmarkFunction {
  size_t benchmark = 0;
  std::string_view name;
  std::string_view file;
  uint32_t group = 0;
  std::optional<double> fleet_share;
  FleetLink link{};
};

class CoverTableMaker {
 public:
  CoverTableMaker(const Coverage& coverage, const FleetMatcher& matcher)
      : coverage_(coverage), matcher_(matcher) {}

  Table benchmarks() const {
    return labelled_table(crossings(coverage_.benchmarks.size(), {0}), [&](CoverCrossing at) {
      const auto& [match, alone] = coverage_.benchmarks[at.subject];
      return joined({{{"benchmark", "benchmark", match.name}},
                     coverage_fields(alone.whole),
                     {{"matched_percent", "matched", percent_cell(match.matched_share)},
                      {"matched_by_name", "", count_cell(match.matched_by_name)},
                      {"weight", "", std::string(name_of(match.weight))}},
                     metric_fields(match.metrics, match.has_distances),
                     {cost_field(alone)}});
    });
  }

  Table sets() const {
    return labelled_table(crossings(set_count(), {0}), [&](CoverCrossing at) {
      const SetCoverage& set = set_at(at.subject);
      return joined({{set_field(at), {"benchmarks", "benchmarks", count_cell(set.members.size())}},
                     set_fields(set.whole),
                     {cost_field(set)}});
    });
  }

  Table groups() const {
    if (coverage_.groups.empty()) return {};
    std::vector<size_t> groups = groups_by_weight();
    std::erase_if(groups, [&](size_t group) { return coverage_.groups[group].functions == 0; });
    return labelled_table(crossings(set_count(), groups), [&](CoverCrossing at) {
      return joined({{set_field(at)},
                     group_fields(at.group),
                     set_fields(set_at(at.subject).groups[at.group])});
    });
  }

  Table benchmark_groups() const {
    if (coverage_.groups.empty()) return {};
    auto rows = crossings(coverage_.benchmarks.size(), groups_by_weight());
    std::erase_if(rows, [&](CoverCrossing at) {
      return coverage_.groups[at.group].functions == 0 &&
             coverage_.benchmarks[at.subject].match.group_metrics[at.group].functions == 0;
    });
    return labelled_table(rows, [&](CoverCrossing at) {
      const auto& [match, alone] = coverage_.benchmarks[at.subject];
      return joined({{{"benchmark", "benchmark", match.name}},
                     group_fields(at.group),
                     coverage_fields(alone.groups[at.group]),
                     metric_fields(match.group_metrics[at.group], match.has_distances)});
    });
  }

  Table listed(const std::vector<ListedFunction>& functions, bool covered) const {
    return labelled_table(functions, [&](const ListedFunction& function) {
      const bool is_common = function.benchmark.has_value();
      const MatchedBenchmark& match = coverage_.benchmarks[function.benchmark.value_or(0)].match;
      LabelledRow row{
          {"fleet_percent", "fleet", percent_cell(function.share)},
          {"benchmark_percent", "benchmark", cell_if(is_common, percent_cell(function.link.share))},
          {"benchmark", covered ? "closest" : "largest in", cell_if(is_common, match.name)}};
      if (covered) row = joined({row, link_fields(function.link, match)});
      return joined({row, function_fields(function.name, function.file, function.group)});
    });
  }

  Table gaps() const {
    return labelled_table(coverage_.gaps, [&](const ListedFunction& function) {
      const bool is_common = function.benchmark.has_value();
      const MatchedBenchmark& match = coverage_.benchmarks[function.benchmark.value_or(0)].match;
      return joined({{{"gap_percent", "gap", percent_cell(function.share - function.overlap)},
                      {"fleet_percent", "fleet", percent_cell(function.share)},
                      {"benchmark", "largest in", cell_if(is_common, match.name)}},
                     function_fields(function.name, function.file, function.group)});
    });
  }

  Table curve(const std::vector<CurvePoint>& points) const {
    return labelled_table(crossings(points.size(), {0}), [&](CoverCrossing at) -> LabelledRow {
      const CurvePoint point = points.empty() ? CurvePoint{} : points[at.subject];
      const CurvePoint before = at.subject == 0 ? CurvePoint{} : points[at.subject - 1];
      const auto& [match, alone] = coverage_.benchmarks[point.benchmark];
      return {{"rank", "#", count_cell(at.subject + 1)},
              {"benchmark", "benchmark", match.name},
              {"added_overlap_percent", "adds", percent_cell(point.overlap - before.overlap)},
              overlap_field(point.overlap),
              {"added_percent", "", percent_cell(point.weight_share - before.weight_share)},
              {"covered_percent", "weight covered", percent_cell(point.weight_share)},
              cost_field(alone)};
    });
  }

  Table mix() const {
    if (!coverage_.blend) return {};
    const std::vector<double>& weights = coverage_.blend->weights;
    std::vector<size_t> members = coverage_.all.members;
    std::erase_if(members, [&](size_t member) { return weights[member] == 0; });
    std::ranges::stable_sort(members, std::greater{}, [&](size_t at) { return weights[at]; });
    return labelled_table(members, [&](size_t member) -> LabelledRow {
      return {{"benchmark", "benchmark", coverage_.benchmarks[member].match.name},
              {"weight", "weight", weights[member]}};
    });
  }

  Table functions() const {
    std::vector<BenchmarkFunction> rows;
    for (const size_t benchmark : coverage_.all.members) {
      const MatchedBenchmark& match = coverage_.benchmarks[benchmark].match;
      for (const FleetLink& link : match.links) {
        const EntryId id = link.function;
        rows.push_back({benchmark, matcher_.fleet().name(id), matcher_.fleet().file(id),
                        matcher_.group_of(id), matcher_.share_of(id), link});
      }
      for (const Outsider& outsider : match.outsiders) {
        rows.push_back({benchmark, outsider.name, outsider.file, outsider.group, std::nullopt,
                        FleetLink{.share = outsider.share, .distance = outsider.distance}});
      }
    }
    std::ranges::sort(rows, {}, [](const BenchmarkFunction& row) {
      return std::tuple(row.benchmark, -row.fleet_share.value_or(-1), -row.link.share, row.name,
                        row.file);
    });
    return labelled_table(rows, [&](const BenchmarkFunction& row) {
      const MatchedBenchmark& match = coverage_.benchmarks[row.benchmark].match;
      const bool is_common = row.fleet_share.has_value();
      const char* status = is_common ? "common" : "not_in_fleet";
      return joined({{{"benchmark", "benchmark", match.name},
                      {"status", "status", row.link.covered ? "covered" : status},
                      {"fleet_percent", "fleet",
                       cell_if(is_common, percent_cell(row.fleet_share.value_or(0)))},
                      {"benchmark_percent", "benchmark", percent_cell(row.link.share)}},
                     link_fields(row.link, match),
                     function_fields(row.name, row.file, row.group)});
    });
  }

 private:
  static std::vector<CoverCrossing> crossings(size_t subjects, const std::vector<size_t>& groups) {
    std::vector<CoverCrossing> rows;
    for (const size_t group : groups) {
      for (size_t subject = 0; subject < subjects; ++subject) rows.push_back({subject, group});
    }
    return rows;
  }

  std::vector<size_t> groups_by_weight() const {
    std::vector<size_t> groups(coverage_.groups.size());
    std::iota(groups.begin(), groups.end(), 0);
    std::ranges::stable_sort(groups, std::greater{},
                             [&](size_t group) { return coverage_.groups[group].share; });
    return groups;
  }

  size_t set_count() const { return coverage_.selected ? 2 : 1; }
  const SetCoverage& set_at(size_t at) const {
    return at == 0 ? coverage_.all : *coverage_.selected;
  }
  static LabelledCell set_field(CoverCrossing at) {
    return {"set", "set", at.subject == 0 ? "all" : "selected"};
  }

  LabelledCell cost_field(const SetCoverage& set) const {
    return {"cost", "cost", cell_if(!coverage_.options.costs.empty(), set.cost)};
  }

  LabelledRow set_fields(const PartCoverage& part) const {
    return joined({coverage_fields(part),
                   {{"distance_excess", "distance excess",
                     cell_if(coverage_.has_distances, part.distance_excess)},
                    {"best_scores", "best scores", part.best_scores}}});
  }

  LabelledRow group_fields(size_t group) const {
    const FleetPart& part = coverage_.groups[group];
    return {{"group", "group", part.name},
            {"fleet_percent", "of fleet", percent_cell(part.share)},
            {"fleet_functions", "", count_cell(part.functions)}};
  }

  static LabelledRow link_fields(const FleetLink& link, const MatchedBenchmark& match) {
    return {{"distance", "distance", cell_if(match.has_distances, link.distance)},
            {"score", "score", link.score}};
  }

  LabelledRow function_fields(std::string_view name, std::string_view file, uint32_t group) const {
    return {{"group", "group", coverage_.groups.empty() ? Cell{} : coverage_.groups[group].name},
            {"function", "function", std::string(name)},
            {"file", "file", std::string(file)}};
  }

  const Coverage& coverage_;
  const FleetMatcher& matcher_;
};

Table slice_table(const Coverage& coverage, const CoverAdvice& advice) {
  return labelled_table(advice.slices, [&](const SliceCoverage& slice) -> LabelledRow {
    return {{"label", advice.label, slice.value},
            {"fleet_percent", "of fleet", percent_cell(slice.share)},
            overlap_field(slice.overlap),
            {"benchmark", "closest benchmark",
             slice.best ? coverage.benchmarks[*slice.best].match.name : Cell{}},
            {"benchmark_overlap_percent", "its overlap", percent_cell(slice.best_overlap)}};
  });
}

Table missed_table(const CoverAdvice& advice) {
  const auto names_of = [](const std::vector<NamedShare>& shares) {
    std::string names;
    for (const NamedShare& each : shares) names += (names.empty() ? "" : ";") + each.name;
    return names;
  };
  return labelled_table(advice.missed, [&](const MissedFunction& function) -> LabelledRow {
    return {{"fleet_percent", "fleet", percent_cell(function.share)},
            {"labels", advice.label, names_of(function.slices)},
            {"function", "function", function.name},
            {"file", "file", function.file},
            {"callers", "called from", names_of(function.callers)}};
  });
}

}  // namespace

std::string blend_title(const Blend& blend) {
  return fmt::format("The best blend, with an overlap of {:.2f}%", 100 * blend.overlap);
}

Table cover_table(const Coverage& coverage, const FleetMatcher& matcher, const CoverAdvice& advice,
                  CoverTable which) {
  const CoverTableMaker maker(coverage, matcher);
  switch (which) {
    case CoverTable::benchmarks: return maker.benchmarks();
    case CoverTable::sets: return maker.sets();
    case CoverTable::groups: return maker.groups();
    case CoverTable::benchmark_groups: return maker.benchmark_groups();
    case CoverTable::gaps: return maker.gaps();
    case CoverTable::covered: return maker.listed(coverage.covered, true);
    case CoverTable::uncovered: return maker.listed(coverage.uncovered, false);
    case CoverTable::near_misses: return near_miss_table(coverage.near_misses, cover_sides);
    case CoverTable::curve: return maker.curve(coverage.curve);
    case CoverTable::selection: return maker.curve(coverage.selected_curve);
    case CoverTable::mix: return maker.mix();
    case CoverTable::labels: return slice_table(coverage, advice);
    case CoverTable::missed: return missed_table(advice);
    case CoverTable::functions: break;
  }
  return maker.functions();
}

}  // namespace proflens
