#pragma once

#include <span>
#include <string>

#include "io/output.h"
#include "views/annotate/annotation.h"

namespace proflens {

struct AnnotationStyle {
  bool source = true;
  bool instructions = true;
  size_t hottest_lines = 10;  // in text
};

// What the annotated functions' samples are a part of.
struct AnnotationTotals {
  std::string event;
  SampleType sample_type;
  Weight weight = 0;
  bool counts_samples = true;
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
