#include "tui/overlays.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace proflens {
namespace {

constexpr std::string_view browser_help =
    R"(Up, Down, PgUp, PgDn, Home, End   move
Enter, +      open or close a function; in the flame graph, zoom in
Right, Left   go down into the tree, and back up
a             annotate: source and instructions
/             filter names by a regex
d             zoom to the function's module, and back
t             zoom to the thread that runs the function most, and back
T             choose a thread
Esc           undo a zoom or the filter
c             callers or callees; in the flame graph, reverse
s             self or children
Tab           next event
f             flame graph or list
?, h          this help
q, Ctrl-C     quit)";

bool leaves_overlay(Key key) { return key == 'q' || key == Key::escape || key == Key::left; }

// Scrolls a list until a key leaves it or is one of `actions`, and returns that key.
Key scroll_overlay(Terminal& terminal, const std::string& title, const std::string& hints,
                   const std::vector<ScreenLine>& lines, ListPlace& place,
                   std::string_view actions) {
  while (true) {
    const auto [rows, columns] = body_size(terminal);
    place.bring_into_sight(lines.size(), rows);
    std::vector<ScreenLine> body;
    for (size_t at = place.top; at < lines.size() && std::ssize(body) < rows; ++at) {
      body.push_back(lines[at]);
      if (at == place.cursor) highlight(body.back(), columns);
    }
    draw_framed(terminal, title, std::move(body), hints);
    const Key key = next_key(terminal);
    const auto is_pressed = [key](char action) { return key == action; };
    if (leaves_overlay(key) || std::ranges::any_of(actions, is_pressed)) return key;
    place.move(key, lines.size(), rows);
  }
}

std::string with_spaces_for_tabs(std::string_view text) {
  std::string spaced;
  for (const char letter : text) {
    spaced += letter == '\t' ? std::string(4 - spaced.size() % 4, ' ') : std::string(1, letter);
  }
  return spaced;
}

struct CodeScreen {
  std::vector<ScreenLine> lines;
  std::vector<size_t> hottest;  // the lines that have samples, heaviest first
};

CodeScreen code_screen(const std::vector<AnnotatedCodeLine>& code) {
  const bool only_source = std::ranges::all_of(code, &AnnotatedCodeLine::is_source);
  CodeScreen screen;
  Weight total = 0;
  size_t widest = 0;
  for (size_t at = 0; at < code.size(); ++at) {
    widest = std::max(widest, code[at].place.size());
    if (code[at].weight == 0 || code[at].is_source != only_source) continue;
    total += code[at].weight;
    screen.hottest.push_back(at);
  }
  std::ranges::stable_sort(screen.hottest, std::greater(),
                           [&](size_t at) { return code[at].weight; });
  for (const AnnotatedCodeLine& line : code) {
    const double percent = percent_of(line.weight, total);
    screen.lines.push_back(
        {{line.weight == 0 ? "" : fmt::format("{:7.2f}%", percent), style_of_percent(percent), 8},
         {fmt::format("  {:>{}}  ", line.place, widest), CellStyle::faint},
         {with_spaces_for_tabs(line.text),
          line.is_source == only_source ? CellStyle::plain : CellStyle::faint}});
  }
  return screen;
}

}  // namespace

ScreenSize body_size(const Terminal& terminal) {
  return {std::max(1, terminal.size().rows - 2), terminal.size().columns};
}

void draw_framed(Terminal& terminal, const std::string& title, std::vector<ScreenLine> body,
                 const std::string& hints) {
  const auto [rows, columns] = body_size(terminal);
  body.resize(rows);
  body.insert(body.begin(), ScreenLine{{" " + title, CellStyle::bar, columns}});
  body.push_back({{" " + hints, CellStyle::bar, columns}});
  terminal.draw(body);
}

Key next_key(Terminal& terminal) {
  const Key key = terminal.read_key();
  if (key == Key::quit) throw QuitBrowser();
  return key;
}

void show_help(Terminal& terminal, const std::vector<std::string>& messages) {
  std::string text(browser_help);
  for (const std::string& message : messages) text += "\n\n" + message;
  std::vector<ScreenLine> lines;
  for (const std::string_view line : split(text, '\n')) {
    lines.push_back({{" " + std::string(line)}});
  }
  ListPlace place;
  scroll_overlay(terminal, "Keys", "q back", lines, place, "\n?h");
}

std::optional<size_t> show_menu(Terminal& terminal, const std::string& title,
                                const std::vector<std::string>& items) {
  std::vector<ScreenLine> lines;
  lines.reserve(items.size());
  for (const std::string& item : items) lines.push_back({{" " + item}});
  ListPlace place;
  if (scroll_overlay(terminal, title, "Enter choose  q back", lines, place, "\n") != Key::enter) {
    return std::nullopt;
  }
  return place.cursor;
}

void show_code(Terminal& terminal, const std::string& name, const AnnotatedCode& code) {
  const bool has_both = !code.source.empty() && !code.instructions.empty();
  const std::string hints = fmt::format("Tab next hottest  {}q back  {}",
                                        has_both ? "s source or instructions  " : "", code.problem);
  bool source = code.instructions.empty();
  CodeScreen screen = code_screen(source ? code.source : code.instructions);
  for (size_t rank = 0;; ++rank) {
    ListPlace place;
    if (!screen.hottest.empty()) place.cursor = screen.hottest[rank % screen.hottest.size()];
    place.top = place.cursor - std::min<size_t>(place.cursor, body_size(terminal).rows / 2);
    const Key key =
        scroll_overlay(terminal, name, hints, screen.lines, place, has_both ? "\ts" : "\t");
    if (leaves_overlay(key)) return;
    if (key == 's') {
      source = !source;
      screen = code_screen(source ? code.source : code.instructions);
      rank = SIZE_MAX;  // so that the next is the hottest
    }
  }
}

}  // namespace proflens
