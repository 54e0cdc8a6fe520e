#include <unistd.h>

#include <algorithm>

#include "cli/command.h"
#include "load/store/store_input.h"

namespace proflens {
namespace {

// Becomes proflens-fleet, so that a signal reaches the process that does the work.
int run_fleet(CommandLine& line, Console& /*console*/) {
  std::vector<std::string> words = line.arguments();
  if (words == std::vector<std::string>{"--help"} && !find_fleet_program()) line.parse();
  words.insert(words.begin(), fleet_program());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  execv(argv[0], argv.data());
  throw Error::from_errno(words[0], "run");
}

}  // namespace

extern const Command fleet_command{
    .name = "fleet",
    .summary = "Keep many profiles in a Parquet store, and query them with SQL",
    .examples =
        "# This needs the program proflens-fleet, which `make fleet` builds\n"
        "proflens fleet add STORE *.data --label service=web\n",
    .run = run_fleet};

}  // namespace proflens
