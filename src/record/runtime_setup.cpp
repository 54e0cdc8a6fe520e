#include "record/runtime_setup.h"

#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "elf/elf_file.h"
#include "io/process.h"

namespace proflens {
namespace {

bool is_node(std::string_view program) {
  return base_name(program) == "node" || base_name(program) == "nodejs";
}

// node refuses to start with an option that it does not know. A script in its place, as version
// managers have, is too slow to ask.
bool node_is_too_old(const std::string& program) {
  constexpr int first_with_both_options = 14;
  const auto node = is_node(program) ? program : find_program_on_path("node");
  if (!node || !ElfFile::open(*node)) return false;
  try {
    const std::string version = output_of({*node, "-v"});  // "v20.11.0"
    return version.starts_with('v') &&
           parse_integer<int>(split(version, '.')[0].substr(1)).value_or(INT32_MAX) <
               first_with_both_options;
  } catch (const Error&) {
    return true;
  }
}

std::string node_options_beside(std::string_view given) {
  std::string options;
  if (!contains(given, "--perf-basic-prof") && !contains(given, "--perf-prof")) {
    options = "--perf-basic-prof ";
  }
  // Otherwise all functions that are still interpreted have the interpreter's name.
  if (!contains(given, "--interpreted-frames-native-stack")) {
    options += "--interpreted-frames-native-stack ";
  }
  return options;
}

}  // namespace

Environment runtime_variables(const Environment& environment, const std::string& program,
                              Diagnostics& diagnostics) {
  Environment added;
  const auto given = [&](const std::string& name) {
    return environment.contains(name) ? environment.at(name) : "";
  };
  const auto put_in_front = [&](const std::string& name, const std::string& options) {
    if (!options.empty()) added[name] = trim(options + given(name));
  };
  // It aborts if it cannot make its map, and prints its log if it cannot make that here.
  const bool may_map = access("/tmp", W_OK) == 0;
  const bool may_write = may_map && access(".", W_OK) == 0;
  if (!may_write && is_node(program)) {
    diagnostics.note(std::string("node will not name its code, since it may not write to ") +
                     (may_map ? "this folder" : "/tmp"));
  }
  if (may_write && !node_is_too_old(program))
    put_in_front("NODE_OPTIONS", node_options_beside(given("NODE_OPTIONS")));
  // The first is for those before JDK 16, which know no map.
  put_in_front("JAVA_TOOL_OPTIONS",
               "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "
               "-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer ");
  if (!environment.contains("PYTHONPERFSUPPORT") &&
      !environment.contains("PYTHON_PERF_JIT_SUPPORT")) {
    added["PYTHONPERFSUPPORT"] = "1";
  }
  if (!environment.contains("DOTNET_PerfMapEnabled") &&
      !environment.contains("COMPlus_PerfMapEnabled")) {
    added["DOTNET_PerfMapEnabled"] = "3";  // only the map
  }
  return added;
}

std::optional<std::string> find_program_on_path(const std::string& name) {
  if (contains(name, "/")) return name;
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder :
       split(folders != nullptr ? folders : "/usr/local/bin:/usr/bin:/bin", ':')) {
    std::string path = std::string(folder.empty() ? "." : folder) + '/' + name;
    if (is_regular_file(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace proflens
