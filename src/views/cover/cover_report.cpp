#include "views/cover/cover_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "model/function_label.h"
#include "render/table.h"
#include "views/match/near_miss.h"

namespace proflens {
namespace {

constexpr size_t near_misses_in_text = 5;
constexpr size_t missed_functions_in_words = 5;
constexpr ptrdiff_t cover_name_room = 48;

std::string_view optimized_name(const Coverage& coverage) {
  constexpr std::array names{"overlap", "weight", "functions", "distance", "score"};
  if (coverage.options.mix && coverage.options.select) return "mix";
  return names[static_cast<size_t>(coverage.options.optimize)];
}

struct ReportSection {
  std::string title;
  Table table;
  std::string rest;  // what it leaves out
};

// Only the columns that a decision rests on. Names are shortened, and files have no folders.
std::vector<ReportSection> report_sections(const Coverage& coverage, const FleetMatcher& matcher,
                                           const CoverAdvice& advice) {
  std::vector<ReportSection> sections;
  const auto add = [&](const std::string& title, CoverTable which,
                       const std::vector<std::string_view>& keys) {
    Table table = cover_table(coverage, matcher, advice, which);
    const size_t rows = table.rows.size();
    if (rows == 0) return;
    if (which == CoverTable::benchmarks) {
      std::ranges::stable_sort(table.rows, std::greater{},
                               [](const auto& row) { return std::get<Percent>(row[1]).value; });
    }
    if (which != CoverTable::selection && which != CoverTable::mix)
      table.rows.resize(std::min(rows, coverage.options.listed));
    for (size_t column = 0; column < table.columns.size(); ++column) {
      const std::string& key = table.columns[column].key;
      if (!keys.empty() && std::ranges::count(keys, key) == 0)
        table.columns[column].heading.clear();
      for (auto& row : table.rows) {
        auto* text = std::get_if<std::string>(&row[column]);
        if (text != nullptr && key == "function") *text = name_within(*text, cover_name_room);
        if (text != nullptr && key == "file") *text = std::string(base_name(*text));
      }
    }
    const size_t left_out = rows - table.rows.size();
    sections.push_back({title, std::move(table),
                        left_out == 0
                            ? ""
                            : fmt::format("and {} more: {} {}", left_out, Option::table,
                                          cover_table_names[static_cast<size_t>(which)])});
  };
  if (coverage.selected) add(selection_title(coverage), CoverTable::selection, {});
  if (coverage.blend) add(blend_title(*coverage.blend), CoverTable::mix, {});
  add("Each part of the fleet", CoverTable::labels, {});
  add("Each benchmark alone; matched is its own part that the fleet runs too",
      CoverTable::benchmarks, {"benchmark", "overlap_percent", "matched_percent", "cost"});
  add("By group", CoverTable::groups,
      {"set", "group", "fleet_percent", "overlap_percent", "covered_percent"});
  add("Largest gaps: the fleet has more of these than any benchmark", CoverTable::gaps, {});
  return sections;
}

std::string method_sentence(const Coverage& coverage, QuoteName quote) {
  return fmt::format(
      "To represent is to overlap: to have as large a share in some benchmark. The fleet is {}, "
      "with {}, by {} weight{}. "
      "Functions that reach {:g}% of some benchmark have {:.2f}% of that weight.",
      quote(coverage.fleet_file), count_of(coverage.fleet.functions, "function"),
      name_of(coverage.weight), coverage.weight == WeightKind::self ? "" : " (callers count again)",
      100 * coverage.min_share, 100 * coverage.all.whole.weight_share);
}

std::string missed_title(const Coverage& coverage) {
  return fmt::format("No benchmark runs {:.1f}% of the fleet. The heaviest of that code:",
                     100 * coverage.missed_share);
}

std::span<const MissedFunction> missed_in_words(const CoverAdvice& advice) {
  return std::span(advice.missed).first(std::min(advice.missed.size(), missed_functions_in_words));
}

void write_cover_text(Output& out, const Coverage& coverage, const FleetMatcher& matcher,
                      const CoverAdvice& advice, size_t width) {
  for (const std::string& sentence : advice_sentences(coverage, advice, in_backticks))
    out.write(wrapped(sentence, width));
  if (!advice.missed.empty()) out.write(wrapped(missed_title(coverage), width));
  for (const MissedFunction& function : missed_in_words(advice))
    out.write(wrapped("  " + missed_sentence(function, in_backticks), width));
  for (ReportSection& section : report_sections(coverage, matcher, advice)) {
    out.print("\n{}\n", section.title);
    write_reading_table(out, std::move(section.table));
    if (!section.rest.empty()) out.print("{}\n", section.rest);
  }
  if (const std::span misses = coverage.near_misses; !misses.empty()) {
    out.print("\nNear misses: {:.2f}% of the fleet's weight\n", 100 * coverage.near_miss_share);
    write_near_misses(out, misses.first(std::min(misses.size(), near_misses_in_text)), cover_sides);
  }
  out.write('\n' + wrapped(method_sentence(coverage, printable), width));
}

void write_cover_markdown(Output& out, const Coverage& coverage, const FleetMatcher& matcher,
                          const CoverAdvice& advice) {
  const std::vector<std::string> sentences = advice_sentences(coverage, advice, markdown_code);
  out.print("**{}**\n\n", sentences[0]);
  for (const std::string& sentence : std::span(sentences).subspan(1)) out.print("{}\n\n", sentence);
  if (!advice.missed.empty()) out.print("{}\n\n", missed_title(coverage));
  for (const MissedFunction& function : missed_in_words(advice))
    out.print("- {}\n", missed_sentence(function, markdown_code));
  for (const ReportSection& section : report_sections(coverage, matcher, advice)) {
    out.print("\n<details><summary>{}</summary>\n\n", section.title);
    write_reading_markdown(out, section.table);
    out.print("\n{}{}</details>\n", section.rest, section.rest.empty() ? "" : "\n\n");
  }
  out.print("\n<sub>{}</sub>\n", method_sentence(coverage, markdown_code));
}

void write_cover_json(Output& out, const Coverage& coverage, const FleetMatcher& matcher,
                      const CoverAdvice& advice) {
  const auto fact = [&](std::string_view key, const Cell& cell) {
    out.print(",\n\"{}\":{}", key, json_value(cell));
  };
  out.print("{{\"fleet\":{}", json_string(coverage.fleet_file));
  fact("fleet_functions", count_cell(coverage.fleet.functions));
  fact("weight", std::string(name_of(coverage.weight)));
  fact("overlap_percent", percent_cell(coverage.all.whole.overlap));
  fact("missed_percent", percent_cell(coverage.missed_share));
  fact("gate", cell_if(advice.fail_below.has_value(), advice.fails() ? "failed" : "passed"));
  std::vector<std::string> kept;
  for (const size_t member : coverage.kept.members) {
    const Cell weight = coverage.kept_blend ? coverage.kept_blend->weights[member] : Cell{};
    kept.push_back(fmt::format(R"({{"benchmark":{},"weight":{}}})",
                               json_string(coverage.benchmarks[member].match.name),
                               json_value(weight)));
  }
  out.print(",\n\"keep\":[{}]", fmt::join(kept, ","));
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
    write_table(out, cover_table(coverage, matcher, advice, static_cast<CoverTable>(at)),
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
                    const CoverAdvice& advice, const CoverStyle& style) {
  const auto table = [&] {
    return cover_table(coverage, matcher, advice, style.only.value_or(CoverTable::benchmarks));
  };
  switch (style.format) {
    case ReportFormat::text:
      return style.only ? write_reading_table(out, table())
                        : write_cover_text(out, coverage, matcher, advice, style.width);
    case ReportFormat::markdown:
      return style.only ? write_reading_markdown(out, table())
                        : write_cover_markdown(out, coverage, matcher, advice);
    case ReportFormat::csv: return write_table(out, table(), TableFormat::csv);
    case ReportFormat::json:
      return style.only ? write_table(out, table(), TableFormat::json)
                        : write_cover_json(out, coverage, matcher, advice);
  }
}

}  // namespace proflens
