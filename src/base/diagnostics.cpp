#include "base/diagnostics.h"

#include <utility>

namespace proflens {

void Diagnostics::show_after(const std::function<void()>& work) {
  auto show = std::exchange(show_, nullptr);
  const auto resume = [&] {
    show_ = std::move(show);
    for (auto& [message, was_shown] : was_shown_) {
      if (show_ && !std::exchange(was_shown, true)) show_(message);
    }
  };
  try {
    work();
  } catch (...) {
    resume();
    throw;
  }
  resume();
}

std::vector<std::string> Diagnostics::messages() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> all;
  all.reserve(was_shown_.size());
  for (const auto& entry : was_shown_) all.push_back(entry.first);
  return all;
}

std::vector<std::string> Diagnostics::take_messages() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> unshown;
  for (const auto& [message, was_shown] : std::exchange(was_shown_, {})) {
    if (!was_shown) unshown.push_back(message);
  }
  return unshown;
}

void Diagnostics::add(std::string message) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = was_shown_.try_emplace(std::move(message), show_ != nullptr);
  if (is_new && show_) show_(entry->first);
}

}  // namespace proflens
