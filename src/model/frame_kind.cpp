#include "model/frame_kind.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/flat_profile.h"
#include "model/profile.h"

namespace proflens {
namespace {

constexpr size_t kind_mark_size = 4;

// The letters are FlameGraph's; async-profiler adds 0 for the JVM's interpreter and 1 for C1.
FrameKind marked_kind(std::string_view name) {
  if (name.size() <= kind_mark_size || !name.ends_with(']')) return FrameKind::unknown;
  const std::string_view mark = name.substr(name.size() - kind_mark_size);
  if (mark == "_[k]") return FrameKind::kernel;
  if (mark == "_[j]" || mark == "_[1]") return FrameKind::jit;
  if (mark == "_[0]") return FrameKind::interpreted;
  return mark == "_[i]" ? FrameKind::inlined : FrameKind::unknown;
}

bool is_script_file(std::string_view path) {
  constexpr auto endings = std::to_array<std::string_view>(
      {".py", ".rb", ".php", ".pl", ".lua", ".js", ".mjs", ".cjs", ".ts"});
  return path.starts_with("node:") ||
         std::ranges::any_of(endings, [&](std::string_view end) { return path.ends_with(end); });
}

FrameKind derived_kind(const Profile& profile, const Function& function, FrameKind of_module) {
  const std::string_view name = profile.strings[function.name];
  if (of_module == FrameKind::kernel) return of_module;
  if (const FrameKind marked = marked_kind(name); marked != FrameKind::unknown) return marked;
  // CPython gives each function that it interprets a trampoline, for perf to see.
  if (of_module == FrameKind::jit && name.starts_with("py::")) return FrameKind::interpreted;
  if (function.module != unknown_module) return of_module;
  if (is_script_file(profile.strings[function.file])) return FrameKind::interpreted;
  // Formats that name no modules have only the program, and placeholders such as [unknown].
  return name.starts_with('[') ? FrameKind::unknown : FrameKind::program;
}

}  // namespace

std::string_view name_of(FrameKind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"program", "library", "kernel", "jit", "interpreted", "inlined", "unknown"});
  return names[index_of(kind)];
}

FrameKind kind_of_code_in(const Module& module) {
  if (is_kernel(module.kind)) return FrameKind::kernel;
  if (module.kind == ModuleKind::jit) return FrameKind::jit;
  if (module.kind == ModuleKind::vdso) return FrameKind::library;
  if (module.kind != ModuleKind::user) return FrameKind::unknown;
  const bool is_shared =
      without_deleted_mark(module.name).ends_with(".so") || contains(module.name, ".so.");
  return is_shared ? FrameKind::library : FrameKind::program;
}

std::string_view without_kind_mark(std::string_view name) {
  if (marked_kind(name) != FrameKind::unknown) name.remove_suffix(kind_mark_size);
  return name;
}

void state_frame_kinds(Profile& profile) {
  IdVector<ModuleId, FrameKind> of_module;
  for (const Module& module : profile.modules) of_module.add(kind_of_code_in(module));
  for (Function& function : profile.functions) {
    if (function.kind != FrameKind::unknown) continue;
    function.kind = derived_kind(profile, function, of_module[function.module]);
  }
}

void state_frame_kinds(FlatProfile& listing) {
  for (FlatEntry& entry : listing.entries) {
    entry.in_kernel |= marked_kind(listing.strings[entry.name]) == FrameKind::kernel;
  }
}

}  // namespace proflens
