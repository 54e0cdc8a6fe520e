#include "symbolize/symbol_advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "base/option.h"
#include "base/text.h"
#include "debug_files/debug_file_finder.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

struct JitRuntime {
  std::string_view binary;  // the start of the name of one that it loads
  std::string_view command;
};

constexpr std::array<JitRuntime, 4> jit_runtimes{{
    {"libjvm.so", "java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"},
    {"node", "node --perf-basic-prof"},
    {"libnode.so", "node --perf-basic-prof"},
    {"libcoreclr.so", "DOTNET_PerfMapEnabled=1 dotnet"},
}};

std::string jit_advice(const Profile& profile, const Module& module) {
  std::set<std::string_view> commands;
  for (const Module& loaded : profile.modules) {
    for (const auto& [binary, command] : jit_runtimes) {
      if (loaded.name.starts_with(binary)) commands.insert(command);
    }
  }
  const std::string how = commands.empty() ? "" : fmt::format(": {}", fmt::join(commands, ", or "));
  if (module.symbol_status == SymbolStatus::partial) {
    return "Have the runtime write its map after the recording has ended" + how;
  }
  return fmt::format(
      "Record again, and have the runtime write this map{}\nIf it wrote one in a container that "
      "has ended, copy that to this path",
      how);
}

std::string kernel_advice(const Module& module) {
  if (module.symbol_status == SymbolStatus::hidden) {
    return fmt::format("Run as root, or name root's copy of /proc/kallsyms with {} FILE",
                       Option::kallsyms);
  }
  if (module.kind == ModuleKind::kernel_module) {
    return fmt::format(
        "Name the recording machine's /proc/kallsyms with {} FILE, or a folder that has the module "
        "with {} DIR",
        Option::kallsyms, Option::debug_dir);
  }
  return fmt::format(
      "Name the recording machine's /proc/kallsyms with {} FILE, or its kernel's image with {} "
      "FILE",
      Option::kallsyms, Option::vmlinux);
}

// Empty unless a package has installed this very build.
std::string package_advice(const Binary& binary, const BinaryStore& binaries) {
  const Module& module = binary.module();
  const std::string path(without_deleted_mark(module.path));
  std::vector<std::string> roots = binaries.paths().roots;
  if (roots.empty()) roots.push_back(module.origin.root);
  for (const std::string& root : roots) {
    const auto installed = ElfFile::open(root + path);
    if (!installed || !binary.files().program ||
        installed->build_id() != binary.files().program->build_id())
      continue;
    const auto package = binaries.debug_files().package_of(root, path);
    if (!package) continue;
    return fmt::format("It is from the package {}. {}{}: apt install {}={}", package->name,
                       package->needs_debug_archive
                           ? "Add the distribution's debug archive to apt's sources, then run"
                           : "Run",
                       root.empty() ? "" : " in " + printable(root), package->debug_package,
                       package->version);
  }
  return "";
}

std::string file_advice(const Module& module, BinaryStore& binaries) {
  const Binary& binary = binaries.open(module);
  const SearchPaths& paths = binaries.paths();
  const std::string& build_id =
      binary.files().program ? binary.files().program->build_id() : module.build_id;
  const bool is_stripped = module.symbol_status == SymbolStatus::stripped;
  const bool has_searched = !paths.debug_dirs.empty() && !build_id.empty();
  std::vector<std::string> lines;
  if (has_searched) {
    const size_t count = binaries.debug_files().searched_file_count();
    lines.push_back(fmt::format("Searched {} {}; none has build id {}{}", count,
                                count == 1 ? "file" : "files", printable(build_id),
                                is_stripped ? " and symbols" : ""));
  }
  if (const std::string from_package = is_stripped ? package_advice(binary, binaries) : "";
      !from_package.empty()) {
    lines.push_back(from_package);
  } else if (build_id.empty()) {
    lines.push_back(fmt::format(
        "Name the recorded file{} with {} FILE, or a copy of its root with {} DIR",
        is_stripped ? ", as it was before it was stripped," : "", Option::binary, Option::symfs));
  } else if (is_stripped) {
    if (!has_searched)
      lines.push_back(fmt::format(
          "Name a folder that has its debug file, or the file before it was stripped, with {} DIR",
          Option::debug_dir));
  } else if (!has_searched) {
    lines.push_back(
        fmt::format("Name a folder that has the file of build id {} with {} DIR, or a copy of its "
                    "root with {} DIR",
                    printable(build_id), Option::debug_dir, Option::symfs));
  }
  const char* servers = std::getenv("DEBUGINFOD_URLS");
  if (!build_id.empty() && !paths.debuginfod && servers != nullptr && !trim(servers).empty()) {
    lines.push_back(
        fmt::format("Or ask the servers of DEBUGINFOD_URLS with {}", Option::debuginfod));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

std::string next_step_for_symbols(const Profile& profile, const Module& module,
                                  BinaryStore& binaries) {
  if (module.symbol_status == SymbolStatus::other_host && module.kind != ModuleKind::jit) {
    return fmt::format("Name the recording machine's {}, or pass {} if this machine has the same",
                       is_kernel(module.kind)
                           ? fmt::format("/proc/kallsyms with {} FILE", Option::kallsyms)
                           : fmt::format("files with {} DIR", Option::symfs),
                       Option::trust_local_files);
  }
  if (module.symbol_status == SymbolStatus::replaced) {
    return fmt::format(
        "Record again, or name the recorded file with {} FILE or {} DIR\nIf only its date or place "
        "on the disk has changed, pass {}",
        Option::binary, Option::symfs, Option::trust_local_files);
  }
  if (module.kind == ModuleKind::jit) return jit_advice(profile, module);
  return is_kernel(module.kind) ? kernel_advice(module) : file_advice(module, binaries);
}

}  // namespace proflens
