#pragma once

#include <future>

#include "tui/state.h"

namespace proflens {

// The event loop. Whatever takes long runs on another thread, so that it always hears Ctrl-C.
class Browser {
 public:
  struct Hooks {
    std::function<void()> after_first_screen;  // must not wait
    // For a running process: waits for its next profile. Nothing once there will be no more.
    std::function<std::optional<BrowsedProfile>()> next_profile;
  };

  // Takes over the terminal until the user quits.
  void run(BrowsedProfile profile, const BrowserOptions& options, const Hooks& hooks);
  // Work that nobody wants any more is still running, and the destructor would wait for it.
  bool is_busy() const;

 private:
  std::future<AnnotatedCode> code_;
  std::future<std::optional<BrowsedProfile>> next_;
};

}  // namespace proflens
