#include "read/named_module.h"

#include <re2/re2.h>

#include "base/text.h"
#include "perf_data/file_identity.h"

namespace proflens {
namespace {

ModuleKind kind_at(std::string_view path) {
  const std::string_view name = base_name(path);
  if (path.empty() || path == "[unknown]") return ModuleKind::unknown;
  if (path.starts_with("[kernel.kallsyms") || path.starts_with("[guest.kernel") ||
      name.starts_with("vmlinux")) {
    return ModuleKind::kernel;
  }
  if (name.ends_with(".ko") || contains(name, ".ko.")) return ModuleKind::kernel_module;
  if (path.starts_with("[vdso")) return ModuleKind::vdso;
  if (name.starts_with("perf-") && name.ends_with(".map")) return ModuleKind::jit;
  if (path.starts_with('[') || path.starts_with("//anon")) return ModuleKind::anonymous;
  return ModuleKind::user;
}

}  // namespace

Module module_at(std::string_view path, std::string_view build_id) {
  if (build_id == "unknown") build_id = {};  // Parca's word for none
  Module module{.path = std::string(path),
                .name = std::string(base_name(path)),
                .build_id = std::string(build_id),
                .kind = kind_at(path)};
  if (module.kind == ModuleKind::jit) {
    const std::string_view pid = base_name(path).substr(std::string_view("perf-").size());
    module.jit_pid = parse_integer<int32_t>(pid.substr(0, pid.find('.'))).value_or(0);
  }
  // perf appends the symbol that anchors the kernel: "[kernel.kallsyms]_text".
  if (module.kind == ModuleKind::kernel && path.starts_with('[') && contains(path, "]")) {
    module.path = module.name = path.substr(0, path.find(']') + 1);
    module.anchor_symbol = path.substr(module.path.size());
  }
  return module;
}

void mark_replaced_modules(Profile& profile, int64_t written_ns) {
  const ProfileMetadata& metadata = profile.metadata;
  constexpr int64_t rounding = 1'000'000'000;  // some formats state whole seconds
  int64_t ended_ns = 0;
  if (metadata.wall_clock_ns <= 0 ||
      __builtin_add_overflow(metadata.wall_clock_ns, metadata.duration_ns, &ended_ns) ||
      __builtin_add_overflow(ended_ns, rounding, &ended_ns)) {
    ended_ns = INT64_MAX;
  }
  for (Module& module : profile.modules) {
    module.was_replaced = module.kind == ModuleKind::user && module.build_id.empty() &&
                          was_replaced(module.path, {}, std::min(written_ns, ended_ns));
  }
}

bool is_kernel_path(std::string_view path) {
  // perf calls a kernel module "[xfs]", and a BPF program by its symbol.
  static const RE2 kernel(R"(\[[\w-]+\]|bpf_(?:prog|trampoline|dispatcher)_\w+)");
  static const RE2 user(
      R"(\[(?:unknown|anon|heap|stack|vdso\w*|vvar\w*|vsyscall|vectors|sigpage|uprobes)\])");
  const re2::StringPiece text(path.data(), path.size());
  return is_kernel(kind_at(base_name(path))) ||
         (RE2::FullMatch(text, kernel) && !RE2::FullMatch(text, user));
}

FunctionId unnamed_function(Profile& profile, ProfileBuilder& builder, ModuleId module) {
  const std::string& name = profile.modules[module].name;
  return builder.function({.name = profile.strings.intern(placeholder_name(name)),
                           .module = module,
                           .resolved = false});
}

}  // namespace proflens
