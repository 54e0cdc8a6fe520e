// The browser as a value: update() takes each event into it, and render() says what it looks like.
// Neither waits or knows a terminal. What takes time is asked for in the state, and comes back as
// an event.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "tui/flame_pane.h"
#include "tui/function_pane.h"
#include "tui/overlays.h"
#include "tui/time_strip.h"

namespace proflens {

struct BrowsedProfile {
  std::shared_ptr<const PathProfile> paths;
  std::vector<std::string> messages;  // from loading
  // May take long, so it runs on another thread.
  std::function<AnnotatedCode(size_t series, FunctionKeyId)> code_of;
  std::optional<TimeSpan> recording;  // if its samples have times
};

// A profile and its two views. They refer to each other, so this never moves.
struct Panes {
  explicit Panes(BrowsedProfile shown) : profile(std::move(shown)) {}
  Panes(const Panes&) = delete;
  Panes& operator=(const Panes&) = delete;

  const BrowsedProfile profile;
  PathWeights weights{*profile.paths, 0};
  PathExplorer explorer{weights};
  FunctionPane functions{weights, explorer};
  FlamePane flame{weights, explorer};
};

struct BrowserOptions {
  bool children = true;
  bool is_live = false;
  unsigned jobs = 1;
};

struct BrowserState {
  BrowserState(BrowsedProfile profile, const BrowserOptions& given, ScreenSize screen);

  const PathProfile& paths() const { return *panes->profile.paths; }
  // Without the bars above and below.
  ScreenSize body_size() const { return {std::max(1, size.rows - 2), size.columns}; }
  // Nothing without times, or on a very small screen.
  std::optional<TimeStrip> time_strip() const;
  // What the strip leaves of the body.
  ScreenSize pane_size() const;

  BrowserOptions options;
  ScreenSize size;
  std::unique_ptr<Panes> panes;
  size_t series = 0;
  std::optional<uint32_t> thread;
  TimeSpan time;
  FunctionChoice choice;
  CallDirection flame_direction = CallDirection::callees;
  bool in_flame = false;
  std::string message;  // shown until the next key
  std::optional<Overlay> overlay;

  struct FilterEdit {
    SearchPattern before;
    std::wstring typed;
  };
  std::optional<FilterEdit> filter_edit;

  // Until its AnnotatedCode comes, keys other than Ctrl-C wait.
  std::optional<FunctionKeyId> wanted_code;
  std::vector<Key> typed_ahead;

  bool is_paused = false;
  std::optional<BrowsedProfile> newer;  // waits while paused, or behind an overlay
  bool has_quit = false;
};

// A key; the terminal's new size; a newer profile of a running process; the code that was wanted.
using BrowserEvent = std::variant<Key, ScreenSize, BrowsedProfile, AnnotatedCode>;

void update(BrowserState& state, BrowserEvent event);
std::vector<ScreenLine> render(const BrowserState& state);

}  // namespace proflens
