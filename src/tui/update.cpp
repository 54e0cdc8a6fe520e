#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <utility>

#include "tui/state.h"

namespace proflens {
namespace {

void list_functions(BrowserState& state) { state.panes->functions.list(state.choice); }

void select_weights(BrowserState& state, size_t series, std::optional<uint32_t> thread) {
  Panes& panes = *state.panes;
  if (state.series != series || state.thread != thread)
    panes.weights.select(series, thread, state.time);
  state.series = series;
  state.thread = thread;
  panes.functions.reweigh(state.options.jobs);
  list_functions(state);
  panes.flame.reset(state.flame_direction);
}

// A live view stops, or the selected time would soon be gone.
void select_time(BrowserState& state, TimeSpan time) {
  state.time = time;
  state.is_paused = state.options.is_live && time != TimeSpan{};
  state.panes->weights.select(state.series, state.thread, time);
  select_weights(state, state.series, state.thread);
}

std::optional<FunctionKeyId> chosen_function(BrowserState& state) {
  const auto function_key =
      state.in_flame ? state.panes->flame.chosen() : state.panes->functions.chosen();
  if (!function_key) state.message = "Move to a function first.";
  return function_key;
}

void next_event(BrowserState& state) {
  const size_t count = state.paths().series.size();
  if (count > 1) return select_weights(state, (state.series + 1) % count, state.thread);
  state.message = "There is only one event.";
}

void turn_around(BrowserState& state) {
  CallDirection& direction = state.in_flame ? state.flame_direction : state.choice.direction;
  direction = direction == CallDirection::callees ? CallDirection::callers : CallDirection::callees;
  return state.in_flame ? state.panes->flame.reset(direction) : list_functions(state);
}

// As in perf, children open into callees and self weight into callers.
void choose_children(FunctionChoice& choice, bool children) {
  choice.children = children;
  choice.direction = children ? CallDirection::callees : CallDirection::callers;
}

void switch_children(BrowserState& state) {
  if (!state.paths().has_callers || !state.paths().has_self) {
    state.message = "The profile has only this kind of weight.";
    return;
  }
  choose_children(state.choice, !state.choice.children);
  list_functions(state);
}

void zoom_to_module(BrowserState& state) {
  if (state.choice.module) {
    state.choice.module.reset();
  } else if (const auto function_key = chosen_function(state)) {
    const std::string& module = state.paths().function_keys[*function_key].module;
    if (module.empty()) state.message = "Its module is not known.";
    if (!module.empty()) state.choice.module = module;
  }
  list_functions(state);
}

bool has_threads(BrowserState& state) {
  const bool known = std::ranges::any_of(state.paths().threads, [](const PathThread& thread) {
    return thread.tid >= 0 || !thread.name.empty();
  });
  if (!known) state.message = "The profile names no threads.";
  return known;
}

void zoom_to_thread(BrowserState& state) {
  if (state.thread) return select_weights(state, state.series, std::nullopt);
  const auto function_key = chosen_function(state);
  if (!function_key || !has_threads(state)) return;
  const std::vector<Weight> weights =
      thread_weights(state.paths(), state.panes->weights.series(), *function_key);
  select_weights(state, state.series,
                 static_cast<uint32_t>(std::ranges::max_element(weights) - weights.begin()));
}

void undo_zoom(BrowserState& state) {
  if (state.in_flame && state.panes->flame.zoom_out()) return;
  if (!state.choice.filter.empty()) {
    state.choice.filter = {};
  } else if (state.choice.module) {
    state.choice.module.reset();
  } else if (state.thread) {
    return select_weights(state, state.series, std::nullopt);
  } else if (state.time != TimeSpan{}) {
    return select_time(state, {});
  }
  list_functions(state);
}

// The list follows each letter.
void press_in_filter(BrowserState& state, Key key) {
  auto& [before, typed] = *state.filter_edit;
  if (key == Key::backspace && !typed.empty()) typed.pop_back();
  if (static_cast<int32_t>(key) >= ' ') typed += static_cast<wchar_t>(key);
  state.choice.filter = key == Key::escape ? before
                                           : SearchPattern(boost::nowide::utf::convert_string<char>(
                                                 typed.data(), typed.data() + typed.size()));
  if (key != Key::enter) list_functions(state);
  if (key == Key::enter || key == Key::escape) state.filter_edit.reset();
}

void press_in_overlay(BrowserState& state, Key key) {
  if (const auto* menu = std::get_if<ThreadMenu>(&*state.overlay); menu && key == Key::enter) {
    select_weights(state, state.series, menu->chosen());
  }
  if (!stays_open_after(*state.overlay, key, state.body_size().rows)) state.overlay.reset();
}

void show_whole_name(BrowserState& state) {
  const auto chosen = chosen_function(state);
  if (!chosen) return;
  const FunctionKey& function = state.paths().function_keys[*chosen];
  state.overlay = TextScreen(
      "Name", function.name + "\n\n" + function.module + '\n' + function.file, state.size.columns);
}

void press_in_pane(BrowserState& state, Key key) {
  Panes& panes = *state.panes;
  if (const auto strip = state.time_strip()) {
    if (const auto time = strip->after(key, state.time)) return select_time(state, *time);
  }
  switch (static_cast<int32_t>(key)) {
    case 'q': state.has_quit = true; return;
    case '?':
    case 'h': state.overlay = help_screen(panes.profile.messages, state.size.columns); return;
    case 'n': return show_whole_name(state);
    case 'a': state.wanted_code = chosen_function(state); return;
    case '/':
      state.filter_edit = {.before = state.choice.filter};
      return press_in_filter(state, Key::unknown);
    case 'd': return zoom_to_module(state);
    case 't': return zoom_to_thread(state);
    case 'T':
      if (has_threads(state)) state.overlay = ThreadMenu(state.paths(), panes.weights.series());
      return;
    case 'c': return turn_around(state);
    case 's': return switch_children(state);
    case '\t': return next_event(state);
    case static_cast<int32_t>(Key::escape): return undo_zoom(state);
    case 'f': state.in_flame = !state.in_flame; return;
    case 'p': state.is_paused = state.options.is_live && !state.is_paused; return;
    default:
      return state.in_flame ? panes.flame.press(key)
                            : panes.functions.press(key, state.pane_size().rows);
  }
}

void take_event(BrowserState& state, Key key) {
  state.message.clear();
  if (key == Key::quit) {
    state.has_quit = true;
  } else if (state.wanted_code) {
    state.typed_ahead.push_back(key);
  } else if (state.overlay) {
    press_in_overlay(state, key);
  } else if (state.filter_edit) {
    press_in_filter(state, key);
  } else {
    press_in_pane(state, key);
  }
}

void take_event(BrowserState& state, ScreenSize size) { state.size = size; }

void take_event(BrowserState& state, BrowsedProfile profile) { state.newer = std::move(profile); }

void take_event(BrowserState& state, AnnotatedCode code) {
  const auto function_key = std::exchange(state.wanted_code, std::nullopt);
  if (!function_key) return;
  if (code.source.empty() && code.instructions.empty()) {
    state.message = code.problem;
  } else {
    const std::string& name = state.paths().function_keys[*function_key].name;
    state.overlay = CodeScreen(name + (state.thread ? "  (all threads)" : "") +
                                   (state.time != TimeSpan{} ? "  (the whole time)" : ""),
                               std::move(code), state.body_size().rows);
  }
  for (const Key key : std::exchange(state.typed_ahead, {})) update(state, key);
}

// Ids mean nothing in another profile, so the user's place is found again by names.
void show_newer_profile(BrowserState& state) {
  const std::unique_ptr<Panes> old = std::exchange(
      state.panes, std::make_unique<Panes>(*std::exchange(state.newer, std::nullopt)));
  const PathProfile& paths = state.paths();
  state.message.clear();
  std::optional<uint32_t> thread;
  if (const auto old_thread = std::exchange(state.thread, std::nullopt)) {
    const auto same = std::ranges::find(paths.threads, old->profile.paths->threads[*old_thread].tid,
                                        &PathThread::tid);
    if (same != paths.threads.end()) thread = same - paths.threads.begin();
  }
  const auto same = std::ranges::find(paths.series, old->weights.series().name, &PathSeries::name);
  state.series = 0;
  state.time = {};
  select_weights(state, same == paths.series.end() ? 0 : same - paths.series.begin(), thread);
  state.panes->functions.take_place_of(old->functions);
  if (state.in_flame) state.panes->flame.take_place_of(old->flame, state.pane_size());
}

void fit_to_screen(BrowserState& state) {
  const ScreenSize size = state.pane_size();
  if (state.overlay) list_of(*state.overlay).fit(state.body_size().rows);
  return state.in_flame ? state.panes->flame.fit(size) : state.panes->functions.fit(size);
}

}  // namespace

BrowserState::BrowserState(BrowsedProfile profile, const BrowserOptions& given, ScreenSize screen)
    : options(given), size(screen), panes(std::make_unique<Panes>(std::move(profile))) {
  choose_children(choice, (options.children || !paths().has_self) && paths().has_callers);
  if (!panes->profile.messages.empty()) message = "? shows more: " + panes->profile.messages[0];
  select_weights(*this, series, thread);
  fit_to_screen(*this);
}

std::optional<TimeStrip> BrowserState::time_strip() const {
  constexpr int min_rows = 12;
  const std::optional<TimeSpan>& recording = panes->profile.recording;
  return recording && size.rows >= min_rows ? std::optional(TimeStrip(*recording, size.columns))
                                            : std::nullopt;
}

ScreenSize BrowserState::pane_size() const {
  return {body_size().rows - (time_strip() ? TimeStrip::rows : 0), size.columns};
}

void update(BrowserState& state, BrowserEvent event) {
  std::visit([&](auto& what) { take_event(state, std::move(what)); }, event);
  if (state.newer && !state.is_paused && !state.overlay && !state.wanted_code) {
    show_newer_profile(state);
  }
  fit_to_screen(state);
}

}  // namespace proflens
