#include "tui/browser.h"

#include "tui/terminal.h"

namespace proflens {
namespace {

template <class Result>
bool has_result(const std::future<Result>& work) {
  return work.valid() && work.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

void Browser::run(BrowsedProfile profile, const BrowserOptions& options, const Hooks& hooks) {
  using namespace std::chrono_literals;
  Terminal terminal;
  BrowserState state(std::move(profile), options, terminal.size());
  terminal.draw(render(state));
  if (hooks.after_first_screen) hooks.after_first_screen();
  if (hooks.next_profile) next_ = std::async(std::launch::async, hooks.next_profile);

  while (!state.has_quit) {
    if (state.wanted_code && !code_.valid()) {
      code_ = std::async(std::launch::async, state.panes->profile.code_of, state.series,
                         *state.wanted_code);
    }
    const auto patience = code_.valid() ? 5ms : (next_.valid() ? 50ms : 1h);
    if (const auto key = terminal.read_key(patience)) {
      update(state, *key == Key::resize ? BrowserEvent(terminal.size()) : *key);
    } else if (has_result(code_)) {
      update(state, code_.get());
    } else if (has_result(next_)) {
      if (auto newer = next_.get()) {
        update(state, std::move(*newer));
        next_ = std::async(std::launch::async, hooks.next_profile);
      }
    } else {
      continue;
    }
    terminal.draw(render(state));
  }
}

bool Browser::is_busy() const {
  return (code_.valid() && !has_result(code_)) || (next_.valid() && !has_result(next_));
}

}  // namespace proflens
