#include "write/report/text.h"

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"
#include "write/report/cells.h"
#include "write/report/graph_text.h"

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

void write_elided_values(Output& out, const ReportFilters& filters, const ReportStyle& style) {
  for (const ReportColumn& column : style.columns) {
    const auto write_single = [&](ReportField field, const char* name,
                                  const std::vector<std::string>& values) {
      if (column.field == field && values.size() == 1)
        out.print("# {}: {}\n", name, printable(values[0]));
    };
    write_single(ReportField::comm, "comm", filters.comms);
    write_single(ReportField::dso, "dso", filters.dsos);
    write_single(ReportField::symbol, "symbol", filters.symbols);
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
      if (!column.elided && (levels_.empty() || is_amount(column.field)))
        leading_.push_back(&column);
    }
    list_lines(table.entries, 0);
  }

  void write() {
    if (!style_.quiet) {
      out_.print("# Samples: {} of event{} '{}'", rounded_count(table_.samples),
                 table_.events.size() > 1 ? "s" : "",
                 printable(table_title(input_.profile, table_)));
      if (!style_.time_slices.empty()) out_.print(" (time slices: {})", style_.time_slices);
      out_.print("\n# Event count (approx.): {}\n#\n", table_.period);
      levels_.empty() ? write_flat_heading() : write_hierarchy_heading();
    }
    write_lines();
    out_.write("\n\n");
  }

 private:
  void list_lines(const std::vector<ReportEntry>& entries, size_t depth) {
    for (const ReportEntry& entry : entries) {
      entries_.push_back(&entry);
      depths_.push_back(depth);
      list_lines(entry.nested, depth + 1);
    }
  }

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
    constexpr size_t most_dots = 207;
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
               leading_dots(style_.separator.value_or("..")), gap_, "", std::min(dots, most_dots));
  }

  std::string entry_text(const ReportEntry& entry, size_t depth) const {
    std::string line((depth * level_indent) + (style_.separator ? 0 : gap_.size()), ' ');
    line += join_leading(gap_, [&](const ReportColumn& column) {
      std::string cell = cells_.cell(column, entry);
      if (&column != &style_.columns.back()) pad_to(cell, cells_.width(column));
      return cell;
    });
    if (levels_.empty()) return line + '\n';

    line.append(hierarchy_margin(), ' ');
    for (const ReportField key : levels_[depth]) {
      const std::string cell = cells_.cell(column_of(key), entry);
      line.append(gap_).append(cell, std::min(cell.find_first_not_of(' '), cell.size()));
    }
    line += '\n';
    if (entry.nested_too_small) {
      const size_t margin = style_.separator ? 0 : (levels_.size() + depth) * level_indent;
      line += fmt::format("{:{}}no entry >= {:.2f}%\n", "", margin + leading_dots("  ").size() + 4,
                          input_.options.percent_limit);
    }
    return line;
  }

  // Graphs are made in parallel a few at a time, so that their text need not all be in memory.
  void write_lines() {
    const ReportOptions& options = input_.options;
    std::optional<CallGraphs> graphs;
    std::vector<const ReportEntry*> leaves;
    std::vector<size_t> leaf_index;
    if (options.graph.mode != GraphMode::none) {
      for (size_t index = 0; index < entries_.size(); ++index) {
        const bool is_leaf = depths_[index] + 1 >= levels_.size();
        leaf_index.push_back(is_leaf ? leaves.size() : SIZE_MAX);
        if (is_leaf) leaves.push_back(entries_[index]);
      }
      graphs.emplace(input_, table_, leaves);
    }
    constexpr size_t bytes_per_window = size_t{16} << 20;
    std::vector<std::string> texts;
    for (size_t start = 0, window = graphs ? size_t{4} * options.jobs : 4096;
         start < entries_.size();) {
      texts.assign(std::min(window, entries_.size() - start), {});
      parallel_for(
          graphs || texts.size() == window ? options.jobs : 1, texts.size(), [&](size_t offset) {
            const size_t index = start + offset;
            texts[offset] = entry_text(*entries_[index], depths_[index]);
            if (!graphs || leaf_index[index] == SIZE_MAX) return;
            texts[offset] += call_graph_text(
                input_, style_, *graphs, leaf_index[index], entries_[index]->amounts[0].children,
                levels_.empty() ? table_.graph_total : table_.totals[0]);
          });
      size_t bytes = 0;
      for (const std::string& text : texts) {
        out_.write(text);
        bytes += text.size();
      }
      start += texts.size();
      if (bytes < bytes_per_window) window *= 2;
    }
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
  std::vector<const ReportEntry*> entries_;
  std::vector<size_t> depths_;
};

}  // namespace

void write_report_text(Output& out, const ReportInput& input, const ReportStyle& style,
                       std::span<const ReportTable> tables) {
  write_elided_values(out, input.options.filters, style);
  if (!style.quiet)
    out.print("#\n# Total Lost Samples: {}\n#\n", input.profile.origin.lost_samples);
  for (const ReportTable& table : tables) TableText(out, input, style, table).write();
  if (!style.quiet)
    out.write("#\n# (Tip: --format csv or json gives these rows to other programs)\n#\n");
}

}  // namespace proflens
