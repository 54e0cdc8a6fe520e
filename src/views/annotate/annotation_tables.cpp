#include <fmt/core.h>

#include "render/table.h"
#include "views/annotate/annotation_output.h"

namespace proflens {
namespace {

using AnnotationFields = std::vector<std::pair<std::string, Cell>>;

Cell text_or_null(const std::string& text) { return text.empty() ? Cell{} : Cell{text}; }

// As text, since JSON numbers lose the low bits of kernel addresses.
Cell address_cell(std::optional<uint64_t> address) {
  return address ? Cell{fmt::format("{:#x}", *address)} : Cell{};
}

void add_tally(AnnotationFields& fields, const std::string& prefix, const SampleTotals& counts,
               Weight whole, const AnnotationTotals& totals) {
  fields.emplace_back(prefix + "samples", totals.counts_samples ? Cell{counts.samples} : Cell{});
  fields.emplace_back(prefix + "weight", counts.weight);
  fields.emplace_back(prefix + "percent", Percent{percent_of(counts.weight, whole)});
}

AnnotationFields instruction_fields(const Annotation& annotation,
                                    const AnnotatedInstruction& instruction,
                                    const AnnotationTotals& totals, const AnnotationStyle& style) {
  AnnotationFields fields{
      {"address", address_cell(instruction.address)},
      {"size", int64_t{instruction.size}},
      {"text", text_or_null(instruction.text)},
      {"target", address_cell(instruction.target ? instruction.target : instruction.reference)},
      {"target_name", text_or_null(instruction.target_name)}};
  add_tally(fields, "", instruction.counts, annotation.counts.weight, totals);
  if (totals.has_branches) {
    const BranchCounts& branch = instruction.branch;
    const bool has_choice = instruction.flow == Flow::conditional_jump && branch.runs > 0;
    fields.emplace_back("executed", branch.runs);
    fields.emplace_back("taken", branch.taken);
    fields.emplace_back("taken_percent",
                        cell_if(has_choice, Percent{percent_of(branch.ended_runs, branch.runs)}));
    fields.emplace_back("mispredicted", branch.mispredicted);
  }
  if (!style.source) return fields;
  const AnnotatedLine none;
  const AnnotatedLine& line =
      instruction.line == no_id<SourceLineId> ? none : annotation.lines[instruction.line];
  fields.emplace_back("file", text_or_null(line.file));
  fields.emplace_back("line", line.number == 0 ? Cell{} : Cell{int64_t{line.number}});
  return fields;
}

AnnotationFields line_fields(const Annotation& annotation, const AnnotatedLine& line,
                             const AnnotationTotals& totals) {
  AnnotationFields fields{{"file", line.file},
                          {"line", int64_t{line.number}},
                          {"inlined_function", line.inlined ? Cell{line.function} : Cell{}},
                          {"text", line.text ? Cell{*line.text} : Cell{}}};
  add_tally(fields, "", line.self, annotation.counts.weight, totals);
  add_tally(fields, "inclusive_", line.inclusive, annotation.counts.weight, totals);
  return fields;
}

std::string json_members(const AnnotationFields& fields) {
  std::string text;
  for (const auto& [key, value] : fields) {
    text += fmt::format("{}\"{}\": {}", text.empty() ? "" : ", ", key, json_value(value));
  }
  return text;
}

template <class Items, class ToFields>
void write_json_list(Output& out, std::string_view key, const Items& items,
                     const ToFields& to_fields) {
  out.print(",\n   \"{}\": [", key);
  const char* separator = "";
  for (const auto& item : items) {
    out.print("{}\n    {{{}}}", std::exchange(separator, ","), json_members(to_fields(item)));
  }
  out.write("]");
}

}  // namespace

void write_annotation_json(Output& out, std::span<const Annotation> annotations,
                           const AnnotationTotals& totals, const AnnotationStyle& style) {
  out.print("{{{},\n \"functions\": [", json_members({{"event", text_or_null(totals.event)},
                                                      {"measure", totals.sample_type.name},
                                                      {"unit", totals.sample_type.unit},
                                                      {"total_weight", totals.weight}}));
  const char* separator = "";
  for (const Annotation& annotation : annotations) {
    AnnotationFields fields{{"name", annotation.name},
                            {"module", annotation.module},
                            {"start", address_cell(annotation.start)},
                            {"bucket_width", int64_t{annotation.bucket_width}},
                            {"why_no_code", text_or_null(annotation.why_no_code)},
                            {"inlined_into", text_or_null(annotation.inlined_into)},
                            {"samples_of", std::string(annotation.is_of_calls ? "calls" : "self")}};
    add_tally(fields, "", annotation.counts, totals.weight, totals);
    out.print("{}\n  {{{}", std::exchange(separator, ","), json_members(fields));
    if (style.source) {
      write_json_list(out, "lines", annotation.lines,
                      [&](const auto& line) { return line_fields(annotation, line, totals); });
    }
    if (style.instructions) {
      write_json_list(out, "instructions", annotation.instructions, [&](const auto& instruction) {
        return instruction_fields(annotation, instruction, totals, style);
      });
    }
    out.write("}");
  }
  out.write("]}\n");
}

void write_annotation_csv(Output& out, std::span<const Annotation> annotations,
                          const AnnotationTotals& totals, const AnnotationStyle& style) {
  Table table{{{"function"}, {"module"}}};
  for (const auto& [key, value] : style.instructions ? instruction_fields({}, {}, totals, style)
                                                     : line_fields({}, {}, totals)) {
    table.columns.push_back({key});
  }
  for (const Annotation& annotation : annotations) {
    const auto add_row = [&](const AnnotationFields& fields) {
      table.rows.push_back({annotation.name, annotation.module});
      for (const auto& [key, value] : fields) table.rows.back().push_back(value);
    };
    if (style.instructions) {
      for (const AnnotatedInstruction& instruction : annotation.instructions) {
        add_row(instruction_fields(annotation, instruction, totals, style));
      }
    } else {
      for (const auto& line : annotation.lines) add_row(line_fields(annotation, line, totals));
    }
  }
  write_table(out, table, TableFormat::csv);
}

}  // namespace proflens
