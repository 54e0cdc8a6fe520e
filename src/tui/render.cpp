#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "render/weight_text.h"
#include "tui/state.h"
#include "views/timeline/timeline_text.h"

namespace proflens {
namespace {

std::string title_of(const BrowserState& state) {
  const PathProfile& paths = state.paths();
  const PathWeights& weights = state.panes->weights;
  const FunctionChoice& choice = state.choice;
  std::string text = fmt::format("{}  {}: {}", base_name(paths.file), weights.series().name,
                                 format_weight(weights.total(), weights.series().sample_type));
  if (paths.has_callers) {
    const CallDirection direction = state.in_flame ? state.flame_direction : choice.direction;
    text += direction == CallDirection::callees ? "  callees" : "  callers";
  }
  if (const auto& recording = state.panes->profile.recording;
      recording && state.time != TimeSpan{}) {
    const auto seconds = [&](uint64_t time) {
      return static_cast<double>(std::clamp(time, recording->start, recording->end) -
                                 recording->start) /
             1e9;
    };
    text += fmt::format("  {:.2f} to {:.2f} s", seconds(state.time.start), seconds(state.time.end));
  }
  if (state.thread) text += "  thread: " + paths.threads[*state.thread].label();
  if (choice.module) text += "  module: " + *choice.module;
  if (!choice.filter.empty()) text += "  filter: " + choice.filter.text();
  if (state.is_paused) text += "  paused";
  return text;
}

std::string bottom_line_of(const BrowserState& state) {
  if (state.filter_edit) return "Filter: " + state.choice.filter.text() + "_";
  if (state.wanted_code) return "Reading the code...";
  if (!state.message.empty()) return state.message;
  if (state.time != TimeSpan{}) {
    return fmt::format("[ ] move  {{ }} size  Esc all  {} {}", Option::time,
                       time_range_text(state.time.start, state.time.end - 1));
  }
  return fmt::format("? help  {}  a annotate  / filter  d module  t thread  {}{}q quit",
                     state.in_flame ? "Enter zoom  f list" : "+ open  f flame",
                     state.paths().series.size() > 1 ? "Tab event  " : "",
                     state.options.is_live ? "p pause  " : "");
}

}  // namespace

std::vector<ScreenLine> render(const BrowserState& state) {
  const ScreenSize size = state.body_size();
  if (state.overlay) {
    const ScrollingList& list = list_of(*state.overlay);
    return framed(list.title, list.visible_lines(size), list.hints, size);
  }
  const Panes& panes = *state.panes;
  std::vector<ScreenLine> body = state.in_flame
                                     ? panes.flame.render(state.pane_size(), state.choice)
                                     : panes.functions.render(state.pane_size());
  if (const auto strip = state.time_strip()) {
    body.resize(state.pane_size().rows);
    const auto chosen = state.in_flame ? panes.flame.chosen() : panes.functions.chosen();
    std::ranges::move(strip->render(panes.weights, state.thread, chosen, state.time),
                      std::back_inserter(body));
  }
  return framed(title_of(state), std::move(body), bottom_line_of(state), size);
}

}  // namespace proflens
