#pragma once

#include <memory>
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
  Key read_key();

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace proflens
