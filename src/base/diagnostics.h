#pragma once

#include <mutex>
#include <string>
#include <vector>

namespace proflens {

// Collects what the user should know, to be shown after the results. Thread-safe; drops repeats.
class Diagnostics {
 public:
  // The result may be incomplete or misleading. A message may have several lines.
  void warn(const std::string& message) { add("warning: " + message); }
  // The result is right, but was made with a choice that the user may not expect.
  void note(const std::string& message) { add("note: " + message); }
  // One that messages() gave, of either kind.
  void add(std::string message);
  std::vector<std::string> messages() const;
  std::vector<std::string> take_messages();

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> messages_;
};

}  // namespace proflens
