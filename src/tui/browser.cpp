#include "tui/browser.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <numeric>

#include "base/text.h"
#include "render/weight_text.h"
#include "tui/flame_pane.h"
#include "tui/function_pane.h"
#include "tui/overlays.h"

namespace proflens {
namespace {

class Browser {
 public:
  Browser(const PathProfile& paths, const BrowserSetup& setup) : paths_(paths), setup_(setup) {
    choice_.children = (setup.children || !paths.has_self) && paths.has_callers;
    choice_.direction = choice_.children ? CallDirection::callees : CallDirection::callers;
    if (!setup.messages.empty()) message_ = "? shows more: " + setup.messages[0];
    refresh();
  }

  void run() {
    draw_with_message();
    setup_.code.prepare();
    for (Key key = next_key(terminal_); key != 'q'; key = next_key(terminal_)) {
      press(key);
      draw_with_message();
    }
  }

 private:
  void press(Key key) {
    switch (static_cast<int32_t>(key)) {
      case '?':
      case 'h': return show_help(terminal_, setup_.messages);
      case 'a': return annotate();
      case '/': return edit_filter();
      case 'd': return zoom_to_module();
      case 't': return zoom_to_thread();
      case 'T': return choose_thread();
      case 'c': return turn_around();
      case 's': return switch_children();
      case '\t': return next_event();
      case static_cast<int32_t>(Key::escape): return undo_zoom();
      case 'f': in_flame_ = !in_flame_; return;
      default:
        return in_flame_ ? flame_.press(key) : functions_.press(key, body_size(terminal_).rows);
    }
  }

  std::string hints() const {
    return fmt::format("? help  {}  a annotate  / filter  d module  t thread  {}q quit",
                       in_flame_ ? "Enter zoom  f list" : "+ open  f flame",
                       paths_.series.size() > 1 ? "Tab event  " : "");
  }

  std::string title() const {
    const PathSeries& series = weights_.series();
    std::string text = fmt::format("{}  {}: {}", base_name(paths_.file), series.name,
                                   format_weight(weights_.total(), series.sample_type));
    if (paths_.has_callers) {
      const CallDirection direction = in_flame_ ? flame_direction_ : choice_.direction;
      text += direction == CallDirection::callees ? "  callees" : "  callers";
    }
    if (thread_) text += "  thread: " + paths_.threads[*thread_].label();
    if (choice_.module) text += "  module: " + *choice_.module;
    if (!choice_.filter.empty()) text += "  filter: " + choice_.filter.text();
    return text;
  }

  void draw(const std::string& bottom) {
    const ScreenSize size = body_size(terminal_);
    draw_framed(terminal_, title(),
                in_flame_ ? flame_.render(size, choice_) : functions_.render(size), bottom);
  }

  void draw_with_message() { draw(message_.empty() ? hints() : std::exchange(message_, "")); }

  std::optional<FunctionKeyId> chosen() {
    const auto function_key = in_flame_ ? flame_.chosen() : functions_.chosen();
    if (!function_key) message_ = "Move to a function first.";
    return function_key;
  }

  void refresh() {
    functions_.reweigh(setup_.jobs);
    functions_.list(choice_);
    flame_.reset(flame_direction_);
  }

  void select(size_t series, std::optional<uint32_t> thread) {
    weights_.select(series_ = series, thread_ = thread);
    refresh();
  }

  void next_event() {
    if (paths_.series.size() > 1) return select((series_ + 1) % paths_.series.size(), thread_);
    message_ = "There is only one event.";
  }

  void turn_around() {
    CallDirection& direction = in_flame_ ? flame_direction_ : choice_.direction;
    direction =
        direction == CallDirection::callees ? CallDirection::callers : CallDirection::callees;
    return in_flame_ ? flame_.reset(direction) : functions_.list(choice_);
  }

  // As in perf, children open into callees and self weight into callers.
  void switch_children() {
    if (!paths_.has_callers || !paths_.has_self) {
      message_ = "The profile has only this kind of weight.";
      return;
    }
    choice_.children = !choice_.children;
    choice_.direction = choice_.children ? CallDirection::callees : CallDirection::callers;
    functions_.list(choice_);
  }

