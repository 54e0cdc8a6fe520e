#pragma once

#include <functional>
#include <map>
#include <string>

namespace proflens::fuzz {

// One input, laid out as files in a folder of its own.
struct Case {
  std::string folder;
  std::string path;  // of the file "input"
  std::string_view bytes;
};

// May throw Error. Anything else that goes wrong is a fault.
using Target = std::function<void(const Case&)>;
using Targets = std::map<std::string, Target>;

// One for each format of the table, and for the other files that commands read.
Targets profile_targets();
Targets binary_targets();

inline Targets all_targets() {
  Targets targets = profile_targets();
  targets.merge(binary_targets());
  return targets;
}

}  // namespace proflens::fuzz
