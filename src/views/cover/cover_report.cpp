#include "views/cover/cover_report.h"

#include "base/option.h"
#include "base/text.h"
#include "render/table.h"
#include "views/match/near_miss.h"

namespace proflens {
namespace {

constexpr size_t near_misses_in_text = 5;

std::string_view optimized_name(const Coverage& coverage) {
  constexpr std::array names{"overlap", "weight", "functions", "distance", "score"};
  if (coverage.options.mix && coverage.options.select) return "mix";
  return names[static_cast<size_t>(coverage.options.optimize)];
}

void write_cover_text(Output& out, const Coverage& coverage, const FleetMatcher& matcher) {
  const auto section = [&](std::string_view title, CoverTable which, size_t most = SIZE_MAX) {
    Table table = cover_table(coverage, matcher, which);
    const size_t rows = table.rows.size();
    if (rows == 0) return;
    table.rows.resize(std::min(rows, most));
    out.print("\n{}\n", title);
    write_reading_table(out, std::move(table));
    if (rows <= most) return;
    out.print("and {} more: {} {}\n", rows - most, Option::table,
              cover_table_names[static_cast<size_t>(which)]);
  };
  out.print("Fleet: {}, {} functions, by {} weight{}\n", printable(coverage.fleet_file),
            coverage.fleet.functions, name_of(coverage.weight),
            coverage.weight == WeightKind::self ? "" : " (callers count again)");
  out.print("Overlap: {:.2f}% of the fleet's weight has as large a share in some benchmark.\n",
            100 * coverage.all.whole.overlap);
  out.print(
      "Covered, which takes {:g}% of a benchmark: {:.2f}% of the weight and {:.2f}% of the "
      "functions.\n",
      100 * coverage.min_share, 100 * coverage.all.whole.weight_share,
      100 * coverage.all.whole.function_share);

  if (coverage.selected) section(selection_title(coverage), CoverTable::selection);
  if (coverage.blend) section(blend_title(*coverage.blend), CoverTable::mix);
  section("Benchmarks", CoverTable::benchmarks);
  section("Together", CoverTable::sets);
  section("By group", CoverTable::groups, coverage.options.listed);
  section("By group and benchmark", CoverTable::benchmark_groups, coverage.options.listed);
  section("Largest gaps in the overlap", CoverTable::gaps);
  section("Heaviest covered functions", CoverTable::covered);
  if (const std::span misses = coverage.near_misses; !misses.empty()) {
    out.print("\nNear misses: {:.2f}% of the fleet's weight\n", 100 * coverage.near_miss_share);
    write_near_misses(out, misses.first(std::min(misses.size(), near_misses_in_text)), cover_sides);
  }
}

void write_cover_json(Output& out, const Coverage& coverage, const FleetMatcher& matcher) {
  const auto fact = [&](std::string_view key, const Cell& cell) {
    out.print(",\n\"{}\":{}", key, json_value(cell));
  };
  out.print("{{\"fleet\":{}", json_string(coverage.fleet_file));
  fact("fleet_functions", count_cell(coverage.fleet.functions));
  fact("weight", std::string(name_of(coverage.weight)));
  fact("overlap_percent", percent_cell(coverage.all.whole.overlap));
  fact("min_share_percent", percent_cell(coverage.min_share));
  fact("near_miss_percent", percent_cell(coverage.near_miss_share));
  if (coverage.selected) {
    fact("selected_by", std::string(optimized_name(coverage)));
    fact("selection_method", coverage.selection_is_exact ? "exact" : "greedy_with_swaps");
  }
  if (coverage.options.target) out.print(",\n\"target_reached\":{}", coverage.target_reached);
  if (coverage.blend) {
    fact("mix_overlap_percent", percent_cell(coverage.blend->overlap));
    fact("mix_distance", coverage.blend->distance);
    fact("mix_misplaced_percent", percent_cell(coverage.blend->misplaced));
  }
  out.write("\n");
  for (size_t at = 0; static_cast<CoverTable>(at) != CoverTable::functions; ++at) {
    out.print(",\"{}\":", cover_table_names[at]);
    write_table(out, cover_table(coverage, matcher, static_cast<CoverTable>(at)),
                TableFormat::json);
  }
  out.write("}\n");
}

}  // namespace

std::string selection_title(const Coverage& coverage) {
  const CoverOptions& options = coverage.options;
  const std::string_view method = coverage.selection_is_exact ? "exact" : "greedy with swaps";
  const size_t count = coverage.selected_curve.size();
  if (options.target && options.optimize == CoverMeasure::overlap) {
    return fmt::format("The {} with {} ({})", options.costs.empty() ? "fewest" : "cheapest",
                       coverage.target_reached
                           ? fmt::format("an overlap of {:g}%", 100 * *options.target)
                           : "the overlap of all together",
                       method);
  }
  if (!options.target) {
    return fmt::format("The best {} by {} ({})", count, optimized_name(coverage), method);
  }
  return fmt::format("The {} that cover {} the fleet's {} ({})",
                     options.costs.empty() ? "fewest" : "cheapest",
                     coverage.target_reached ? fmt::format("{:g}% of", 100 * *options.target)
                                             : "all that can be covered of",
                     optimized_name(coverage), method);
}

void write_coverage(Output& out, const Coverage& coverage, const FleetMatcher& matcher,
                    TableFormat format, std::optional<CoverTable> only) {
  if (only && format == TableFormat::text) {
    write_reading_table(out, cover_table(coverage, matcher, *only));
  } else if (only || format == TableFormat::csv) {
    write_table(out, cover_table(coverage, matcher, only.value_or(CoverTable::benchmarks)), format);
  } else if (format == TableFormat::json) {
    write_cover_json(out, coverage, matcher);
  } else {
    write_cover_text(out, coverage, matcher);
  }
}

}  // namespace proflens
