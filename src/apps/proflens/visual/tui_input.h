// The browser's profile and its annotation. A thread opens the debug information that the first
// annotation is likely to need, so that no screen waits for it.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>

#include "apps/proflens/visual/visual_input.h"
#include "tui/state.h"
#include "views/annotate/annotated_code.h"

namespace proflens {

class TuiInput : public std::enable_shared_from_this<TuiInput> {
 public:
  TuiInput(Loader& loader, const std::string& path, AnnotationOptions annotation);

  void set_title(std::string title) { input_.paths.file = std::move(title); }
  // It keeps this alive.
  BrowsedProfile browsed(std::vector<std::string> messages);
  // Starts the thread.
  void prepare_code();
  bool is_busy() const;

 private:
  // Waits for the thread. A failure becomes the code's problem.
  AnnotatedCode code_of(size_t series, FunctionKeyId function_key);

  bool is_store_;
  VisualInput input_;
  std::optional<CodeAnnotator> annotator_;
  std::shared_future<void> prepared_;  // last, so that it is waited for first
};

}  // namespace proflens
