#include "views/diff/text/diff_records.h"

#include <fmt/format.h>

#include <cmath>

#include "render/json.h"
#include "render/table.h"
#include "views/diff/text/diff_verdict.h"
#include "views/diff/text/findings.h"
#include "views/match/near_miss.h"

namespace proflens {
namespace {

constexpr std::array presence_names{"both", "appeared", "vanished"};

Table machine_diff_table(const Difference& difference, const std::vector<size_t>& rows) {
  Table table;
  for (const char* key : {"name", "file", "line", "module", "presence"})
    table.columns.push_back({key});
  for (const char* quantity : {"self", "self_percent", "inclusive", "inclusive_percent"}) {
    for (const char* figure : {"before", "after", "delta", "margin"}) {
      table.columns.push_back({fmt::format("{}_{}", quantity, figure)});
    }
  }
  table.columns.insert(table.columns.end(),
                       {{"significant"}, {"fails_gate"}, {"moved"}, {"ratio"}});
  for (const size_t at : rows) {
    const DiffRow& row = difference.rows[at];
    std::vector<Cell> cells{row.name, row.file, cell_if(row.line > 0, count_cell(row.line)),
                            row.module, presence_names[static_cast<size_t>(row.presence)]};
    const auto add = [&](bool known, const Change& change, double scale) {
      for (const double figure : {change.before, change.after, change.delta(), change.margin}) {
        // Whole weights stay exact, where twelve digits would round them.
        const double value = scale * figure;
        const bool is_whole = std::abs(value) < 1e18 && value == std::round(value);
        Cell& cell = cells.emplace_back();
        if (known && is_whole) cell = static_cast<int64_t>(value);
        if (known && !is_whole && std::isfinite(value)) cell = value;
      }
    };
    add(difference.has_self && difference.has_absolute, row.self.absolute, 1);
    add(difference.has_self, row.self.share, 100);
    const bool has_inclusive = difference.has_inclusive && row.knows_inclusive;
    add(has_inclusive && difference.has_absolute, row.inclusive.absolute, 1);
    add(has_inclusive, row.inclusive.share, 100);
    cells.push_back(count_cell(difference.is_significant(row) ? 1 : 0));
    cells.push_back(count_cell(row.fails_gate ? 1 : 0));
    cells.push_back(count_cell(row.has_moved ? 1 : 0));
    const Change& judged = difference.judged(row);
    cells.push_back(
        cell_if(row.knows(difference.weight) && judged.before != 0, judged.after / judged.before));
    table.rows.push_back(std::move(cells));
  }
  return table;
}

Json growth_json(const Difference& difference) {
  return json_array(difference.sites, [&](const auto& entry) -> Json {
    const auto& [row, site] = entry;
    const auto line_json = [](const GrowthSite::Line& line) -> Json {
      return {{"file", line.file}, {"line", line.line}};
    };
    return {{"name", difference.rows[row].name},
            {"callers", site.callers},
            {"callers_percent", 100 * site.callers_share},
            {"lines", json_array(site.lines, line_json)}};
  });
}

Table odd_run_table(const std::vector<OddRun>& runs) {
  constexpr std::array fault_names{"high",        "low",          "cut_short",
                                   "no_line_end", "lost_samples", "lost_symbols"};
  return labelled_table(runs, [&](const OddRun& run) -> LabelledRow {
    return {{"file", "", run.file},
            {"side", "", std::string(diff_sides[run.is_after ? 1 : 0])},
            {"fault", "", fault_names[static_cast<size_t>(run.fault)]},
            {"left_out", "", count_cell(run.is_left_out ? 1 : 0)}};
  });
}

}  // namespace

void write_diff_csv(Output& out, const Difference& difference, const std::vector<size_t>& rows) {
  Table table = machine_diff_table(difference, rows);
  if (difference.gate) {
    table.columns.push_back({"gate"});
    for (auto& row : table.rows) row.emplace_back(verdict_key(difference));
  }
  write_table(out, table, TableFormat::csv);
}

void write_diff_json(Output& out, const Difference& difference, const std::vector<size_t>& rows) {
  const auto fact = [&](std::string_view key, const Cell& cell) {
    out.print("\"{}\":{},\n", key, json_value(cell));
  };
  const auto absolute = [&](std::string_view key, const Cell& cell) {
    fact(key, cell_if(difference.has_absolute, cell));
  };
  out.write("{");
  fact("verdict", FindingText(difference, in_backticks, INT32_MAX).headline());
  fact("by", diff_key_names[static_cast<size_t>(difference.options.by)]);
  fact("weight", std::string(name_of(difference.weight)));
  fact("runs_before", count_cell(difference.runs_before));
  fact("runs_after", count_cell(difference.runs_after));
  const char* noise = difference.has_spread ? "runs" : "sampling";
  fact("noise", difference.total.has_margin() ? noise : "unknown");
  fact("confidence_percent", percent_cell(difference.options.confidence));
  absolute("measure", difference.sample_type.name);
  absolute("unit", difference.sample_type.unit);
  absolute("per", cell_if(!difference.per().empty(), difference.per_work ? "work" : "second"));
  absolute("total_before", difference.total.before);
  absolute("total_after", difference.total.after);
  absolute("total_delta", difference.total.delta());
  absolute("total_margin", cell_if(difference.total.has_margin(), difference.total.margin));
  fact("early_ends_percent_before", percent_cell(difference.early_ends.before));
  fact("early_ends_percent_after", percent_cell(difference.early_ends.after));
  const std::optional<Gate>& gate = difference.gate;
  fact("gate", gate ? verdict_key(difference) : Cell{});
  fact("gate_reason", gate ? gate_verdict(difference, in_backticks) : Cell{});
  fact("more_runs", gate && gate->more_runs ? count_cell(*gate->more_runs) : Cell{});
  absolute("total_delta_at_most", gate && std::isfinite(gate->ceiling) ? gate->ceiling : Cell{});
  out.print("\"growth\":{},\n", json_text(growth_json(difference)));
  out.write("\"rows\":");
  write_table(out, machine_diff_table(difference, rows), TableFormat::json);
  out.write(",\"near_misses\":");
  write_table(out, near_miss_table(difference.near_misses, diff_sides), TableFormat::json);
  out.write(",\"odd_runs\":");
  write_table(out, odd_run_table(difference.odd_runs), TableFormat::json);
  out.write("}\n");
}

}  // namespace proflens
