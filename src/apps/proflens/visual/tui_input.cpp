#include "apps/proflens/visual/tui_input.h"

#include "load/store/store.h"

namespace proflens {
namespace {

ReadOptions browser_read_options(bool for_store) {
  return {.threads = true,
          .time_step = for_store ? 0 : browser_time_step,
          .addresses = !for_store,  // which is several times slower with them
          .caller_addresses = false,
          .inlines = true,
          .inlines_only_unwound = true,
          .all_events = true};
}

}  // namespace

TuiInput::TuiInput(Loader& loader, const std::string& path, AnnotationOptions annotation)
    : is_store_(is_store(path)),
      input_(load_visual_input(loader, path, browser_read_options(is_store_))) {
  if (Profile* profile = std::get_if<Profile>(&input_.data); profile != nullptr && !is_store_) {
    annotator_.emplace(*profile, input_.paths, input_.binaries, std::move(annotation));
  }
}

BrowsedProfile TuiInput::browsed(std::vector<std::string> messages) {
  std::optional<TimeSpan> recording;
  if (const Profile* profile = std::get_if<Profile>(&input_.data);
      profile != nullptr && profile->metadata.has_times) {
    const ProfileMetadata& metadata = profile->metadata;
    recording = {metadata.first_time, metadata.first_time + metadata.duration_ns + 1};
  }
  return {.paths = {shared_from_this(), &input_.paths},
          .messages = std::move(messages),
          .code_of = std::bind_front(&TuiInput::code_of, shared_from_this()),
          .recording = recording};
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
  return prepared_.valid() &&
         prepared_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

AnnotatedCode TuiInput::code_of(size_t series, FunctionKeyId function_key) {
  try {
    if (prepared_.valid()) prepared_.get();
    if (is_store_) return {.problem = "For a store, use `proflens annotate`."};
    if (!annotator_) return {.problem = "A listing has no addresses to annotate."};
    return annotator_->code_of(series, function_key);
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

}  // namespace proflens
