#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace proflens {

enum class ModuleId : uint32_t {};
enum class MappingId : uint32_t {};

// Where addresses with no mapping belong, and frames of formats that name no module.
inline constexpr ModuleId unknown_module{0};
inline constexpr MappingId unknown_mapping{0};

enum class ModuleKind : uint8_t {
  unknown,
  user,  // a program or shared library
  vdso,
  jit,        // executable anonymous memory; `path` is its perf-PID.map
  anonymous,  // other memory with no file
  kernel,
  kernel_module,
  kernel_stub,  // a BPF program or trampoline: one function, named like the module
};

constexpr bool is_kernel(ModuleKind kind) { return kind >= ModuleKind::kernel; }

// What the symbolizer found for a module.
enum class SymbolStatus : uint8_t {
  not_needed,  // its names came with the profile, or it has no locations
  found,
  missing,
  wrong_build,  // the file at its path is another build
  other_host,   // recorded elsewhere with no build id, so files here prove nothing
  stripped,
  hidden,    // kallsyms shows no addresses to this user
  replaced,  // it has no build id, and the file at its path is newer than the recording
  partial,   // JIT code, of which its map has only a part
};

// What a recording and this machine tell of where a module's files are. No format stores it.
struct ModuleOrigin {
  // Of a process that still runs, and sees other files than we do: "/proc/PID/root".
  std::string root;
  int32_t inner_pid = 0;      // the pid by which a process that still runs knows itself
  std::string mapped_file;    // where a file that was deleted can be read while it runs
  uint64_t recording_id = 0;  // under which our recorder keeps a file that has no build id
  // For the kernel and its modules.
  std::string kernel_release;
  std::string kernel_build_id;
  std::string kcore_dir;  // the copies that `perf record --kcore` made
};

// A program image. Known by its build id, or by its path when it has none.
struct Module {
  std::string path;
  std::string name;      // as reports show it: "libc.so.6", "[kernel.kallsyms]"
  std::string build_id;  // lower-case hex
  ModuleKind kind = ModuleKind::user;
  bool from_other_host = false;
  bool was_replaced = false;  // the file at its path is known not to be the recorded one
  // The kernel and its modules: a symbol of the kernel and its run-time address, which give the
  // relocation.
  std::string anchor_symbol;
  uint64_t anchor_address = 0;
  int32_t jit_pid = 0;
  ModuleOrigin origin;

  SymbolStatus symbol_status = SymbolStatus::not_needed;
  std::string symbol_file;
};

// The kernel marks the path of a file that was removed or replaced while it was mapped.
std::string_view without_deleted_mark(std::string_view path);

// Where a runtime writes the names of its code.
std::string perf_map_path(int32_t pid);

// What stands for the name of a module's code that has no symbol: "[postgres]".
std::string placeholder_name(std::string_view module);
// The same for one function of it, by its link-time address: "[postgres+0x1a30]".
std::string unnamed_function_name(std::string_view module, uint64_t start);
// The module in such a name; empty for any other name.
std::string_view module_of_unnamed_function(std::string_view name);

// Where a part of a module was in memory.
struct Mapping {
  ModuleId module = unknown_module;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  // Addresses are those of the module's own symbols, as in the kernel, JIT code and histograms.
  bool absolute = false;

  uint64_t offset_of(uint64_t address) const {
    return absolute ? address : address - start + file_offset;
  }
};

}  // namespace proflens
