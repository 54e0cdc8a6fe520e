#include "apps/proflens/tui_input.h"

#include "load/store/store.h"

namespace proflens {
namespace {

VisualInput load_input(const std::string& path, ReadOptions read_options, const LoadOptions& load,
                       Diagnostics& diagnostics) {
  read_options.addresses = !is_store(path);  // which is several times slower with them
  Loader loader(load, diagnostics);
  return load_visual_input(loader, path, read_options);
}

}  // namespace

TuiInput::TuiInput(const std::string& path, ReadOptions read_options, const LoadOptions& load,
                   AnnotationOptions annotation, Diagnostics& diagnostics)
    : is_store_(is_store(path)),
      input_(load_input(path, std::move(read_options), load, diagnostics)) {
  if (Profile* profile = std::get_if<Profile>(&input_.data); profile != nullptr && !is_store_) {
    annotator_.emplace(*profile, input_.paths, input_.binaries, std::move(annotation));
  }
}

void TuiInput::prepare_code() {
  prepared_ = std::async(std::launch::async, [this] {
    try {
      if (annotator_) annotator_->prepare();
    } catch (const Error&) {
      return;  // it is told if the user asks for that function
    }
  });
}

bool TuiInput::is_busy() const {
  return prepared_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

AnnotatedCode TuiInput::code_of(size_t series, FunctionKeyId function_key) {
  try {
    prepared_.get();
    if (is_store_) return {.problem = "For a store, use `proflens annotate`."};
    if (!annotator_) return {.problem = "A listing has no addresses to annotate."};
    return annotator_->code_of(series, function_key);
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

}  // namespace proflens
