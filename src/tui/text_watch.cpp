#include "tui/text_watch.h"

#include "base/text.h"
#include "tui/terminal.h"

namespace proflens {
namespace {

void draw_text(Terminal& terminal, const WatchedText& shown) {
  std::vector<ScreenLine> body;
  for (const std::string_view line : split(shown.text, '\n')) body.push_back({{std::string(line)}});
  const auto [rows, columns] = terminal.size();
  terminal.draw(framed(shown.title, std::move(body), "q quit", {std::max(1, rows - 2), columns}));
}

std::string part_in_sight(const Terminal& terminal, std::string_view text) {
  size_t end = 0;
  for (int row = 2; row < terminal.size().rows && end < text.size(); ++row) {
    end = std::min(text.find('\n', end), text.size()) + 1;
  }
  return std::string(text.substr(0, end));
}

}  // namespace

std::string TextWatch::run(const std::function<std::optional<WatchedText>()>& next) {
  using namespace std::chrono_literals;
  Terminal terminal;
  WatchedText shown{.title = "Recording..."};
  draw_text(terminal, shown);
  next_ = std::async(std::launch::async, next);
  while (true) {
    const std::optional<Key> key = terminal.read_key(50ms);
    if (key && (*key == Key::quit || *key == 'q')) return part_in_sight(terminal, shown.text);
    if (next_.wait_for(0s) == std::future_status::ready) {
      auto newer = next_.get();
      if (!newer) return part_in_sight(terminal, shown.text);
      shown = std::move(*newer);
      next_ = std::async(std::launch::async, next);
    } else if (key != Key::resize) {
      continue;
    }
    draw_text(terminal, shown);
  }
}

}  // namespace proflens
