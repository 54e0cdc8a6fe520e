#pragma once

#include <string>
#include <vector>

#include "query/call_tree/path_profile.h"
#include "views/annotate/annotation.h"

namespace proflens {

struct AnnotatedCodeLine {
  bool is_source = false;
  std::string place;  // a line number or an address
  std::string text;
  Weight weight = 0;
};

// A function's annotation, as lines to show.
struct AnnotatedCode {
  size_t series = 0;
  FunctionKeyId function_key{};
  std::string problem;  // why a part is missing, or is another function's
  std::vector<AnnotatedCodeLine> source;
  std::vector<AnnotatedCodeLine> instructions;  // with their source lines between them
};

class CodeAnnotator {
 public:
  // Changes the profile's chosen sample type as it goes from series to series.
  CodeAnnotator(Profile& profile, const PathProfile& paths, BinaryStore& binaries,
                AnnotationOptions options);

  // Does the slow part of a first code_of() ahead of it.
  void prepare();
  // For a function that was only inlined, that of the function that runs it most.
  AnnotatedCode code_of(size_t series, FunctionKeyId function_key);

 private:
  void choose(size_t series);
  const FunctionSamples* host_of(FunctionKeyId function_key) const;
  AnnotatedCode annotate_function(FunctionKeyId function_key) const;

  Profile& profile_;
  const PathProfile& paths_;
  BinaryStore& binaries_;
  AnnotationOptions options_;
  size_t series_ = SIZE_MAX;
  std::vector<FunctionSamples> functions_;
};

}  // namespace proflens
