#include "page/cover_page.h"

#include <fmt/format.h>

#include "base/text.h"
#include "page/page.h"
#include "render/json.h"

namespace proflens {

extern const std::string_view cover_page_style;
extern const std::string_view cover_page_script;

// A CoverData of web/src/cover_main.js.
std::string cover_page_text(const Coverage& coverage, const FleetMatcher& matcher,
                            const std::vector<std::string>& notes) {
  const std::string_view method = coverage.selection_is_exact ? "exact" : "greedy with swaps";
  const std::vector<std::pair<CoverTable, std::string>> titles{
      {CoverTable::curve, "Overlap against the number of benchmarks"},
      {CoverTable::selection, fmt::format("Selected ({})", method)},
      {CoverTable::benchmark_groups, "Overlap, by benchmark and group"},
      {CoverTable::groups, "By group"},
      {CoverTable::benchmarks, "Benchmarks"},
      {CoverTable::mix, blend_title(coverage.blend.value_or(Blend{}))},
      {CoverTable::gaps, "Largest gaps in the overlap"},
      {CoverTable::covered, "Heaviest covered functions"},
      {CoverTable::near_misses, "Near misses"}};
  Json tables;
  for (const auto& [which, title] : titles) {
    tables[std::string(cover_table_names.at(static_cast<size_t>(which)))] =
        page_table_json({title, cover_table(coverage, matcher, which)});
  }
  const std::string title = fmt::format("Coverage of {}", base_name(coverage.fleet_file));
  const std::string summary = fmt::format(
      "Overlap: {:.2f}% of the fleet's {} weight has as large a share in some benchmark. They "
      "cover {:.2f}% of that weight and {:.2f}% of its {} functions. A function is covered above "
      "{:g}% of a benchmark.",
      100 * coverage.all.whole.overlap, name_of(coverage.weight),
      100 * coverage.all.whole.weight_share, 100 * coverage.all.whole.function_share,
      coverage.fleet.functions, 100 * coverage.min_share);
  const Json data{{"title", title}, {"summary", summary}, {"notes", notes}, {"tables", tables}};
  return page_text(title, cover_page_style, cover_page_script, json_text(data));
}

}  // namespace proflens
