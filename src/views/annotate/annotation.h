// A function's instructions and source lines, each with its samples.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "debug_files/debug_file_finder.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"
#include "symbolize/execution_counts.h"
#include "views/annotate/function_code.h"
#include "views/annotate/function_samples.h"

namespace proflens {

enum class SourceLineId : uint32_t {};

struct AnnotatedLine {
  std::string file;
  uint32_t number = 0;
  std::optional<std::string> text;  // if the file was found
  std::string function;             // that the line is part of; empty for a line with no code
  bool inlined = false;             // into the annotated function
  SampleTotals self;
  SampleTotals inclusive;  // with the code that was inlined here
};

// What branch stacks tell of an instruction.
struct BranchCounts {
  Weight taken = 0;
  Weight mispredicted = 0;  // of those
  // Of the straight runs of code that it was in: all, and those that it ended by branching.
  Weight runs = 0;
  Weight ended_runs = 0;
};

struct AnnotatedInstruction : NamedInstruction {
  SampleTotals counts;
  bool is_jump_target = false;
  BranchCounts branch;
  SourceLineId line = no_id<SourceLineId>;        // the innermost
  SourceLineId outer_line = no_id<SourceLineId>;  // of the annotated function itself
};

struct Annotation {
  std::string name;
  std::string inlined_into;  // empty unless only the copies in that function are shown
  bool is_of_calls = false;  // the samples are those under its calls
  std::string module;        // its path
  SampleTotals counts;
  // By rising link-time address. Without the binary's code, these are only the sampled addresses,
  // with a size of 0 and no text, and `why_no_code` says what to do.
  std::vector<AnnotatedInstruction> instructions;
  std::string why_no_code;
  uint64_t start = 0;
  // For a histogram: each bucket's samples are shown at its first instruction.
  uint32_t bucket_width = 0;
  // The function's own file first, with the lines between those that have code. Then by file.
  IdVector<SourceLineId, AnnotatedLine> lines;
  std::vector<SourceLineId> hottest_lines;  // all that have samples of their own
  std::vector<std::string> changed_files;   // newer than the binary
};

struct AnnotationOptions {
  CodeOptions code;
  SourcePaths sources;
  bool lines = true;
  bool inlines = true;  // else inlined code counts at the line of its call
  unsigned jobs = 1;
};

// Needs no lines or inlined frames in the profile, but uses them where the binary has none.
// Threads may call it at once.
Annotation annotate(const Profile& profile, const FunctionSamples& samples, BinaryStore& binaries,
                    const AnnotationOptions& options = {});

// `counts` must be of the annotated function's binary.
void add_branch_counts(Annotation& annotation, const ExecutionCounts& counts);

}  // namespace proflens
