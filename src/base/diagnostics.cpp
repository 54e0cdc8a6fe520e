#include "base/diagnostics.h"

#include <algorithm>
#include <utility>

namespace proflens {

std::vector<std::string> Diagnostics::take_messages() {
  const std::scoped_lock lock(mutex_);
  std::ranges::sort(messages_);  // they come in the order of threads, and pages show them too
  return std::exchange(messages_, {});
}

void Diagnostics::add(std::string message) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(messages_, message) == messages_.end()) {
    messages_.push_back(std::move(message));
  }
}

}  // namespace proflens
