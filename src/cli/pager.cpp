#include "cli/pager.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

// Words between blanks, since no shell is used.
std::vector<std::string> pager_words() {
  const char* setting = std::getenv("PROFLENS_PAGER");
  if (setting == nullptr) setting = std::getenv("PAGER");
  std::string_view rest = setting == nullptr ? "less" : setting;
  std::vector<std::string> words;
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) words.emplace_back(word);
  return words;
}

// A terminal that tells no height is never paged.
bool needs_pager(std::string_view text, bool is_all) {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  return window.ws_row > 0 && (!is_all || std::ranges::count(text, '\n') >= window.ws_row);
}

}  // namespace

size_t terminal_width(size_t otherwise) {
  constexpr size_t narrowest = 50;
  constexpr size_t widest = 2000;
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  const char* columns = std::getenv("COLUMNS");
  const size_t stated =
      parse_integer<size_t>(columns != nullptr ? columns : "").value_or(otherwise);
  return std::clamp<size_t>(window.ws_col > 0 ? window.ws_col : stated, narrowest, widest);
}

void Pager::attach(Output& out, Diagnostics& diagnostics) {
  std::vector<std::string> command = pager_words();
  if (!out.is_terminal() || command.empty() || command[0] == "cat") return;
  command_ = std::move(command);
  out = Output([this, &diagnostics](std::string_view text, bool is_all) {
    try {
      if (needs_pager(text, is_all)) return start();
    } catch (const Error& error) {
      diagnostics.warn(error.what());
    }
    return File::duplicate(STDOUT_FILENO, "standard output");
  });
}

File Pager::start() {
  setenv("LESS", "FRSX", 0);  // long lines are cut, and the text stays on the screen, as with perf
  Pipe pipe = make_pipe("standard output");
  process_.emplace(command_, &pipe.read_end);
  std::signal(SIGPIPE, SIG_IGN);  // the user may leave before the end of the text
  std::signal(SIGINT, SIG_IGN);   // Ctrl-C is the pager's, and must not leave it behind
  return std::move(pipe.write_end);
}

std::string Pager::finish(Output& out) {
  out = Output();
  const int code = process_ ? process_->wait() : 0;
  if (code == 0 || code == 128 + SIGINT) return "";
  return fmt::format(
      "the pager '{}' failed with exit code {}; set PAGER to another, or give --no-pager",
      command_[0], code);
}

}  // namespace proflens