  void zoom_to_module() {
    if (choice_.module) {
      choice_.module.reset();
    } else if (const auto function_key = chosen()) {
      const std::string& module = paths_.function_keys[*function_key].module;
      if (module.empty()) message_ = "Its module is not known.";
      if (!module.empty()) choice_.module = module;
    }
    functions_.list(choice_);
  }

  bool has_threads() {
    const bool known = std::ranges::any_of(paths_.threads, [](const PathThread& thread) {
      return thread.tid >= 0 || !thread.name.empty();
    });
    if (!known) message_ = "The profile names no threads.";
    return known;
  }

  void zoom_to_thread() {
    if (thread_) return select(series_, std::nullopt);
    const auto function_key = chosen();
    if (!function_key || !has_threads()) return;
    const std::vector<Weight> weights = thread_weights(paths_, weights_.series(), *function_key);
    select(series_, static_cast<uint32_t>(std::ranges::max_element(weights) - weights.begin()));
  }

  void choose_thread() {
    if (!has_threads()) return;
    const std::vector<Weight> weights = thread_weights(paths_, weights_.series());
    std::vector<uint32_t> order(weights.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t thread) { return -weights[thread]; });
    std::vector<std::string> items{"All threads"};
    for (const uint32_t thread : order) {
      items.push_back(fmt::format("{:6.2f}%  {}",
                                  percent_of(weights[thread], weights_.series().total),
                                  paths_.threads[thread].label()));
    }
    const auto item = show_menu(terminal_, "Threads", items);
    if (item) select(series_, *item == 0 ? std::nullopt : std::optional(order[*item - 1]));
  }

  void undo_zoom() {
    if (in_flame_ && flame_.zoom_out()) return;
    if (!choice_.filter.empty()) {
      choice_.filter = {};
    } else if (choice_.module) {
      choice_.module.reset();
    } else if (thread_) {
      return select(series_, std::nullopt);
    }
    functions_.list(choice_);
  }

  // The list follows each letter.
  void edit_filter() {
    const SearchPattern before = choice_.filter;
    std::wstring typed;
    for (Key key = Key::unknown; key != Key::enter; key = next_key(terminal_)) {
      if (key == Key::backspace && !typed.empty()) typed.pop_back();
      if (static_cast<int32_t>(key) >= ' ') typed += static_cast<wchar_t>(key);
      choice_.filter = key == Key::escape ? before
                                          : SearchPattern(boost::nowide::utf::convert_string<char>(
                                                typed.data(), typed.data() + typed.size()));
      functions_.list(choice_);
      if (key == Key::escape) return;
      draw("Filter: " + choice_.filter.text() + "_");
    }
  }

  void annotate() {
    const auto function_key = chosen();
    if (!function_key) return;
    if (setup_.code.is_busy()) draw("Reading the code...");
    const AnnotatedCode code = setup_.code.of(series_, *function_key);
    if (code.source.empty() && code.instructions.empty()) {
      message_ = code.problem;
    } else {
      show_code(terminal_,
                paths_.function_keys[*function_key].name + (thread_ ? "  (all threads)" : ""),
                code);
    }
  }

  const PathProfile& paths_;
  const BrowserSetup& setup_;
  size_t series_ = 0;
  std::optional<uint32_t> thread_;
  FunctionChoice choice_;
  CallDirection flame_direction_ = CallDirection::callees;
  bool in_flame_ = false;
  std::string message_;  // shown until the next key
  PathWeights weights_{paths_, series_};
  PathExplorer explorer_{weights_};
  FunctionPane functions_{weights_, explorer_};
  FlamePane flame_{weights_, explorer_};
  Terminal terminal_;
};

}  // namespace

void browse(const PathProfile& paths, const BrowserSetup& setup) {
  try {
    Browser(paths, setup).run();
  } catch (const QuitBrowser&) {
    return;
  }
}

}  // namespace proflens
