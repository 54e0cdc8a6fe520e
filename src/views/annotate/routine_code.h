#pragma once

#include <string>
#include <vector>

#include "query/call_tree/path_profile.h"
#include "views/annotate/annotation.h"

namespace proflens {

struct RoutineCodeLine {
  bool is_source = false;
  std::string place;  // a line number or an address
  std::string text;
  Weight weight = 0;
};

// A routine's annotation, as lines to show.
struct RoutineCode {
  size_t series = 0;
  RoutineId routine{};
  std::string problem;  // why a part is missing, or is another function's
  std::vector<RoutineCodeLine> source;
  std::vector<RoutineCodeLine> instructions;  // with their source lines between them
};

class RoutineAnnotator {
 public:
  // Changes the profile's chosen sample type as it goes from series to series.
  RoutineAnnotator(Profile& profile, const PathProfile& paths, BinaryStore& binaries,
                   AnnotationOptions options);

  // Does the slow part of a first code_of() ahead of it.
  void prepare();
  // For a routine that was only inlined, that of the function that runs it most.
  RoutineCode code_of(size_t series, RoutineId routine);
  // Of the routines with the most self weight, without those that have nothing to show.
  std::vector<RoutineCode> hottest(size_t series, size_t count, unsigned jobs);

 private:
  void choose(size_t series);
  const FunctionSamples* host_of(RoutineId routine) const;
  RoutineCode annotate_routine(RoutineId routine) const;

  Profile& profile_;
  const PathProfile& paths_;
  BinaryStore& binaries_;
  AnnotationOptions options_;
  size_t series_ = SIZE_MAX;
  std::vector<FunctionSamples> functions_;
};

}  // namespace proflens
