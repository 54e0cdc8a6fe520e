#include "base/diagnostics.h"

#include <algorithm>
#include <utility>

namespace proflens {

std::vector<std::string> Diagnostics::messages() const {
  const std::scoped_lock lock(mutex_);
  return messages_;
}

std::vector<std::string> Diagnostics::take_messages() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(messages_, {});
}

void Diagnostics::add(std::string message) {
  const std::scoped_lock lock(mutex_);
  // Kept sorted, since they come in the order of threads, and pages show them too.
  const auto place = std::ranges::lower_bound(messages_, message);
  if (place == messages_.end() || *place != message) messages_.insert(place, std::move(message));
}

}  // namespace proflens
