// Runs each file FOLDER/TARGET/NAME through its target. A fault ends the program.
// With no folder, lists the targets.
#include <cstdio>
#include <filesystem>

#include "io/file.h"
#include "sandbox.h"

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a fault, and fails the test.
int main(int argc, char** argv) {
  using namespace proflens;
  const fuzz::Targets targets = fuzz::all_targets();
  if (argc == 1) {
    for (const auto& [name, target] : targets) std::puts(name.c_str());
    return 0;
  }
  const fuzz::Sandbox sandbox;
  size_t count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(argv[1])) {
    if (!entry.is_regular_file()) continue;
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    sandbox.run(targets.at(entry.path().parent_path().filename()),
                File::open(entry.path()).read_all());
    ++count;
  }
  return count > 0 ? 0 : 1;
}
