// The JSON here is a CoverData of web/src/state/types.js.
#include "page/cover_page.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/json.h"
#include "views/cover/cover_report.h"

namespace proflens {

extern const std::string_view cover_page_style;
extern const std::string_view cover_page_script;

namespace {

struct CoverSection {
  CoverTable table;
  std::string title;
  std::string meaning;  // what its percentages are shares of
  Unlisted unlisted;
};

std::vector<CoverSection> cover_sections(const Coverage& coverage) {
  const std::string of_fleet = "Percentages are of the fleet's weight";
  return {{CoverTable::selection, coverage.selected ? selection_title(coverage) : "",
           of_fleet + "; each row counts those above it."},
          {CoverTable::mix, blend_title(coverage.blend.value_or(Blend{})),
           "A weight is a share of the total profiled time."},
          {CoverTable::labels, "Each part of the fleet", "Overlaps are of that part's weight."},
          {CoverTable::curve, "Overlap against the number of benchmarks",
           of_fleet + "; each row counts those above it."},
          {CoverTable::benchmark_groups, "Overlap, by benchmark and group",
           "Percentages are of the fleet's weight in that group."},
          {CoverTable::groups, "By group",
           "Overlap and weight covered are of the fleet's weight in that group."},
          {CoverTable::benchmarks, "Benchmarks", of_fleet + ", but matched is of the benchmark's."},
          {CoverTable::gaps, "Largest gaps in the overlap", of_fleet + '.', coverage.unlisted_gaps},
          {CoverTable::covered, "Heaviest covered functions",
           "Percentages are of the fleet's weight, and of the closest benchmark's.",
           coverage.unlisted_covered},
          {CoverTable::near_misses, "Near misses", of_fleet + '.', coverage.unlisted_near_misses}};
}

std::vector<std::string> cover_summary(const Coverage& coverage) {
  const auto figures = [&](const SetCoverage& set) {
    return fmt::format(
        "an overlap of {:.2f}% of the fleet's {} weight. Covered: {:.2f}% of that weight, and "
        "{:.2f}% of its {} functions.",
        100 * set.whole.overlap, name_of(coverage.weight), 100 * set.whole.weight_share,
        100 * set.whole.function_share, coverage.fleet.functions);
  };
  std::vector<std::string> lines;
  if (coverage.selected) {
    lines.push_back(fmt::format("Selected, {} of {} benchmarks: {}",
                                coverage.selected->members.size(), coverage.benchmarks.size(),
                                figures(*coverage.selected)));
  }
  lines.push_back("All benchmarks together: " + figures(coverage.all));
  lines.push_back(fmt::format(
      "The overlap is the weight that has as large a share in some benchmark. A function is "
      "covered above {:g}% of a benchmark's weight.",
      100 * coverage.min_share));
  return lines;
}

}  // namespace

std::string cover_page_text(const Coverage& coverage, const FleetMatcher& matcher,
                            const CoverAdvice& advice, const PageNotes& notes) {
  const auto section_json = [&](const CoverSection& section) -> Json {
    return {{"name", cover_table_names.at(static_cast<size_t>(section.table))},
            {"title", section.title},
            {"meaning", section.meaning},
            {"unlisted", section.unlisted.functions},
            {"unlistedPercent", std::max(0.0, 100 * section.unlisted.share)},
            {"table", page_table_json(cover_table(coverage, matcher, advice, section.table))}};
  };
  const std::string title = fmt::format("Coverage of {}", base_name(coverage.fleet_file));
  const Json data{{"title", title},
                  {"summary", cover_summary(coverage)},
                  {"notes", page_notes_json(notes)},
                  {"sections", json_array(cover_sections(coverage), section_json)}};
  return page_text(title, cover_page_style, cover_page_script, json_text(data));
}

}  // namespace proflens
