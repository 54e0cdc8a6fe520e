#include "cli/dispatch.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "base/text.h"
#include "base/weight.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "cli/signals.h"
#include "exec/executor.h"
#include "exec/progress.h"
#include "exec/timings.h"

namespace proflens {
namespace {

// Through the environment, so that it also reaches the fleet's program.
void take_no_pager(std::vector<std::string>& words) {
  if (words.size() < 2 || words[1] != "--no-pager") return;
  words.erase(words.begin() + 1);
  setenv("PROFLENS_PAGER", "", 1);
}

int run_command(const Command& command, std::vector<std::string> arguments, Console& console) {
  CommandLine line("proflens " + std::string(command.name), std::string(command.summary),
                   std::string(command.examples), std::move(arguments));
  const Executor executor;
  try {
    return command.run(line, console);
  } catch (const HelpRequest& help) {
    console.out.write(help.text);
    return exit_success;
  }
}

std::string timings_text(std::vector<PassTimes> passes) {
  PassTimes total{.name = "total"};
  for (const PassTimes& pass : passes) {
    total.wall_ns += pass.wall_ns;
    total.cpu_ns += pass.cpu_ns;
    total.serial_ns += pass.serial_ns;
  }
  passes.push_back(total);
  const auto milliseconds = [](int64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e6;
  };
  std::string text = "pass           wall ms    CPU ms serial ms  serial\n";
  for (const PassTimes& pass : passes) {
    text += fmt::format("{:<12}{:10.1f}{:10.1f}{:10.1f}{:7.0f}%\n", pass.name,
                        milliseconds(pass.wall_ns), milliseconds(pass.cpu_ns),
                        milliseconds(pass.serial_ns), percent_of(pass.serial_ns, pass.cpu_ns));
  }
  return text;
}

// A file that we open must not take the number of a closed standard stream. Its placeholder is open
// in the other direction, so that using it fails as before.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// One line on standard error, which null erases.
void show_progress(const Progress::State* state) {
  static std::atomic<bool> is_shown = false;
  std::string line = "\r\x1b[K";
  if (state != nullptr) {
    const auto text = [&](uint64_t count) {
      const bool is_size = state->unit == Progress::Unit::bytes;
      return is_size ? fmt::format("{} MB", count / 1'000'000) : std::to_string(count);
    };
    line += fmt::format("{}: {}", printable(state->label), text(state->done));
    if (state->total) line += " of " + text(*state->total);
  }
  if (is_shown.exchange(state != nullptr) || state != nullptr) std::fputs(line.c_str(), stderr);
}

}  // namespace

// A classic command speaks under its original's name, which scripts may look for.
void tell_user(const Command* command, std::string_view message) {
  std::string text(command != nullptr && command->classic ? command->name : "proflens");
  text += ": ";
  for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
  show_progress(nullptr);
  std::fputs(text.c_str(), stderr);
}

int run_program(std::vector<std::string> words, const CommandChooser& choose_command) {
  reserve_standard_streams();
  handle_signals();
  if (isatty(STDERR_FILENO) == 1) Progress::observe(show_progress);
  Console console;
  const Command* command = nullptr;
  int code = exit_success;
  std::string failure;
  Pager pager;
  try {
    console.out = Output::open("-");
    take_no_pager(words);
    command = choose_command(words, console.out);
    // The classic tools' originals have no pager.
    if (command != nullptr && !command->classic && !command->owns_terminal) {
      pager.attach(console.out, console.diagnostics);
    }
    if (!pager.is_attached()) {
      console.diagnostics.show_at_once(
          [command](const std::string& text) { tell_user(command, text); });
    }
    if (command != nullptr) code = run_command(*command, std::move(words), console);
    console.out.commit();
  } catch (const UsageError& error) {
    failure = error.what();
    code = command != nullptr ? command->usage_exit_code : exit_bad_usage;
  } catch (const BrokenPipe& error) {
    // The user may leave a pager before the end of the text.
    if (!pager.is_attached()) {
      failure = error.what();
      code = exit_bad_input;
    }
  } catch (const std::bad_alloc&) {
    failure = "out of memory";
    code = exit_bad_input;
  } catch (const std::exception& error) {
    failure = error.what();
    code = exit_bad_input;
  }
  // Before the wait for a pager, which is the user's time.
  const std::vector<PassTimes> passes = finish_timings();
  if (const std::string fault = pager.finish(console.out); !fault.empty() && failure.empty()) {
    failure = fault;
    code = exit_bad_input;
  }
  for (const std::string& message : console.diagnostics.take_messages())
    tell_user(command, message);
  if (!passes.empty()) std::fputs(timings_text(passes).c_str(), stderr);
  if (!failure.empty()) tell_user(command, failure);
  return code;
}

}  // namespace proflens
