#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "tui/screen.h"

namespace proflens {

// The only door to ncurses. The terminal is the browser's while this lives.
class Terminal {
 public:
  Terminal();
  ~Terminal();

  ScreenSize size() const;
  void draw(const std::vector<ScreenLine>& lines);
  // Nothing if no key comes in that time.
  std::optional<Key> read_key(std::chrono::milliseconds patience);

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace proflens
