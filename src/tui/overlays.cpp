#include "tui/overlays.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/text.h"

namespace proflens {
namespace {

constexpr std::string_view browser_help =
    R"(Up, Down, PgUp, PgDn, Home, End   move
Enter, +      open or close a function; in the flame graph, zoom in
Right, Left   go down into the tree, and back up
a             annotate: source and instructions
n             the function's whole name
/             filter names by a regex
d             zoom to the function's module, and back
t             zoom to the thread that runs the function most, and back
T             choose a thread
[, ]          select a span of time, and move it
{, }          make it shorter or longer
Esc           undo a zoom, the filter or the span
c             callers or callees; in the flame graph, reverse
s             self or children
Tab           next event
f             flame graph or list
p             pause, when watching a process
?, h          this help
q, Ctrl-C     quit)";

std::string with_spaces_for_tabs(std::string_view text) {
  std::string spaced;
  for (const char letter : text) {
    spaced += letter == '\t' ? std::string(4 - spaced.size() % 4, ' ') : std::string(1, letter);
  }
  return spaced;
}

}  // namespace

std::vector<ScreenLine> ScrollingList::visible_lines(ScreenSize size) const {
  std::vector<ScreenLine> body;
  for (size_t at = place.top; at < lines.size() && std::ssize(body) < size.rows; ++at) {
    body.push_back(lines[at]);
    if (at == place.cursor) highlight(body.back(), size.columns);
  }
  return body;
}

TextScreen::TextScreen(std::string title, std::string_view text, int columns)
    : list{std::move(title), "q back"} {
  const size_t room = std::max(columns - 2, 8);
  for (const std::string_view line : split(text, '\n')) {
    const std::string shown = printable(line);
    std::string_view rest = shown;
    do {
      size_t end = std::min(room, rest.size());
      while (end < rest.size() && (rest[end] & 0xc0) == 0x80) --end;  // not inside a UTF-8 sequence
      list.lines.push_back({{" " + std::string(rest.substr(0, end))}});
      rest.remove_prefix(end);
    } while (!rest.empty());
  }
}

TextScreen help_screen(const std::vector<std::string>& messages, int columns) {
  std::string text(browser_help);
  for (const std::string& message : messages) text += "\n\n" + message;
  return {"Keys", text, columns};
}

ThreadMenu::ThreadMenu(const PathProfile& paths, const PathSeries& series)
    : list{"Threads", "Enter choose  q back"} {
  const std::vector<Weight> weights = thread_weights(paths, series);
  threads.resize(weights.size());
  std::iota(threads.begin(), threads.end(), 0);
  std::ranges::stable_sort(threads, {}, [&](uint32_t thread) { return -weights[thread]; });
  list.lines.push_back({{" All threads"}});
  for (const uint32_t thread : threads) {
    list.lines.push_back({{fmt::format(" {:6.2f}%  {}", percent_of(weights[thread], series.total),
                                       paths.threads[thread].label())}});
  }
}

std::optional<uint32_t> ThreadMenu::chosen() const {
  return list.place.cursor == 0 ? std::nullopt : std::optional(threads[list.place.cursor - 1]);
}

CodeScreen::CodeScreen(std::string name, AnnotatedCode code, int rows)
    : list{std::move(name)}, code_(std::move(code)) {
  list.hints = fmt::format("Tab next hottest  {}q back  {}",
                           has_both() ? "s source or instructions  " : "", code_.problem);
  show(code_.instructions.empty(), rows);
}

void CodeScreen::press(Key key, int rows) {
  if (key == '\t') go_to_rank(rank_ + 1, rows);
  if (key == 's' && has_both()) show(!shows_source_, rows);
}

void CodeScreen::show(bool source, int rows) {
  const std::vector<AnnotatedCodeLine>& code = source ? code_.source : code_.instructions;
  const bool only_source = std::ranges::all_of(code, &AnnotatedCodeLine::is_source);
  shows_source_ = source;
  hottest_.clear();
  Weight total = 0;
  size_t widest = 0;
  for (size_t at = 0; at < code.size(); ++at) {
    widest = std::max(widest, code[at].place.size());
    if (code[at].weight == 0 || code[at].is_source != only_source) continue;
    total += code[at].weight;
    hottest_.push_back(at);
  }
  std::ranges::stable_sort(hottest_, std::greater(), [&](size_t at) { return code[at].weight; });
  list.lines.clear();
  for (const AnnotatedCodeLine& line : code) {
    const double percent = percent_of(line.weight, total);
    list.lines.push_back(
        {{line.weight == 0 ? "" : fmt::format("{:7.2f}%", percent), style_of_percent(percent), 8},
         {fmt::format("  {:>{}}  ", line.place, widest), CellStyle::faint},
         {with_spaces_for_tabs(line.text),
          line.is_source == only_source ? CellStyle::plain : CellStyle::faint}});
  }
  go_to_rank(0, rows);
}

void CodeScreen::go_to_rank(size_t rank, int rows) {
  rank_ = rank;
  const size_t line = hottest_.empty() ? 0 : hottest_[rank % hottest_.size()];
  list.place = {.cursor = line, .top = line - std::min<size_t>(line, rows / 2)};
}

bool stays_open_after(Overlay& overlay, Key key, int rows) {
  if (key == 'q' || key == Key::escape || key == Key::left) return false;
  ScrollingList& list = list_of(overlay);
  list.place.move(key, list.lines.size(), rows);
  if (auto* code = std::get_if<CodeScreen>(&overlay)) {
    code->press(key, rows);
    return true;
  }
  const bool asks_for_help = key == '?' || key == 'h';
  return key != Key::enter && !(asks_for_help && std::holds_alternative<TextScreen>(overlay));
}

}  // namespace proflens
