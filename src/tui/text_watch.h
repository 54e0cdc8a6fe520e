#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>

namespace proflens {

struct WatchedText {
  std::string title;
  std::string text;
};

// Shows one text after another on the whole terminal, as top(1) does.
class TextWatch {
 public:
  // `next` waits for a newer text, on another thread. Returns what was last in sight, once there
  // are no more or the user quits.
  std::string run(const std::function<std::optional<WatchedText>()>& next);

 private:
  std::future<std::optional<WatchedText>> next_;  // the destructor waits for it
};

}  // namespace proflens
