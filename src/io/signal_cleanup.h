// What must be done when a signal ends the program and no destructor runs. The handlers are in
// cli/signals.cpp. They take no arguments, so these lists are global. Thread-safe.
#pragma once

#include <csignal>
#include <string>
#include <string_view>

namespace proflens {

// Until it is cancelled, a signal that ends the program removes this file or folder of files
// first. The latest path goes first.
void remove_on_signal(const std::string& path);
void cancel_removal(const std::string& path);

// Touching a page that a mapped file has lost raises SIGBUS. Within `mapping`, that ends the
// program as an Error about `file` would.
void watch_for_shrinking(std::string_view mapping, const std::string& file);
void stop_watching(std::string_view mapping);

// The rest is for the handlers.

// `observer` is told when the first path is registered, and when the last is cancelled.
void observe_registered_paths(void (*observer)(bool has_paths));

// Handlers take this lock too. So its holder blocks signals, and must not allocate or free, which
// could wait for a thread that is in a handler. Hence lists, whose nodes are spliced.
class CleanupLock {
 public:
  CleanupLock();
  CleanupLock(const CleanupLock&) = delete;
  CleanupLock& operator=(const CleanupLock&) = delete;
  ~CleanupLock();

 private:
  sigset_t blocked_before_{};
};

void remove_registered_paths(const CleanupLock& held);
// The printable name of a watched file, or null.
const std::string* file_mapped_at(const void* address, const CleanupLock& held);

}  // namespace proflens
