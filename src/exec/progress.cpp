#include "exec/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>

#include "base/text.h"

namespace proflens {
namespace {

constexpr int64_t first_update_ms = 1000;
constexpr int64_t update_interval_ms = 100;
constexpr const char* erase_line = "\r\x1b[K";
std::atomic<bool> is_progress_shown = false;

int64_t now_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace

Progress::Progress(std::string label, Unit unit, std::optional<uint64_t> total)
    : label_(std::move(label)),
      total_(total),
      next_update_ms_(now_ms() + first_update_ms),
      unit_(unit),
      on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() { erase(); }

void Progress::erase() {
  if (is_progress_shown.exchange(false)) std::fputs(erase_line, stderr);
}

void Progress::advance(uint64_t amount) {
  done_ += amount;
  if (!on_terminal_ || now_ms() < next_update_ms_) return;
  next_update_ms_ = now_ms() + update_interval_ms;
  const auto text = [&](uint64_t count) {
    return unit_ == Unit::bytes ? fmt::format("{} MB", count / 1'000'000) : std::to_string(count);
  };
  std::string line = fmt::format("{}{}: {}", erase_line, printable(label_), text(done_));
  if (total_) line += " of " + text(*total_);
  std::fputs(line.c_str(), stderr);
  is_progress_shown = true;
}

}  // namespace proflens
