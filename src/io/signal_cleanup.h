// What is done when a signal ends the program and no destructor runs. Handlers take no arguments,
// so this is the one place with global state. Thread-safe.
#pragma once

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

}  // namespace proflens
