#pragma once

#include <span>
#include <string>

#include "io/output.h"
#include "views/annotate/annotation.h"

namespace proflens {

struct AnnotationStyle {
  bool source = true;
  bool instructions = true;
  // The rest is for text.
  size_t hottest_lines = 10;
  bool weights = false;  // a column of them
  bool full_paths = false;
  bool shares_of_total = false;  // and not of the function
};

// What the annotated functions' samples are a part of.
struct AnnotationTotals {
  std::string event;
  SampleType sample_type;
  Weight weight = 0;
  bool counts_samples = true;
  bool has_branches = false;
};

void write_annotation_text(Output& out, std::span<const Annotation> annotations,
                           const AnnotationTotals& totals, const AnnotationStyle& style);
void write_annotation_json(Output& out, std::span<const Annotation> annotations,
                           const AnnotationTotals& totals, const AnnotationStyle& style);
// One row for each instruction, or without those for each line.
void write_annotation_csv(Output& out, std::span<const Annotation> annotations,
                          const AnnotationTotals& totals, const AnnotationStyle& style);

// Such as "call 0x1040 <memcpy@plt>". Not yet safe for a terminal.
std::string instruction_text(const NamedInstruction& instruction);

}  // namespace proflens
