// Screens that cover the browser until they are left.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tui/screen.h"
#include "views/annotate/annotated_code.h"

namespace proflens {

struct ScrollingList {
  std::string title;
  std::string hints;
  std::vector<ScreenLine> lines;
  ListPlace place;

  void fit(int rows) { place.bring_into_sight(lines.size(), rows); }
  std::vector<ScreenLine> visible_lines(ScreenSize size) const;
};

// Its long lines are broken, so that all of it can be read.
struct TextScreen {
  TextScreen(std::string title, std::string_view text, int columns);

  ScrollingList list;
};

TextScreen help_screen(const std::vector<std::string>& messages, int columns);

struct ThreadMenu {
  ThreadMenu(const PathProfile& paths, const PathSeries& series);
  // Nothing for all threads.
  std::optional<uint32_t> chosen() const;

  ScrollingList list;
  std::vector<uint32_t> threads;  // of the lines after the first
};

class CodeScreen {
 public:
  CodeScreen(std::string name, AnnotatedCode code, int rows);
  void press(Key key, int rows);

  ScrollingList list;

 private:
  bool has_both() const { return !code_.source.empty() && !code_.instructions.empty(); }
  void show(bool source, int rows);
  void go_to_rank(size_t rank, int rows);

  AnnotatedCode code_;
  bool shows_source_ = false;
  std::vector<size_t> hottest_;  // the lines that have samples, heaviest first
  size_t rank_ = 0;
};

using Overlay = std::variant<TextScreen, ThreadMenu, CodeScreen>;

auto& list_of(auto& overlay) {
  return std::visit([](auto& screen) -> auto& { return screen.list; }, overlay);
}

// Presses the key.
bool stays_open_after(Overlay& overlay, Key key, int rows);

}  // namespace proflens
