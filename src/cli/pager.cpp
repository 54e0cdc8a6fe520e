#include "cli/pager.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "io/process.h"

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

// Whatever has arrived, unlike File::read(). False at the end.
bool append_arrived(const File& source, std::string& text) {
  std::array<char, size_t{64} << 10> buffer;
  ssize_t size = 0;
  while ((size = read(source.descriptor(), buffer.data(), buffer.size())) < 0 && errno == EINTR)
    continue;
  if (size > 0) text.append(buffer.data(), size);
  return size > 0;
}

}  // namespace

std::unique_ptr<Pager> Pager::attach(Output& out) {
  std::vector<std::string> command = pager_words();
  if (!out.is_terminal() || command.empty() || command[0] == "cat") return nullptr;
  setenv("LESS", "FRSX", 0);  // long lines are cut, and the text stays on the screen, as with perf
  std::signal(SIGPIPE, SIG_IGN);
  Pipe pipe = make_pipe("standard output");
  out = Output(std::move(pipe.write_end));
  return std::make_unique<Pager>(std::move(command), std::move(pipe.read_end));
}

Pager::Pager(std::vector<std::string> command, File text)
    : command_(std::move(command)), thread_(&Pager::relay, this, std::move(text)) {}

std::string Pager::finish(Output& out) {
  out = Output();
  thread_.join();
  return failure_;
}

void Pager::relay(File text) {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  std::string held;
  bool is_open = true;
  while (is_open && std::ranges::count(held, '\n') < window.ws_row)
    is_open = append_arrived(text, held);

  std::optional<Process> pager;
  File sink(dup(STDOUT_FILENO), "standard output");
  try {
    if (is_open && window.ws_row > 0) {
      Pipe pipe = make_pipe(command_[0]);
      pager.emplace(command_, &pipe.read_end);
      sink = std::move(pipe.write_end);
      std::signal(SIGINT, SIG_IGN);  // Ctrl-C is the pager's, and must not leave it behind
    }
  } catch (const Error& error) {
    held = fmt::format("proflens: warning: {}\n{}", printable(error.what()), held);
  }
  try {
    do {
      sink.write(std::exchange(held, ""));
    } while (append_arrived(text, held));
  } catch (const BrokenPipe&) {
    text = File(-1, "");  // the pager has ended, so the command may stop too
  } catch (const Error& error) {
    failure_ = error.what();
  }
  sink = File(-1, "");
  const int code = pager ? pager->wait() : 0;
  if (code != 0 && code != 128 + SIGINT) {
    failure_ = fmt::format(
        "the pager '{}' failed with exit code {}; set PAGER to another, or give --no-pager",
        command_[0], code);
  }
}

}  // namespace proflens
