#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "model/short_name.h"
#include "views/annotate/annotation_output.h"

namespace proflens {
namespace {

constexpr size_t mnemonic_width = 7;
constexpr size_t longest_inlined_name = 70;
constexpr size_t tab_stop = 8;

std::string shown_source(std::string_view text) {
  std::string expanded;
  for (const char character : text) {
    if (character == '\t') {
      expanded.append(tab_stop - (expanded.size() % tab_stop), ' ');
    } else {
      expanded += character;
    }
  }
  return printable(expanded);
}

// Template arguments can fill a screen, and the file and line beside the name identify it anyway.
std::string brief_inlined_name(std::string_view name) {
  return printable(name.size() <= longest_inlined_name ? std::string(name) : short_name(name));
}

// "  # taken 155 times (72.3%), 12 mispredicted"
std::string branch_remark(const AnnotatedInstruction& instruction) {
  const BranchCounts& counts = instruction.branch;
  const bool has_choice = instruction.flow == Flow::conditional_jump && counts.runs > 0;
  if (counts.taken == 0)
    return has_choice ? fmt::format("  # never taken in {} runs", counts.runs) : "";
  std::string remark =
      fmt::format("  # taken {} time{}", counts.taken, counts.taken == 1 ? "" : "s");
  if (has_choice) remark += fmt::format(" ({:.1f}%)", percent_of(counts.ended_runs, counts.runs));
  if (counts.mispredicted > 0) remark += fmt::format(", {} mispredicted", counts.mispredicted);
  return remark;
}

class AnnotationText {
 public:
  AnnotationText(Output& out, const Annotation& annotation, const AnnotationTotals& totals,
                 const AnnotationStyle& style)
      : out_(out), annotation_(annotation), totals_(totals), style_(style) {}

  void write() {
    out_.print("{}\n  in {}: {:.2f}% of {}", printable(annotation_.name),
               printable(annotation_.module), percent_of(annotation_.counts.weight, totals_.weight),
               printable(totals_.event.empty() ? totals_.sample_type.name : totals_.event));
    const Weight samples = annotation_.counts.samples;
    if (totals_.counts_samples) out_.print(", {} sample{}", samples, samples == 1 ? "" : "s");
    out_.write("\n");
    if (!annotation_.inlined_into.empty())
      out_.print("  inlined into {}\n", printable(annotation_.inlined_into));
    if (annotation_.is_of_calls)
      out_.write("  It has no samples of its own: these are the samples under its calls.\n");
    if (style_.source) write_hottest_lines();
    if (style_.instructions && !annotation_.why_no_code.empty()) {
      out_.print("\nNo instructions: {}.\n", printable(annotation_.why_no_code));
    }
    const bool has_only_lines = !annotation_.why_no_code.empty() && !annotation_.lines.empty();
    if (style_.source && (!style_.instructions || has_only_lines)) {
      write_source();
    } else if (!annotation_.instructions.empty()) {
      write_instructions();
    }
  }

 private:
  std::string line_place(const AnnotatedLine& line) const {
    return fmt::format("{}:{}", printable(style_.full_paths ? line.file : base_name(line.file)),
                       line.number);
  }

  std::string share(const SampleTotals& counts) const {
    if (counts.empty()) return fmt::format("{:8}", "");
    const Weight whole = style_.shares_of_total ? totals_.weight : annotation_.counts.weight;
    return fmt::format("{:7.2f}%", percent_of(counts.weight, whole));
  }

  std::string cells(const SampleTotals& counts) const {
    const auto number = [&](Weight value) { return counts.empty() ? "" : std::to_string(value); };
    std::string text = share(counts);
    if (totals_.counts_samples) text += fmt::format(" {:>8}", number(counts.samples));
    if (style_.weights) text += fmt::format(" {:>12}", number(counts.weight));
    return text;
  }

  std::string headings() const {
    return fmt::format(" Percent{}{}", totals_.counts_samples ? "  Samples" : "",
                       style_.weights ? "       Period" : "");
  }

  void write_row(std::string row) {
    row.erase(row.find_last_not_of(' ') + 1);
    out_.print("{}\n", row);
  }

