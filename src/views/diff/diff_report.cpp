#include "views/diff/diff_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/sample_type.h"
#include "render/table.h"
#include "views/diff/diff_records.h"
#include "views/diff/diff_verdict.h"
#include "views/match/near_miss.h"

namespace proflens {
namespace {

constexpr size_t diff_near_misses_shown = 5;
// Lighter ones are mostly instances of a template that were sampled once.
constexpr double min_near_miss_shown = 0.002;

std::vector<DiffRow> shown_rows(const Difference& difference, size_t limit) {
  std::vector<DiffRow> rows;
  for (const DiffRow& row : difference.rows) {
    if (rows.size() < limit || row.fails_gate || row.has_moved) rows.push_back(row);
  }
  return rows;
}

std::string amount_text(double amount, const SampleType& sample_type) {
  std::string_view symbol;
  if (const auto unit = find_scaled_unit(sample_type.unit); unit && amount != 0) {
    const ScaledUnit fitting = fitting_unit(unit->dimension, std::abs(amount) * unit->factor);
    amount *= unit->factor / fitting.factor;
    symbol = fitting.symbol;
  }
  return std::abs(amount) >= 1000 ? fmt::format("{:.0f}{}", amount, symbol)
                                  : fmt::format("{:.4g}{}", amount, symbol);
}

std::string delta_text(const Change& change, const SampleType& sample_type) {
  return (change.delta() > 0 ? "+" : "") + amount_text(change.delta(), sample_type);
}

// A code span, in which nothing is markup, a link or a mention.
std::string markdown_code(std::string_view text) {
  std::string body;
  for (const char letter : printable(text)) body += letter == '|' ? "\\|" : std::string(1, letter);
  std::string fence = "`";
  while (contains(body, fence)) fence += '`';
  const std::string_view pad = fence.size() > 1 ? " " : "";
  return text.empty() ? "" : fmt::format("{0}{1}{2}{1}{0}", fence, pad, body);
}

std::string row_note(const Difference& difference, const DiffRow& row) {
  std::string note = difference.is_significant(row) ? "*" : "";
  if (row.fails_gate) note += " FAIL";
  if (row.has_moved) note += " moved";
  if (row.presence != Presence::both) note += row.presence == Presence::appeared ? " new" : " gone";
  return std::string(trim(note));
}

std::string row_place(const DiffRow& row) {
  if (row.line > 0) return fmt::format("{}:{}", row.file, row.line);
  if (!row.file.empty()) return row.file;
  return row.module == row.name ? "" : row.module;
}

// Numbers, then a note, the name and its place.
constexpr size_t diff_text_columns = 3;

Table reading_diff_table(const Difference& difference, const std::vector<DiffRow>& rows) {
  const SampleType& sample_type = difference.sample_type;
  const auto percent = [](double share) { return fmt::format("{:.2f}%", 100 * share); };
  const auto points = [](const Change& share) {
    return fmt::format("{:+.2f}%", 100 * share.delta());
  };
  return labelled_table(rows, [&](const DiffRow& row) {
    const auto& [absolute, share] = row.of(difference.weight);
    LabelledRow fields;
    const auto add = [&](std::string_view heading, std::string text) {
      fields.push_back({heading, heading, std::move(text)});
    };
    if (difference.has_absolute) {
      add("before", amount_text(absolute.before, sample_type));
      add("after", amount_text(absolute.after, sample_type));
      add("delta", delta_text(absolute, sample_type));
      add("+/-", absolute.has_margin() ? amount_text(absolute.margin, sample_type) : "?");
      add("share", percent(share.after));
      add("change", points(share));
    } else {
      add("before", percent(share.before));
      add("after", percent(share.after));
      add("delta", points(share));
      add("+/-", share.has_margin() ? percent(share.margin) : "?");
    }
    if (!row.knows(difference.weight)) {
      for (LabelledCell& field : fields) field.cell = "?";
    }
    if (difference.has_self && difference.has_inclusive) {
      const bool by_self = difference.weight == WeightKind::self;
      const WeightChange& other = by_self ? row.inclusive : row.self;
      add(by_self ? "inclusive" : "self",
          difference.has_absolute ? delta_text(other.absolute, sample_type) : points(other.share));
      if (by_self && !row.knows_inclusive) fields.back().cell = "?";
    }
    add(" ", row_note(difference, row));
    add(diff_key_names[static_cast<size_t>(difference.options.by)], row.name);
    add("in", row_place(row));
    return fields;
  });
}

std::string total_sentence(const Difference& difference, QuoteName quote) {
  const Change& total = difference.total;
  const SampleType& sample_type = difference.sample_type;
  const char* judgement = total.is_significant() ? ", significant" : ", within noise";
  return fmt::format("Total {}{}: {} before, {} after, {}{} ({:+.2f}%){}.", quote(sample_type.name),
                     difference.per_work ? " per unit of work" : "",
                     amount_text(total.before, sample_type), amount_text(total.after, sample_type),
                     delta_text(total, sample_type),
                     total.has_margin() ? " +/- " + amount_text(total.margin, sample_type) : "",
                     100 * total.delta() / total.before, total.has_margin() ? judgement : "");
}

constexpr std::string_view unknown_noise_sentence =
    "With one run a side and no counts of samples, noise is unknown.";

std::string noise_source_sentence(const Difference& difference) {
  if (!difference.has_spread()) {
    return "With one run a side they are sampling error only, which is a lower bound on noise.";
  }
  return fmt::format("They come from the spread between runs, {} before and {} after.",
                     difference.runs_before, difference.runs_after);
}

std::vector<std::string> diff_sentences(const Difference& difference, QuoteName quote) {
  std::vector<std::string> sentences;
  if (difference.has_absolute) sentences.push_back(total_sentence(difference, quote));
  const std::string rows = fmt::format("Rows show {} {}.", name_of(difference.weight),
                                       difference.has_absolute ? "weight" : "shares");
  if (!difference.total.has_margin()) {
    sentences.push_back(fmt::format("{} {}", rows, unknown_noise_sentence));
    return sentences;
  }
  sentences.push_back(fmt::format(
      "{} Intervals are {:g}% for all rows together; a star marks a change beyond its own.", rows,
      100 * difference.options.confidence));
  sentences.push_back(noise_source_sentence(difference));
  return sentences;
}

std::string rows_left_out(const Difference& difference, size_t shown) {
  const auto count = [&](Presence presence) {
    return std::ranges::count(difference.rows, presence, &DiffRow::presence);
  };
  return fmt::format("Showing {} of {} rows; {} appeared and {} vanished.", shown,
                     difference.rows.size(), count(Presence::appeared), count(Presence::vanished));
}

std::span<const NearMiss> heaviest_near_misses(const Difference& difference) {
  const std::span misses = difference.near_misses;
  const auto heavy = std::ranges::count_if(
      misses, [](const NearMiss& miss) { return miss.share >= min_near_miss_shown; });
  return misses.first(std::min(static_cast<size_t>(heavy), diff_near_misses_shown));
}

void write_diff_text(Output& out, const Difference& difference, const std::vector<DiffRow>& rows) {
  for (const std::string& line : diff_sentences(difference, printable)) out.print("{}\n", line);
  out.write("\n");
  Table table = reading_diff_table(difference, rows);
  for (size_t at = 0; at + diff_text_columns < table.columns.size(); ++at) align_right(table, at);
  write_reading_table(out, std::move(table));
  out.print("\n{}\n", rows_left_out(difference, rows.size()));
  if (!heaviest_near_misses(difference).empty()) out.write("\nNear misses\n");
  write_near_misses(out, heaviest_near_misses(difference), diff_sides);
  std::vector<std::string> closing = diff_notes(difference, printable);
  if (difference.gate) closing.push_back(gate_verdict(difference));
  if (!closing.empty()) out.print("\n{}\n", fmt::join(closing, "\n"));
}

void write_diff_markdown(Output& out, const Difference& difference,
                         const std::vector<DiffRow>& rows) {
  if (difference.gate) out.print("**{}**\n\n", gate_verdict(difference));
  for (const std::string& note : diff_notes(difference, markdown_code)) {
    out.print("{}\n\n", note);
  }
  for (const std::string& line : diff_sentences(difference, markdown_code)) out.print("{}\n", line);
  const Table table = reading_diff_table(difference, rows);
  const size_t numbers = table.columns.size() - diff_text_columns;
  out.write("\n|");
  for (const Column& column : table.columns) out.print(" {} |", column.heading);
  out.write("\n|");
  for (size_t at = 0; at < table.columns.size(); ++at) out.write(at < numbers ? "--:|" : "---|");
  for (const auto& row : table.rows) {
    out.write("\n|");
    for (size_t at = 0; at < row.size(); ++at) {
      const auto& text = std::get<std::string>(row[at]);
      out.print(" {}{} |", text.starts_with('*') && at == numbers ? "\\" : "",
                at > numbers ? markdown_code(text) : text);
    }
  }
  out.print("\n\n{}\n", rows_left_out(difference, rows.size()));
  if (!heaviest_near_misses(difference).empty()) out.write("\nNear misses:\n\n");
  for (const NearMiss& miss : heaviest_near_misses(difference)) {
    out.print("- {} may now be {}: try {}\n", markdown_code(miss.name + ' ' + miss.file),
              markdown_code(miss.other_name + ' ' + miss.other_file), markdown_code(miss.remedy()));
  }
}

}  // namespace

std::string diff_noise_sentence(const Difference& difference) {
  if (!difference.total.has_margin()) return std::string(unknown_noise_sentence);
  return fmt::format(
      "Significant means beyond the margin; margins are {:g}% intervals for all rows together. {}",
      100 * difference.options.confidence, noise_source_sentence(difference));
}

void write_difference(Output& out, const Difference& difference, DiffFormat format, size_t limit) {
  const std::vector<DiffRow> rows = shown_rows(difference, limit);
  switch (format) {
    case DiffFormat::text: write_diff_text(out, difference, rows); break;
    case DiffFormat::markdown: write_diff_markdown(out, difference, rows); break;
    case DiffFormat::csv: write_diff_csv(out, difference, rows); break;
    case DiffFormat::json: write_diff_json(out, difference, rows); break;
  }
}

}  // namespace proflens
