// proflens-fleet: what `proflens fleet` runs. It is apart because DuckDB is large and optional.
#include <fmt/core.h>

#include <array>

#include "apps/fleet/subcommands.h"
#include "base/text.h"
#include "cli/dispatch.h"

namespace proflens {
namespace {

constexpr std::array subcommands{&fleet_add,    &fleet_list,    &fleet_labels, &fleet_changes,
                                 &fleet_trend,  &fleet_html,    &fleet_sql,    &fleet_relabel,
                                 &fleet_remove, &fleet_compact, &fleet_send};

std::string fleet_overview() {
  std::string text =
      "Keep many profiles in a Parquet store, and query them with SQL\n"
      "Usage: proflens fleet COMMAND STORE [OPTIONS]\n";
  text += examples_section(
      "# Add profiles to a store, which is a directory\n"
      "proflens fleet add STORE *.data --label service=web\n"
      "# See what costs most, and what changed\n"
      "proflens top STORE --where service=web\n"
      "proflens fleet changes STORE\n");
  text += "\nCommands:\n";
  for (const Command* command : subcommands) {
    if (command != &fleet_send)
      text += fmt::format("  {:<10}{}\n", command->name, command->summary);
  }
  return text +
         "\nA store is also an input to top, flame, diff, cover and the other views.\n"
         "Run `proflens fleet COMMAND --help` for a command's examples and options.\n";
}

int run_subcommand(CommandLine& line, Console& console) {
  const std::vector<std::string>& words = line.arguments();
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    throw HelpRequest{fleet_overview()};
  }
  std::vector<std::string> names{"--help"};
  for (const Command* command : subcommands) {
    if (command != &fleet_send) names.emplace_back(command->name);
    if (command->name != words[0]) continue;
    CommandLine own("proflens fleet " + words[0], std::string(command->summary),
                    std::string(command->examples), {words.begin() + 1, words.end()});
    return command->run(own, console);
  }
  throw UsageError("there is no command 'fleet " + words[0] + "'" + suggestion(words[0], names));
}

}  // namespace

}  // namespace proflens

int main(int argc, char** argv) {
  const proflens::Command fleet{.name = "fleet", .run = proflens::run_subcommand};
  return proflens::run_program({argv, argv + argc}, [&](auto& words, auto& /*out*/) {
    words.erase(words.begin());
    return &fleet;
  });
}
