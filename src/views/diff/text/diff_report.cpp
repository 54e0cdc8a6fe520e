#include "views/diff/text/diff_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "render/weight_text.h"
#include "views/diff/text/diff_records.h"
#include "views/diff/text/diff_verdict.h"
#include "views/diff/text/findings.h"

namespace proflens {
namespace {

constexpr size_t default_diff_rows = 20;
constexpr size_t rows_without_margins = 10;
constexpr size_t max_renames_shown = 5;
// Lighter ones are mostly instances of a template that were sampled once.
constexpr double min_rename_shown = 0.002;
constexpr size_t min_name_room = 20;
constexpr size_t max_place_room = 24;
constexpr size_t markdown_name_room = 70;
constexpr size_t words_beside_a_name = 52;  // in the headline

// The first `limit` in the style's order, and any that the gate has marked.
std::vector<size_t> first_rows(const Difference& difference, std::vector<size_t> rows,
                               const DiffStyle& style, size_t limit) {
  if (style.only_rows_before) {
    std::erase_if(rows,
                  [&](size_t at) { return difference.rows[at].presence == Presence::appeared; });
  }
  if (style.order != DiffOrder::size) {
    std::ranges::stable_sort(rows, std::greater{}, [&](size_t at) {
      const Change& change = difference.judged(difference.rows[at]);
      if (style.order == DiffOrder::growth) return change.delta();
      return change.before == 0 ? -1 : change.after / change.before;
    });
  }
  size_t seen = 0;
  std::erase_if(rows, [&](size_t at) {
    return seen++ >= limit && !difference.rows[at].fails_gate && !difference.rows[at].has_moved;
  });
  return rows;
}

std::vector<size_t> first_of_all_rows(const Difference& difference, const DiffStyle& style,
                                      size_t limit) {
  std::vector<size_t> all(difference.rows.size());
  std::iota(all.begin(), all.end(), 0);
  return first_rows(difference, std::move(all), style, limit);
}

std::vector<size_t> rows_for_reading(const Difference& difference, const Findings& findings,
                                     const DiffStyle& style) {
  if (style.limit || !difference.total.has_margin()) {
    return first_of_all_rows(difference, style, style.limit.value_or(rows_without_margins));
  }
  return first_rows(difference, difference.only_moved ? findings.moved : findings.changed, style,
                    default_diff_rows);
}

std::string own_change_text(const Change& change, bool as_ratio) {
  if (change.before == 0) return change.after == 0 ? "" : "new";
  if (as_ratio) return fmt::format("{:.3f}", change.after / change.before);
  if (change.after == 0) return "gone";
  return fmt::format("{:+.1f}%", 100 * change.delta() / std::abs(change.before));
}

// The figures, all as text, and a mark.
Table figures_table(const Difference& difference, const std::vector<size_t>& rows,
                    const DiffStyle& style) {
  std::vector<double> amounts;
  for (const size_t at : rows) {
    const Change& change = difference.judged(difference.rows[at]);
    amounts.insert(amounts.end(), {change.before, change.after, change.delta() * 10});
  }
  const AmountFormat amount(difference.sample_type, amounts);
  const bool as_ratio = style.order == DiffOrder::ratio;
  const bool has_noise = style.limit.has_value();
  Table table{{{"", "before"},
               {"", "after"},
               {"", difference.has_absolute ? "delta" : "points"},
               {"", "+/-"},
               {"", as_ratio ? "ratio" : "own change"},
               {"", " "}}};
  for (const size_t at : rows) {
    const DiffRow& row = difference.rows[at];
    const Change& change = difference.judged(row);
    std::vector<Cell>& cells = table.rows.emplace_back();
    if (difference.has_absolute) {
      cells = {amount(change.before), amount(change.after), amount.with_sign(change.delta()),
               amount(change.margin)};
    } else {
      cells = {
          fmt::format("{:.2f}%", 100 * change.before), fmt::format("{:.2f}%", 100 * change.after),
          fmt::format("{:+.2f}", 100 * change.delta()), fmt::format("{:.2f}", 100 * change.margin)};
    }
    if (!change.has_margin()) cells.back() = "?";
    cells.emplace_back(own_change_text(change, as_ratio));
    if (!row.knows(difference.weight)) std::ranges::fill(cells, "?");
    const char* mark = has_noise && difference.is_significant(row) ? "*" : "";
    if (row.has_moved) mark = "moved";
    cells.emplace_back(row.fails_gate ? "FAIL" : mark);
  }
  return table;
}
constexpr size_t figure_columns = 5;

size_t width_of_table(const Table& table) {
  size_t width = 0;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    size_t widest = 0;
    for (const auto& row : table.rows) widest = std::max(widest, cell_text(row[column]).size());
    if (widest > 0) width += std::max(widest, table.columns[column].heading.size()) + 2;
  }
  return width;
}

// A row's place is shown as far as its name leaves room; that of a line is part of its name.
void add_name_columns(Table& table, const Difference& difference, const std::vector<size_t>& rows,
                      size_t room, QuoteName quote) {
  std::vector<NamedFunction> functions;
  size_t place_room = 0;
  for (const size_t at : rows) {
    functions.push_back({difference.rows[at].name, difference.rows[at].file});
    place_room =
        std::max(place_room, std::min(row_place(difference.rows[at]).size(), max_place_room) + 2);
  }
  const bool by_line = difference.options.by == DiffKey::line;
  std::vector<std::string> labels =
      distinct_labels(functions, std::max(room, place_room + min_name_room) - place_room);
  if (!by_line && room < place_room + (2 * min_name_room) &&
      labels != distinct_labels(functions, room)) {
    labels = distinct_labels(functions, room);
    place_room = 0;
  }
  table.columns.insert(table.columns.end(), {{"", std::string(row_noun(difference))}, {"", "in"}});
  for (size_t at = 0; at < rows.size(); ++at) {
    std::string place = place_room == 0 ? "" : row_place(difference.rows[rows[at]]);
    if (place.size() > max_place_room)
      place = "..." + place.substr(place.size() + 3 - max_place_room);
    table.rows[at].insert(table.rows[at].end(), {quote(labels[at]), quote(place)});
  }
}

// A report in paragraphs, whatever the format.
struct DiffProse {
  std::vector<std::vector<std::string>> findings;  // each a sentence, and those on where
  std::vector<std::string> verdict;
  std::vector<size_t> rows;
  std::vector<std::string> renames;
  std::vector<std::string> remarks;
  std::vector<std::string> method;
};

DiffProse diff_prose(const Difference& difference, const DiffStyle& style, QuoteName quote,
                     size_t room) {
  const FindingText text(difference, quote, room);
  const Findings& findings = text.findings();
  DiffProse prose{.rows = rows_for_reading(difference, findings, style),
                  .method = text.of_method()};
  for (const size_t row : findings.leading) {
    std::vector<std::string>& sentences = prose.findings.emplace_back(text.of_site(row));
    sentences.insert(sentences.begin(), text.of_row(row));
  }
  if (prose.findings.empty()) prose.findings.push_back({text.headline()});
  if (difference.gate && difference.gate->verdict == Verdict::failed) {
    prose.findings[0][0].insert(0, "Gate failed: ");
    prose.verdict.push_back(fmt::format("It fails since {}.", gate_reason(difference, quote)));
  } else if (difference.gate) {
    prose.findings.insert(prose.findings.begin(), {gate_verdict(difference, quote)});
    if (findings.leading.empty() && findings.moved.empty()) prose.findings.pop_back();
  }
  prose.verdict.push_back(text.of_total());

  for (const RenamedRow& pair : difference.renamed) {
    const double share = difference.rows[pair.before].of(difference.weight).share.before;
    if (prose.renames.size() < max_renames_shown && share >= min_rename_shown) {
      prose.renames.push_back(text.of_rename(pair));
    }
  }
  const auto count_shown = [&](const std::vector<size_t>& rows) -> size_t {
    return std::ranges::count_if(prose.rows,
                                 [&](size_t at) { return std::ranges::binary_search(rows, at); });
  };
  const size_t unshown = findings.changed.size() + findings.moved.size() -
                         count_shown(findings.changed) - count_shown(findings.moved);
  if (unshown > 0) {
    prose.remarks.push_back(
        fmt::format("Significant, but not shown: {}.", count_of(unshown, row_noun(difference))));
  }
  if (std::string noise = text.of_noise(count_shown(findings.noise)); !noise.empty()) {
    prose.remarks.push_back(std::move(noise));
  }
  std::ranges::move(diff_notes(difference, quote), std::back_inserter(prose.remarks));
  return prose;
}

void write_diff_text(Output& out, const Difference& difference, const DiffStyle& style) {
  const size_t name_room =
      std::max(style.width, words_beside_a_name + min_name_room) - words_beside_a_name;
  const DiffProse prose = diff_prose(difference, style, in_backticks, name_room);
  const auto write_sentences = [&](std::span<const std::string> sentences,
                                   const std::string& indent) {
    for (const std::string& sentence : sentences)
      out.write(wrapped(indent + sentence, style.width));
  };
  for (const std::span<const std::string> finding : prose.findings) {
    write_sentences(finding.first(1), "");
    write_sentences(finding.subspan(1), "  ");
  }
  write_sentences(prose.verdict, "");
  if (!prose.rows.empty()) {
    Table table = figures_table(difference, prose.rows, style);
    const size_t room =
        std::max(style.width, width_of_table(table) + min_name_room) - width_of_table(table);
    add_name_columns(table, difference, prose.rows, room,
                     [](std::string_view name) { return std::string(name); });
    for (size_t at = 0; at < figure_columns; ++at) align_right(table, at);
    out.write("\n");
    write_reading_table(out, std::move(table));
  }
  if (!prose.renames.empty()) out.write("\nRenamed or moved:\n");
  write_sentences(prose.renames, "  ");
  out.write("\n");
  write_sentences(prose.remarks, "");
  write_sentences(prose.method, "");
}

void write_diff_markdown(Output& out, const Difference& difference, const DiffStyle& style) {
  const DiffProse prose = diff_prose(difference, style, markdown_code, markdown_name_room);
  for (const std::span<const std::string> finding : prose.findings) {
    out.print("{0}{1}{0}\n\n", finding.data() == prose.findings[0].data() ? "**" : "", finding[0]);
    for (const std::string& where : finding.subspan(1)) out.print("- {}\n", where);
    if (finding.size() > 1) out.write("\n");
  }
  out.print("{}\n\n", fmt::join(prose.verdict, " "));
  if (!prose.rows.empty()) {
    Table table = figures_table(difference, prose.rows, style);
    add_name_columns(table, difference, prose.rows, markdown_name_room + max_place_room,
                     markdown_code);
    write_markdown_table(out, table, figure_columns);
    out.write("\n");
  }
  if (!prose.renames.empty())
    out.print("Renamed or moved:\n\n- {}\n\n", fmt::join(prose.renames, "\n- "));
  for (const std::string& remark : prose.remarks) out.print("{}\n\n", remark);
  if (!prose.method.empty()) out.print("<sub>{}</sub>\n", fmt::join(prose.method, " "));
}

}  // namespace

std::string diff_noise_sentence(const Difference& difference) {
  const FindingText text(difference, printable, markdown_name_room);
  if (!difference.total.has_margin()) return text.headline();
  return fmt::format("Significant means beyond the margin. {}", fmt::join(text.of_method(), " "));
}

void write_difference(Output& out, const Difference& difference, const DiffStyle& style) {
  const auto records = [&] {
    return first_of_all_rows(difference, style, style.limit.value_or(SIZE_MAX));
  };
  switch (style.format) {
    case ReportFormat::text: write_diff_text(out, difference, style); break;
    case ReportFormat::markdown: write_diff_markdown(out, difference, style); break;
    case ReportFormat::csv: write_diff_csv(out, difference, records()); break;
    case ReportFormat::json: write_diff_json(out, difference, records()); break;
  }
}

}  // namespace proflens
