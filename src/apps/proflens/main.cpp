#include <filesystem>

#include "apps/proflens/perf/left_to_perf.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/dispatch.h"
#include "exec/heap.h"

namespace proflens {

#define PROFLENS_ENTRY(name) extern const Command name;
#include "command_table.inc"
#undef PROFLENS_ENTRY

namespace {

const std::initializer_list<const Command*> all_commands{
#define PROFLENS_ENTRY(name) &(name),
#include "command_table.inc"
#undef PROFLENS_ENTRY
};

const Command* find_command(std::string_view name) {
  for (const Command* command : all_commands) {
    if (command->name == name) return command;
  }
  return nullptr;
}

void write_overview(Output& out) {
  out.write("Where did the time go? Records and reads sampled CPU profiles.\n");
  out.write("Usage: proflens [--no-pager] COMMAND [OPTIONS] [FILE]\n");
  out.write("       proflens FILE  (tui on a terminal, otherwise report)\n");
  out.write("       proflens --version\n");
  out.write(
      examples_section("# Record a program, and list the functions that took its time\n"
                       "proflens record -- ./app\n"
                       "proflens top\n"
                       "# Explore the same recording in a browser\n"
                       "proflens html -o profile.html --open\n"
                       "# Read another profiler's file\n"
                       "proflens top cpu.pb.gz\n"));
  for (const bool classic : {false, true}) {
    out.write(classic ? "\nClassic tools:\n" : "\nCommands:\n");
    for (const Command* command : all_commands) {
      if (command->classic == classic) out.print("  {:<14}{}\n", command->name, command->summary);
    }
  }
  out.write("\nRun `proflens COMMAND --help` for a command's examples and options.\n");
}

// No command has a dot or a slash, so a missing file gets the error for one.
bool names_profile(const std::string& word) {
  std::error_code ignored;
  return word == "-" || word.find_first_of("./") != std::string::npos ||
         std::filesystem::exists(word, ignored);
}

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
  if (words[0] == "--version" || words[0] == "version") {
    out.write("proflens " PROFLENS_VERSION "\n");
    return nullptr;
  }
  const Command* command = find_command(words[0]);
  if (command == nullptr && !is_regular_file(words[0])) refuse_command_of_perf(words[0]);
  if (command == nullptr && names_profile(words[0])) {
    return find_command(out.is_terminal() ? "tui" : "report");
  }
  if (command == nullptr) {
    std::vector<std::string> names{"--help", "--version", "--no-pager"};
    for (const Command* known : all_commands) names.emplace_back(known->name);
    throw UsageError("there is no command '" + words[0] + "'" + suggestion(words[0], names));
  }
  words.erase(words.begin());
  refuse_flags_of_perf(command->name, words);
  if (command->name == "report" && std::erase(words, "--tui") > 0) return find_command("tui");
  return command;
}

}  // namespace
}  // namespace proflens

int main(int argc, char** argv) {
  proflens::tune_heap();
  return proflens::run_program({argv, argv + argc}, proflens::take_command);
}
