#include "views/report/text.h"

#include <fmt/format.h>

#include "base/option.h"
#include "base/text.h"
#include "render/ordered_output.h"
#include "views/report/cells.h"
#include "views/report/graph_text.h"

namespace proflens {
namespace {

constexpr size_t level_indent = 3;

std::string rounded_count(Weight count) {
  char unit = ' ';
  for (const char larger : {'K', 'M', 'G'}) {
    if (count <= 1000) break;
    count /= 1000;
    unit = larger;
  }
  return std::to_string(count) + unit;
}

std::string table_title(const Profile& profile, const ReportTable& table) {
  std::string names;
  for (const EventId event : table.events) {
    names += (names.empty() ? "" : ", ") + profile.events[event].name;
  }
  if (!table.is_recorded_group) return names;
  const std::string& group = profile.events[table.events[0]].group_name;
  return fmt::format("{} {{ {} }}", group.empty() ? "anon group" : group, names);
}

void write_elided_values(Output& out, const ReportStyle& style) {
  for (const ReportColumn& column : style.columns) {
    if (!column.only_value) continue;
    out.print("# {}: {}\n", spec_of(column.field).name, printable(*column.only_value));
  }
}

class TableText {
 public:
  TableText(Output& out, const ReportInput& input, const ReportStyle& style,
            const ReportTable& table)
      : out_(out),
        input_(input),
        style_(style),
        table_(table),
        levels_(input.options.levels),
        cells_(input, style, table),
        gap_(style.separator.value_or("  ")) {
    for (const ReportColumn& column : style.columns) {
      if (!column.elided && !cells_.is_for_other_events(column) &&
          (levels_.empty() || is_amount(column.field)))
        leading_.push_back(&column);
    }
  }

  void write() {
    if (!style_.quiet) {
      out_.print("# Samples: {} of event{} '{}'", rounded_count(table_.samples),
                 table_.events.size() > 1 ? "s" : "",
                 printable(table_title(input_.profile, table_)));
      if (!style_.time_slices.empty()) out_.print(" (time slices: {})", style_.time_slices);
      if (style_.memory_keys.empty()) {
        out_.print("\n# Event count (approx.): {}\n", table_.period);
      } else {
        out_.print("\n# Total weight : {}\n# Sort order   : {}\n", table_.period,
                   printable(style_.memory_keys));
      }
      const EarlyEnds& early_ends = input_.profile.metadata.early_ends;
      if (early_ends.count > 0) out_.print("# {}\n", early_ends.text());
      out_.write("#\n");
      levels_.empty() ? write_flat_heading() : write_hierarchy_heading();
    }
    write_lines();
    out_.write("\n\n");
  }

 private:
  const ReportColumn& column_of(ReportField field) const {
    return *std::ranges::find(style_.columns, field, &ReportColumn::field);
  }
  size_t hierarchy_margin() const {
    return style_.separator ? 0 : (levels_.size() - 1) * level_indent;
  }
  template <class Text>
  std::string join_leading(std::string_view gap, Text text_of) const {
    std::string line;
    for (const ReportColumn* column : leading_) {
      line.append(column == leading_[0] ? "" : gap).append(text_of(*column));
    }
    return line;
  }
  std::string leading_headings() const {
    return join_leading(gap_, [&](const ReportColumn& column) { return cells_.heading(column); });
  }
  std::string leading_dots(std::string_view gap) const {
    return join_leading(
        gap, [&](const ReportColumn& column) { return std::string(cells_.width(column), '.'); });
  }

  void write_flat_heading() {
    out_.print("# {}\n", leading_headings());
    if (!style_.separator) out_.print("# {}\n#\n", leading_dots(gap_));
  }

  void write_hierarchy_heading() {
    constexpr size_t max_dots = 207;
    std::string titles;
    size_t dots = 0;
    for (size_t level = 0; level < levels_.size(); ++level) {
      size_t width = (level * level_indent) + levels_[level].size() - 1;
      for (const ReportField key : levels_[level]) {
        if (!titles.empty()) titles += key == levels_[level][0] ? " / " : "+";
        titles += trim(cells_.heading(column_of(key)));
        width += cells_.width(column_of(key));
      }
      dots = std::max({dots, width, titles.size()});
    }
    out_.print("# {:{}}{}{}{}\n", "", hierarchy_margin(), leading_headings(), gap_, titles);
    out_.print("# {:.<{}}{}{}{:.<{}}\n#\n", "", hierarchy_margin(),
               leading_dots(style_.separator.value_or("..")), gap_, "", std::min(dots, max_dots));
  }

