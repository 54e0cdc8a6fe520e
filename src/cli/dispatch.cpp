#include "cli/dispatch.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "base/progress.h"
#include "base/suggestion.h"
#include "cli/command.h"
#include "cli/pager.h"

namespace proflens {
namespace {

const Command* find_command(std::string_view name) {
  for (const Command* command : all_commands()) {
    if (command->name == name) return command;
  }
  return nullptr;
}

void write_overview(Output& out) {
  out.write("Where did the time go? Reads sampled CPU profiles.\n");
  out.write("Usage: proflens [--no-pager] COMMAND [OPTIONS] [FILE]\n");
  out.write("       proflens FILE  (tui on a terminal, otherwise report)\n");
  out.write("       proflens --version\n");
  for (const bool classic : {false, true}) {
    out.write(classic ? "\nClassic tools:\n" : "\nCommands:\n");
    for (const Command* command : all_commands()) {
      if (command->classic == classic) out.print("  {:<14}{}\n", command->name, command->summary);
    }
  }
  out.write("\nRun `proflens COMMAND --help` for a command's options.\n");
  out.write("\nExample:\n  perf record --call-graph dwarf ./app\n  proflens report\n");
}

// No command has a dot or a slash, so a missing file gets the error for one.
bool names_profile(const std::string& word) {
  std::error_code ignored;
  return word == "-" || word.find_first_of("./") != std::string::npos ||
         std::filesystem::exists(word, ignored);
}

// Through the environment, so that it also reaches the fleet's program.
void take_no_pager(std::vector<std::string>& words) {
  if (words.size() < 2 || words[1] != "--no-pager") return;
  words.erase(words.begin() + 1);
  setenv("PROFLENS_PAGER", "", 1);
}

// Leaves only the command's own arguments in `words`. Null if the program itself has answered.
const Command* take_command(std::vector<std::string>& words, Output& out) {
  const Command* linked = find_command(base_name(words[0]));
  words.erase(words.begin());
  if (linked != nullptr && linked->classic) return linked;

  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    write_overview(out);
    return nullptr;
  }
  if (words[0] == "--version") {
    out.write("proflens " PROFLENS_VERSION "\n");
    return nullptr;
  }
  const Command* command = find_command(words[0]);
  if (command == nullptr && names_profile(words[0])) {
    return find_command(out.is_terminal() ? "tui" : "report");
  }
  if (command == nullptr) {
    std::vector<std::string> names{"--help", "--version", "--no-pager"};
    for (const Command* known : all_commands()) names.emplace_back(known->name);
    throw UsageError("there is no command '" + words[0] + "'" + suggestion(words[0], names));
  }
  words.erase(words.begin());
  return command;
}

int run_command(const Command& command, std::vector<std::string> arguments, Console& console) {
  CommandLine line("proflens " + std::string(command.name), std::string(command.summary),
                   std::string(command.example), std::move(arguments));
  try {
    return command.run(line, console);
  } catch (const HelpRequest& help) {
    console.out.write(help.text);
    return exit_success;
  }
}

// A file that we open must not take the number of a closed standard stream. Its stand-in is open
// in the other direction, so that using it fails as before.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

// A classic command speaks under its original's name, which scripts may look for.
void tell_user(const Command* command, std::string_view message) {
  std::string text(command != nullptr && command->classic ? command->name : "proflens");
  text += ": ";
  for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
  Progress::erase();
  std::fputs(text.c_str(), stderr);
}

int run_program(std::vector<std::string> words, const Command* only) {
  reserve_standard_streams();
  Console console;
  const Command* command = nullptr;
  int code = exit_success;
  std::string failure;
  std::unique_ptr<Pager> pager;
  try {
    console.out = Output::open("-");
    take_no_pager(words);
    command = only != nullptr ? only : take_command(words, console.out);
    // The classic tools' originals have no pager.
    if (command != nullptr && !command->classic && command->name != "tui") {
      pager = Pager::attach(console.out);
    }
    if (!pager) {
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
    if (!pager) {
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
  if (const std::string fault = pager ? pager->finish(console.out) : "";
      !fault.empty() && failure.empty()) {
    failure = fault;
    code = exit_bad_input;
  }
  for (const std::string& message : console.diagnostics.take_messages())
    tell_user(command, message);
  if (!failure.empty()) tell_user(command, failure);
  return code;
}

}  // namespace proflens
