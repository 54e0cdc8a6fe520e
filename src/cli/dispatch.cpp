#include "cli/dispatch.h"

#include <cstdio>
#include <new>

#include "cli/command.h"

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
  out.write("Usage: proflens COMMAND [OPTIONS] [FILE]\n");
  for (const bool classic : {false, true}) {
    out.write("\n");
    for (const Command* command : all_commands()) {
      if (command->classic == classic) out.print("  {:<14}{}\n", command->name, command->summary);
    }
  }
  out.write("\nRun `proflens COMMAND --help` for a command's options.\n");
}

// A classic command speaks under its original's name, which scripts may look for.
void tell_user(const Command* command, std::string_view message) {
  std::string text(command != nullptr && command->classic ? command->name : "proflens");
  text += ": ";
  for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
  std::fputs(text.c_str(), stderr);
}

// Leaves only the command's own arguments in `words`. Null if the program itself has answered.
const Command* take_command(std::vector<std::string>& words, Output& out) {
  const Command* linked = find_command(base_name(words[0]));
  words.erase(words.begin());
  if (linked != nullptr && linked->classic) return linked;

  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    write_overview(out);
    return nullptr;
  }
  if (words[0] == "--version") {
    out.write("proflens " PROFLENS_VERSION "\n");
    return nullptr;
  }
  const Command* command = find_command(words[0]);
  if (command == nullptr) {
    std::vector<std::string> names;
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

}  // namespace

int run_program(std::vector<std::string> words, const Command* only) {
  Console console{Output::open("-"), {}};
  const Command* command = nullptr;
  int code = exit_success;
  std::string failure;
  try {
    command = only != nullptr ? only : take_command(words, console.out);
    if (command != nullptr) code = run_command(*command, std::move(words), console);
    console.out.commit();
  } catch (const UsageError& error) {
    failure = error.what();
    code = command != nullptr ? command->usage_exit_code : exit_bad_usage;
  } catch (const std::bad_alloc&) {
    failure = "out of memory";
    code = exit_bad_input;
  } catch (const std::exception& error) {
    failure = error.what();
    code = exit_bad_input;
  }
  for (const std::string& message : console.diagnostics.take_messages())
    tell_user(command, message);
  if (!failure.empty()) tell_user(command, failure);
  return code;
}

}  // namespace proflens
