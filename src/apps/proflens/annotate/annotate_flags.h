#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "load/loader.h"
#include "render/table.h"
#include "views/annotate/annotation.h"
#include "views/annotate/annotation_output.h"

namespace proflens {

struct AnnotateOptions {
  std::vector<std::string> words;
  std::string symbol;
  std::string input;
  std::optional<size_t> max_functions;
  LoadOptions load;
  AnnotationOptions annotation;
  AnnotationStyle style;
  TableFormat format = TableFormat::text;
  std::optional<double> percent_limit;
  bool counts_hits = false;
  bool mangled_names = false;
  bool skips_missing = false;
  bool quiet = false;
};

void parse_annotate_flags(CommandLine& line, AnnotateOptions& options);

}  // namespace proflens
