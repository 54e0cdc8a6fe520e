#include "exec/progress.h"

#include <chrono>
#include <utility>

namespace proflens {
namespace {

constexpr int64_t first_update_ms = 1000;
constexpr int64_t update_interval_ms = 100;
Progress::Observer progress_observer = nullptr;

int64_t now_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace

void Progress::observe(Observer observer) { progress_observer = observer; }

Progress::Progress(std::string label, Unit unit, std::optional<uint64_t> total)
    : state_{std::move(label), unit, total}, next_update_ms_(now_ms() + first_update_ms) {}

Progress::~Progress() {
  if (progress_observer != nullptr) progress_observer(nullptr);
}

void Progress::advance(uint64_t amount) {
  state_.done += amount;
  if (progress_observer == nullptr || now_ms() < next_update_ms_) return;
  next_update_ms_ = now_ms() + update_interval_ms;
  progress_observer(&state_);
}

}  // namespace proflens
