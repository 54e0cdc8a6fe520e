// A sample of `perf record --call-graph dwarf` has no call chain, only the registers and a copy of
// the top of the stack. Which of its words are return addresses is told by each binary's call frame
// information (CFI): for every instruction, how to compute the CFA, which is the stack pointer
// before the call, and where registers were saved. On x86-64, with pc in f and sp = 0x1000:
//
//   rule at pc        CFA = sp + 24, return address at CFA - 8, rbx at CFA - 16
//   copied stack      0x1000: a local   0x1008: the caller's rbx   0x1010: main+0x25
//   caller's state    sp = 0x1018, pc = main+0x25, rbx restored
//
// That repeats with the rule at main+0x24, inside the call, until one says that there is no return
// address. Where code has no CFI, the frame pointer is followed instead.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "unwind/machine_state.h"
#include "unwind/unwind_tables.h"

namespace proflens {

// What is at a run-time address.
struct CodePlace {
  enum class Kind : uint8_t { nothing, generated_code, missing_file, file };
  Kind kind = Kind::nothing;
  const Binary* binary = nullptr;  // a file's; for generated code its map or jitdump, if any
  uint64_t link_address = 0;
  uint32_t generation = 0;  // in a jitdump
};

struct CodeMap {
  uint64_t id;  // maps with one id give the same answers
  std::function<CodePlace(uint64_t address)> find;
};

enum class StackEnd : uint8_t {
  complete,
  copy_too_small,
  binary_missing,
  no_rules,    // in code with neither CFI nor a frame pointer
  unreadable,  // the kernel could not copy the stack, or it does not fit the rules
};

// Why a stack ended so, in a few words.
std::string_view cause_of(StackEnd end);

struct UnwoundStack {
  // Leaf first. A caller's address is its return address less one, which is inside the call, so
  // that it has the call's function and line even where that call ends the function.
  std::span<const uint64_t> addresses;
  StackEnd end = StackEnd::complete;
  uint64_t last_stack_pointer = 0;  // of the frame at which it ended early
};

// Walks copied stacks; one for each thread. A frame costs one probe of a direct-mapped cache from
// (code map, address) to a step, and a load for each saved register. Only a miss asks the code map
// and takes the tables' lock. Nothing is allocated.
class Unwinder {
 public:
  explicit Unwinder(UnwindTables& tables);

  // The registers must have the program counter and stack pointer. Valid until the next call.
  UnwoundStack unwind(const Registers& registers, const StackDump& stack, const CodeMap& code);
  // The return address in `link`, if the function at `pc` has not saved that register, and so has
  // no frame of its own yet.
  std::optional<uint64_t> caller_in_link_register(uint64_t pc, uint64_t link, const CodeMap& code);

 private:
  struct CacheEntry {
    uint64_t address = 0;
    uint64_t map_id = 0;
    const UnwindRule* step = nullptr;
  };

  const UnwindRule& step_at(uint64_t address, const CodeMap& code);
  const UnwindRule& find_step(uint64_t address, const CodeMap& code);
  uint64_t without_signature(uint64_t return_address, const CodeMap& code);

  UnwindTables& tables_;
  std::vector<CacheEntry> cache_;
  std::vector<uint64_t> addresses_;
};

}  // namespace proflens