  void append_line(std::string& text, const ReportLine& line) const {
    text.append((line.level * level_indent) + (style_.separator ? 0 : gap_.size()), ' ');
    for (const ReportColumn* column : leading_) {
      if (column != leading_[0]) text += gap_;
      const size_t end = text.size() + cells_.width(*column);
      cells_.append(text, *column, line.entry);
      if (column != &style_.columns.back() && text.size() < end) text.resize(end, ' ');
    }
    if (!levels_.empty()) append_level_keys(text, line);
    text += '\n';
  }

  void append_level_keys(std::string& text, const ReportLine& line) const {
    text.append(hierarchy_margin(), ' ');
    for (const ReportField key : levels_[line.level]) {
      std::string cell;
      cells_.append(cell, column_of(key), line.entry);
      text.append(gap_).append(cell, std::min(cell.find_first_not_of(' '), cell.size()));
    }
    if (line.nested_too_small) {
      const size_t margin = style_.separator ? 0 : (levels_.size() + line.level) * level_indent;
      text += fmt::format("\n{:{}}no entry >= {:.2f}%", "", margin + leading_dots("  ").size() + 4,
                          input_.options.percent_limit);
    }
  }

  // Sorting has scattered the entries, their frames and their names.
  [[gnu::always_inline]] void prefetch_after(size_t line) const {
    constexpr size_t stage = 3;
    if (line + (4 * stage) >= table_.lines.size()) return;
    const auto entry = [&](size_t stages) { return table_.lines[line + (stages * stage)].entry; };
    const auto frame = [&](size_t stages) -> const ReportFrame& {
      return input_.chains.frames()[table_.entries[entry(stages)].occurrence.frame];
    };
    __builtin_prefetch(&table_.entries[entry(4)]);
    __builtin_prefetch(table_.entries.amounts(entry(4)).data());
    __builtin_prefetch(&frame(3).function);
    if (frame(2).resolved()) __builtin_prefetch(&input_.profile.functions[frame(2).function]);
    if (frame(1).resolved()) __builtin_prefetch(input_.profile.name_of(frame(1).function).data());
  }

  void write_lines() {
    constexpr size_t lines_per_piece = 1024;
    const ReportOptions& options = input_.options;
    std::optional<CallGraphs> graphs;
    if (options.graph.mode != GraphMode::none) graphs.emplace(input_, table_);
    const auto has_graph = [&](size_t line) { return graphs && graphs->has_graph(line); };
    // A piece ends with its first graph, since that may be large.
    std::vector<size_t> bounds{0};
    for (size_t line = 0; line < table_.lines.size(); ++line) {
      if (has_graph(line) || line + 1 == bounds.back() + lines_per_piece ||
          line + 1 == table_.lines.size()) {
        bounds.push_back(line + 1);
      }
    }
    write_in_order(out_, options.jobs, bounds.size() - 1, [&](size_t piece, std::string& text) {
      for (size_t line = bounds[piece]; line < bounds[piece + 1]; ++line) {
        prefetch_after(line);
        append_line(text, table_.lines[line]);
        if (!has_graph(line)) continue;
        text += call_graph_text(input_, style_, *graphs, line,
                                table_.entries.amounts(table_.lines[line].entry)[0].children,
                                levels_.empty() ? table_.graph_total : table_.totals[0]);
      }
    });
  }

  Output& out_;
  const ReportInput& input_;
  const ReportStyle& style_;
  const ReportTable& table_;
  const std::vector<std::vector<ReportField>>& levels_;
  ReportCells cells_;
  std::string gap_;
  // The columns that every line starts with: all of them, or in a hierarchy the amounts.
  std::vector<const ReportColumn*> leading_;
};

}  // namespace

void write_report_text(Output& out, const ReportInput& input, const ReportStyle& style,
                       std::span<const ReportTable> tables) {
  write_elided_values(out, style);
  if (const ProfileMetadata& metadata = input.profile.metadata; !style.quiet) {
    out.print("#\n# Total Lost Samples: {}\n#\n", metadata.lost_samples - metadata.lost_in_buffers);
  }
  for (const ReportTable& table : tables) TableText(out, input, style, table).write();
  if (!style.quiet)
    out.write(fmt::format("#\n# (Tip: {} csv or json gives these rows to other programs)\n#\n",
                          Option::format));
}

}  // namespace proflens
