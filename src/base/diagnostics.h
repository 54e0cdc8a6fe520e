#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace proflens {

// Collects what the user should know, to be shown at once or after the results. Thread-safe; drops
// repeats.
class Diagnostics {
 public:
  // The result may be incomplete or misleading. A message may have several lines.
  void warn(const std::string& message) { add("warning: " + message); }
  // The result is right, but was made with a choice that the user may not expect.
  void note(const std::string& message) { add("note: " + message); }
  // One that messages() gave, of either kind.
  void add(std::string message);
  // All of them, sorted.
  std::vector<std::string> messages() const;
  // Forgets all, and returns those that were not shown.
  std::vector<std::string> take_messages();

  // From now on each is shown as it comes, so that an interrupted run loses none.
  void show_at_once(std::function<void(const std::string&)> show) { show_ = std::move(show); }
  // For a command that owns the screen, or passes the messages on itself.
  void hold() { show_ = nullptr; }
  // Runs work whose messages come in the order of threads, and shows them afterwards, sorted.
  void show_after(const std::function<void()>& work);

 private:
  mutable std::mutex mutex_;
  std::function<void(const std::string&)> show_;
  std::map<std::string, bool> was_shown_;  // sorted, since they come in the order of threads
};

}  // namespace proflens
