// A recording loads twice as fast without addresses, and only annotation needs them. So the browser
// starts without, and a thread then reads the file again for the sampled addresses alone.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "analyze/routine_code.h"
#include "cli/visual_input.h"

namespace proflens {

class TuiInput {
 public:
  TuiInput(std::string path, Needs needs, const LoadOptions& load, AnnotationOptions annotation,
           Diagnostics& diagnostics);

  const PathProfile& paths() const { return input_.paths; }
  // Starts the thread.
  void prepare_code();
  bool is_busy() const;
  // Waits for the thread. A failure becomes the code's problem.
  RoutineCode code_of(size_t series, RoutineId routine);

 private:
  void make_annotator();

  std::string path_;
  Needs needs_;
  AnnotationOptions annotation_;
  Loader loader_;
  VisualInput input_;
  Diagnostics repeated_warnings_;
  std::optional<Loader> second_loader_;
  std::optional<VisualInput> addressed_;
  std::optional<RoutineAnnotator> annotator_;
  std::shared_future<void> prepared_;  // last, so that it is waited for first
};

}  // namespace proflens