  void write_hottest_lines() {
    const auto hottest =
        std::span(annotation_.hottest_lines)
            .first(std::min(style_.hottest_lines, annotation_.hottest_lines.size()));
    if (hottest.empty()) return;
    size_t width = 0;
    for (const SourceLineId id : hottest) {
      width = std::max(width, line_place(annotation_.lines[id]).size());
    }
    out_.print("\n{}  Hottest lines\n", headings());
    for (const SourceLineId id : hottest) {
      const AnnotatedLine& line = annotation_.lines[id];
      write_row(fmt::format("{}  {:{}}  {}", cells(line.self), line_place(line), width,
                            shown_source(trim(line.text.value_or("")))));
    }
  }

  void write_source() {
    if (annotation_.lines.empty()) {
      return out_.write(
          fmt::format("\nNo source lines: build with -g, or see {}.\n", Option::debug_dir));
    }
    const std::string& own_file = annotation_.lines.front().file;
    const AnnotatedLine* previous = nullptr;
    for (const AnnotatedLine& line : annotation_.lines) {
      if (line.inclusive.empty() && (line.file != own_file || !line.text)) continue;
      if (previous == nullptr || previous->file != line.file) {
        out_.print("\n{}     Self    Line  {}\n", headings(), printable(line.file));
      } else if (previous->number + 1 != line.number && line.text && line.file == own_file) {
        out_.print("{}{:9}{:>8}\n", cells({}), "", "...");
      }
      write_row(fmt::format("{} {} {:7}  {}", cells(line.inclusive), share(line.self), line.number,
                            shown_source(line.text.value_or(""))));
      previous = &line;
    }
  }

  void write_line_above(SourceLineId id, std::string_view indent) {
    const AnnotatedLine& line = annotation_.lines[id];
    std::string row = fmt::format("{}  {}{}", cells({}), indent, line_place(line));
    if (line.text) row += "  " + shown_source(trim(*line.text));
    if (line.inlined) row += "  [" + brief_inlined_name(line.function) + "]";
    write_row(std::move(row));
  }

  void write_instructions() {
    if (annotation_.bucket_width > 1) {
      out_.print("\nSamples were counted in buckets of up to {} bytes, shown where each begins.\n",
                 annotation_.bucket_width);
    }
    const size_t width = fmt::formatted_size("{:x}", annotation_.instructions.back().address);
    out_.print("\n{}  Instructions\n", headings());
    auto line = no_id<SourceLineId>;
    auto outer_line = no_id<SourceLineId>;
    for (const AnnotatedInstruction& instruction : annotation_.instructions) {
      if (style_.source && instruction.line != no_id<SourceLineId>) {
        const bool outer_changes = instruction.outer_line != outer_line;
        const bool is_inlined = instruction.line != instruction.outer_line;
        const bool changes = outer_changes || instruction.line != line;
        line = instruction.line;
        outer_line = instruction.outer_line;
        if (outer_line != no_id<SourceLineId> && (outer_changes || (changes && !is_inlined))) {
          write_line_above(outer_line, "");
        }
        if (changes && is_inlined) write_line_above(line, "  ");
      }
      std::string text = instruction_text(instruction);
      if (const size_t blank = text.find(' '); blank < mnemonic_width) {
        text.insert(blank, mnemonic_width - blank, ' ');
      }
      write_row(fmt::format("{}    {} {:{}x}:  {}{}", cells(instruction.counts),
                            instruction.is_jump_target ? '>' : ' ', instruction.address, width,
                            printable(text), branch_remark(instruction)));
    }
  }

  Output& out_;
  const Annotation& annotation_;
  const AnnotationTotals& totals_;
  const AnnotationStyle& style_;
};

}  // namespace

std::string instruction_text(const NamedInstruction& instruction) {
  std::string text = instruction.text;
  if (instruction.reference) text += fmt::format("  # {:#x}", *instruction.reference);
  if (!instruction.target_name.empty()) text += fmt::format(" <{}>", instruction.target_name);
  return text;
}

void write_annotation_text(Output& out, std::span<const Annotation> annotations,
                           const AnnotationTotals& totals, const AnnotationStyle& style) {
  for (const Annotation& annotation : annotations) {
    if (&annotation != annotations.data()) out.write("\n\n");
    AnnotationText(out, annotation, totals, style).write();
  }
}

}  // namespace proflens
