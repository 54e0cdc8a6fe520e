// The browser's profile and its annotation. A thread opens the debug information that the first
// annotation is likely to need, so that no screen waits for it.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "apps/proflens/visual_input.h"
#include "views/annotate/annotated_code.h"

namespace proflens {

class TuiInput {
 public:
  TuiInput(const std::string& path, ReadOptions read_options, const LoadOptions& load,
           AnnotationOptions annotation, Diagnostics& diagnostics);

  const PathProfile& paths() const { return input_.paths; }
  // Starts the thread.
  void prepare_code();
  bool is_busy() const;
  // Waits for the thread. A failure becomes the code's problem.
  AnnotatedCode code_of(size_t series, FunctionKeyId function_key);

 private:
  bool is_store_;
  VisualInput input_;
  std::optional<CodeAnnotator> annotator_;
  std::shared_future<void> prepared_;  // last, so that it is waited for first
};

}  // namespace proflens
