#pragma once

#include <map>
#include <span>
#include <vector>

#include "views/annotate/annotation.h"

namespace proflens {

struct InlinedFunction {
  FunctionId id{};
  std::string_view name;
  std::string_view system_name;

  // Its outermost copy that holds a point; null if there is none.
  const SourceScope* copy_at(const SourcePoint& point) const;
};

// Fills in the source lines of an annotation.
class AnnotatedLines {
 public:
  // With `inlined`, that function's lines are the annotation's own, and its callers' are left out.
  AnnotatedLines(Annotation& annotation, bool with_inlines, std::optional<InlinedFunction> inlined)
      : annotation_(annotation), with_inlines_(with_inlines), inlined_(inlined) {}

  // From debug data.
  void add(const SourcePoint& point, AnnotatedInstruction& instruction);
  // From the profile's own frames. `instruction` may be null.
  void add(const Profile& profile, const SampledLocation& sampled,
           AnnotatedInstruction* instruction);
  // Reads the source files, and puts the lines in order.
  void finish(const Binary& binary, const SourcePaths& paths);

 private:
  struct Step {
    std::string_view file;
    uint32_t number;
    std::string_view function;  // of an inlined step; it may be mangled
  };
  // `chain` is innermost first.
  void add_chain(std::span<const Step> chain, const SampleTotals& counts,
                 AnnotatedInstruction* instruction);
  SourceLineId line_at(std::string_view file, uint32_t number);
  void add_context();
  void sort_lines();
  void read_texts(const Binary& binary, const SourcePaths& paths);

  Annotation& annotation_;
  bool with_inlines_;
  std::optional<InlinedFunction> inlined_;
  std::map<std::pair<std::string_view, uint32_t>, SourceLineId> ids_;
  std::string_view own_file_;
  uint32_t first_line_ = 0;
};

}  // namespace proflens
