#include "query/own_code.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/text.h"
#include "model/short_name.h"
#include "model/waits.h"
#include "query/wait_reasons.h"

namespace proflens {
namespace {

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_system_library(const Module& module) {
  constexpr auto names = std::to_array<std::string_view>(
      {"libc.so", "libc-", "libpthread", "librt", "ld-", "libm.so", "libstdc++", "libc++", "libgcc",
       "libstd-", "libgomp", "libomp"});
  return module.kind == ModuleKind::vdso || starts_with_any(module.name, names);
}

// Rust's symbols look like C++'s, but end in a hash: "17h", 16 hex digits and "E".
bool is_cpp_symbol(std::string_view symbol) {
  constexpr size_t hash_size = 16;
  if (!symbol.starts_with("_Z")) return false;
  const size_t mark = symbol.rfind("17h");
  return mark == std::string_view::npos ||
         symbol.find_first_not_of("0123456789abcdef", mark + 3) != mark + 3 + hash_size;
}

// These are compiled or linked into the program itself.
bool is_standard_library(std::string_view name, std::string_view system_name) {
  constexpr auto c = std::to_array<std::string_view>({"__", "_IO_", "pthread_", "lll_", "futex_"});
  constexpr auto cpp = std::to_array<std::string_view>({"std::", "_M_", "_S_"});
  constexpr auto rust = std::to_array<std::string_view>(
      {"<std::", "core::", "<core::", "alloc::", "<alloc::", "parking_lot"});
  constexpr auto go = std::to_array<std::string_view>(
      {"runtime.", "runtime/", "internal/", "sync.", "syscall.", "os.", "net.", "time."});
  constexpr auto java = std::to_array<std::string_view>({"java.", "jdk.", "sun."});
  // GCC gives no scope to a template that is made for a lambda, as in "wait<f()::<lambda()> >".
  const bool is_for_lambda =
      contains(name, "<lambda") && name.find_first_of("<:(") == name.find('<');
  if (is_for_lambda || name.ends_with("@plt") || is_waiting_call(name)) return true;
  const std::string brief = short_name(name);
  const bool is_cpp = is_cpp_symbol(system_name);  // which may have a namespace "core" of its own
  return starts_with_any(brief, c) || starts_with_any(brief, cpp) ||
         (!is_cpp && starts_with_any(brief, rust)) || starts_with_any(brief, go) ||
         starts_with_any(brief, java);
}

}  // namespace

bool starts_threads(std::string_view name) {
  static const HashSet<std::string_view> names{"main",
                                               "_start",
                                               "_dl_start_user",
                                               "__libc_start_call_main",
                                               "libc_start_main_stage2",
                                               "start_thread",
                                               "clone",
                                               "__clone",
                                               "clone3",
                                               "__clone3",
                                               "__start_context",
                                               "make_fcontext",
                                               "execute_native_thread_routine",
                                               "gomp_thread_start",
                                               "__kmp_launch_thread",
                                               "__kmp_launch_worker",
                                               "g_thread_proxy",
                                               "thread_proxy",
                                               "QThreadPrivate::start"};
  return names.contains(name) || name.starts_with("__libc_start_main") ||
         name.starts_with("std::rt::lang_start") || name.ends_with("::thread_start");
}

OwnCode::OwnCode(const Profile& profile) : profile_(profile) {
  IdVector<ModuleId, uint8_t> is_system;
  for (const Module& module : profile.modules) is_system.add(is_system_library(module) ? 1 : 0);
  for (const Function& function : profile.functions) {
    const bool is_other =
        function.kind == FrameKind::kernel || function.kind == FrameKind::unknown ||
        is_system[function.module] != 0 ||
        is_standard_library(profile.strings[function.name], profile.strings[function.system_name]);
    is_own_.add(is_other ? 0 : 1);
  }
}

std::optional<FramePlace> OwnCode::innermost_in(Stack stack) const {
  std::optional<FramePlace> compiled;
  for (size_t location = 0; location < stack.size(); ++location) {
    const auto frames = profile_.frames_of(stack[location]);
    for (size_t frame = 0; frame < frames.size(); ++frame) {
      if (!has(frames[frame].function)) continue;
      const Function& function = profile_.functions[frames[frame].function];
      const bool is_script =
          function.kind == FrameKind::interpreted || function.kind == FrameKind::jit;
      if (is_script && function.resolved) return FramePlace{location, frame};
      if (!compiled) compiled = {location, frame};
    }
  }
  return compiled;
}

FunctionId OwnCode::innermost_function(Stack stack) const {
  if (stack.empty()) return no_id<FunctionId>;
  const FramePlace place = innermost_in(stack).value_or(FramePlace{});
  return profile_.frames_of(stack[place.location])[place.frame].function;
}

void charge_waits_to_own_code(Profile& profile) {
  const Waits waits(profile);
  if (!waits.any()) return;
  const OwnCode own_code(profile);
  HashMap<StackId, StackId> charged;
  HashMap<std::array<uint64_t, 2>, LocationId> outer_parts;
  std::vector<LocationId> ids;
  for (const RowId row : profile.rows.ids()) {
    if (!waits.is_wait(row)) continue;
    StackId& stack_id = profile.rows[row].stack;
    const auto [entry, is_new] = charged.try_emplace(stack_id, stack_id);
    const Stack stack = profile.stacks[stack_id];
    if (const auto place = is_new ? own_code.innermost_in(stack) : std::nullopt) {
      ids.assign(stack.begin() + static_cast<ptrdiff_t>(place->location), stack.end());
      if (place->frame > 0) {
        const auto [part, is_new_part] = outer_parts.try_emplace({index_of(ids[0]), place->frame});
        Location outer = profile.locations[ids[0]];
        outer.first_frame += static_cast<uint32_t>(place->frame);
        outer.frame_count -= static_cast<uint32_t>(place->frame);
        if (is_new_part) part->second = profile.locations.add(outer);
        ids[0] = part->second;
      }
      entry->second = profile.stacks.intern(ids);
    }
    stack_id = entry->second;
  }
}

}  // namespace proflens
