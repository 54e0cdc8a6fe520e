#include "tui/screen.h"

#include <algorithm>

namespace proflens {

void ListPlace::move(Key key, size_t count, int rows) {
  const size_t page = std::max(1, rows);
  if (key == Key::up || key == 'k') cursor -= std::min<size_t>(cursor, 1);
  if (key == Key::down || key == 'j') ++cursor;
  if (key == Key::page_up) cursor -= std::min(cursor, page);
  if (key == Key::page_down || key == ' ') cursor += page;
  if (key == Key::home || key == 'g') cursor = 0;
  if (key == Key::end || key == 'G') cursor = count;
  bring_into_sight(count, rows);
}

void ListPlace::bring_into_sight(size_t count, int rows) {
  const size_t page = std::max(1, rows);
  cursor = std::min(cursor, count - std::min<size_t>(count, 1));
  top = std::min(top, count - std::min(count, page));
  top = std::clamp(top, cursor - std::min(cursor, page - 1), cursor);
}

std::vector<ScreenLine> framed(const std::string& title, std::vector<ScreenLine> body,
                               const std::string& hints, ScreenSize body_size) {
  body.resize(body_size.rows);
  body.insert(body.begin(), ScreenLine{{" " + title, CellStyle::bar, body_size.columns}});
  body.push_back({{" " + hints, CellStyle::bar, body_size.columns}});
  return body;
}

void highlight(ScreenLine& line, int columns) {
  line.push_back({.width = columns});
  for (ScreenSpan& span : line) span.style = CellStyle::chosen;
}

CellStyle style_of_percent(double percent) {
  if (percent >= 5) return CellStyle::hot;
  return percent >= 0.5 ? CellStyle::warm : CellStyle::plain;
}

}  // namespace proflens
