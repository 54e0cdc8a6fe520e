// What the browser wants shown and what the user pressed, free of ncurses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

// From `program` on, these follow FrameKind.
enum class CellStyle : uint8_t {
  plain,
  faint,
  bar,
  chosen,
  hot,
  warm,
  program,
  library,
  kernel,
  jit,
  interpreted,
  inlined,
  other
};

struct ScreenSpan {
  std::string text;
  CellStyle style = CellStyle::plain;
  int width = 0;  // in columns, to cut or pad it to; 0 for its own
};
using ScreenLine = std::vector<ScreenSpan>;

struct ScreenSize {
  int rows = 0;
  int columns = 0;

  bool operator==(const ScreenSize&) const = default;
};

// Any other value is a code point.
enum class Key : int32_t {  // NOLINT(performance-enum-size): it also holds any character
  quit = -100,              // Ctrl-C, or the terminal is gone
  resize,
  up,
  down,
  left,
  right,
  page_up,
  page_down,
  home,
  end,
  backspace,
  unknown,
  enter = '\n',
  escape = 27,
};

constexpr bool operator==(Key key, char letter) { return static_cast<int32_t>(key) == letter; }

// A cursor in a list, and the part of the list that is in sight.
struct ListPlace {
  size_t cursor = 0;
  size_t top = 0;

  // Does nothing for a key that is no movement.
  void move(Key key, size_t count, int rows);
  void bring_into_sight(size_t count, int rows);
};

// A title bar, a body that is cut or padded to its size, and a bar of hints.
std::vector<ScreenLine> framed(const std::string& title, std::vector<ScreenLine> body,
                               const std::string& hints, ScreenSize body_size);
// Makes it the cursor's line, across the whole screen.
void highlight(ScreenLine& line, int columns);
// perf's thresholds: red from 5%, green from 0.5%.
CellStyle style_of_percent(double percent);

}  // namespace proflens
