#pragma once

#include <cstdint>
#include <string>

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

// A program image. Known by its build id, or by its path when it has none.
struct Module {
  std::string path;
  std::string name;      // as reports show it: "libc.so.6", "[kernel.kallsyms]"
  std::string build_id;  // lower-case hex
  ModuleKind kind = ModuleKind::user;
  bool from_other_host = false;
  bool was_replaced = false;  // the file at its path is known not to be the recorded one
  // The kernel only: a symbol and its run-time address, which give the relocation.
  std::string anchor_symbol;
  uint64_t anchor_address = 0;
  int32_t jit_pid = 0;

  SymbolStatus symbol_status = SymbolStatus::not_needed;
  std::string symbol_file;
};

// What stands for the name of a module's code that has no symbol.
inline std::string placeholder_name(std::string_view module) {
  return module.starts_with('[') ? std::string(module) : '[' + std::string(module) + ']';
}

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
