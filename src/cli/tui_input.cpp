#include "cli/tui_input.h"

#include <algorithm>
#include <filesystem>

namespace proflens {
namespace {

bool can_read_twice(const std::string& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  return path != "-" && (is_regular_file(status) || is_directory(status));
}

}  // namespace

TuiInput::TuiInput(std::string path, Needs needs, const LoadOptions& load,
                   AnnotationOptions annotation, Diagnostics& diagnostics)
    : path_(std::move(path)),
      needs_(std::move(needs)),
      annotation_(std::move(annotation)),
      loader_(load, diagnostics) {
  needs_.addresses = !can_read_twice(path_);
  input_ = load_visual_input(loader_, path_, needs_);
}

void TuiInput::make_annotator() {
  Profile* profile = std::get_if<Profile>(&input_.data);
  if (profile == nullptr) return;
  if (needs_.addresses || !profile->origin.perf) {  // other readers always keep addresses
    annotator_.emplace(*profile, input_.paths, loader_.binaries(), annotation_);
  } else {
    needs_.addresses = true;
    needs_.stacks = needs_.inlines_only_unwound = false;
    needs_.inlines = has_inlined_frames(*profile);
    input_.data = Summary();  // frees the stacks
    LoadOptions load = loader_.options();
    load.jobs = std::max(load.jobs, 2U) - 1;  // leaves a core to the keys
    Loader& loader = second_loader_.emplace(load, repeated_warnings_);
    VisualInput& second = addressed_.emplace(load_visual_input(loader, path_, needs_));
    profile = std::get_if<Profile>(&second.data);
    if (profile == nullptr || !std::ranges::equal(second.paths.series, input_.paths.series, {},
                                                  &PathSeries::total, &PathSeries::total)) {
      throw Error::in_file(path_, "it has changed since it was opened");
    }
    annotator_.emplace(*profile, second.paths, loader.binaries(), annotation_);
  }
  try {
    annotator_->hottest(0, 1, 1);  // the first annotation opens the debug information
  } catch (const Error&) {
    return;  // it is told if the user asks for that function
  }
}

void TuiInput::prepare_code() {
  prepared_ = std::async(std::launch::async, [this] { make_annotator(); });
}

bool TuiInput::is_busy() const {
  return prepared_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

RoutineCode TuiInput::code_of(size_t series, RoutineId routine) {
  try {
    prepared_.get();
    if (!annotator_) return {.problem = "A listing has no addresses to annotate."};
    return annotator_->code_of(
        series, addressed_ ? addressed_->paths.find(paths().routines[routine]) : routine);
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

}  // namespace proflens
