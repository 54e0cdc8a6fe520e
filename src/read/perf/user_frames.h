// The user part of a stack, when it is not in the kernel's chain: in a copy of the stack
// (--call-graph dwarf) or in the processor's last branch records (--call-graph lbr).
#pragma once

#include <array>
#include <optional>

#include "base/diagnostics.h"
#include "read/format.h"
#include "read/perf/sample_batch.h"
#include "unwind/unwinder.h"

namespace proflens {

struct UserFrames {
  std::span<const uint64_t> addresses;  // leaf first; with none, the recorded chain is all
  std::string_view kernel_chain;        // the entries that come before them
  bool unwound = false;
};

// How the unwinding of a recording's stacks ended.
struct UnwindCounts {
  std::array<uint64_t, 5> by_end{};  // by StackEnd
  uint64_t other_processor = 0;
  bool by_recorder = false;
  uint32_t cut_at = 0;  // the size of the copies that were too small

  void add(const UnwindCounts& other);
};

class UserFrameFinder {
 public:
  UserFrameFinder(const ReadContext& context, std::endian order);
  ~UserFrameFinder();

  // Valid until the worker's next call.
  UserFrames find(unsigned worker, const Sample& sample, const SampleTail& tail,
                  AddressSpace space);
  // On AArch64 a function may keep its return address in a register, where the kernel's walk does
  // not look. Returns the chain with that caller put in, valid until the worker's next but one.
  std::string_view with_leaf_caller(unsigned worker, const Sample& sample, const SampleTail& tail,
                                    AddressSpace space);
  UnwindCounts counts() const;

 private:
  struct Worker;

  Worker& worker_state(unsigned worker);
  std::span<const uint64_t> unwind(Worker& worker, const Sample& sample, const SampleTail& tail,
                                   AddressSpace space);
  UserFrames read_unwound_chain(Worker& worker, const Sample& sample, std::string_view chain) const;
  std::span<const uint64_t> read_branches(Worker& worker, const SampleTail& tail,
                                          std::string_view user_chain) const;
  CodePlace place_of(Worker& worker, AddressSpace space, uint64_t address,
                     uint64_t time = UINT64_MAX) const;
  const Binary& binary_of(Worker& worker, const MemoryMapping& region) const;

  const ReadContext& context_;
  std::endian order_;
  UnwindTables x86_64_tables_;
  UnwindTables aarch64_tables_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

// Notes in the metadata how many stacks could not be unwound to their end, and warns of why and of
// what would help.
void report_early_ends(const UnwindCounts& counts, ProfileMetadata& metadata,
                       Diagnostics& diagnostics);

}  // namespace proflens
