// A JIT reuses addresses, so with a jitdump file a name depends on a sample's time. Samples are
// only kept apart by epoch, the stretch between two reuses. Afterwards, any sample's time of a row
// tells which code all of its addresses meant.
#pragma once

#include "model/profile.h"
#include "perf_data/header.h"
#include "read/perf/address_space.h"
#include "symbolize/binary_store.h"
#include "symbolize/jit_dump.h"

namespace proflens {

// A runtime maps its jit-PID.dump to announce it. The tracker repeats that mapping at this
// address, which no processor allows, so that it can be found and is inherited like any other.
inline constexpr uint64_t jit_dump_address = 0x8a49'5444'0000'0000;

bool names_jit_dump(std::string_view path);

// For one thread.
class JitEpochs {
 public:
  explicit JitEpochs(BinaryStore& binaries) : binaries_(binaries) {}

  uint64_t at(const AddressSpace& space, uint64_t time) {
    if (space != space_) enter(space);
    return reuse_times_.empty() ? 0 : count_reuses(time);
  }
  // The same, but always 0 if the code brings no unwind rules.
  uint64_t of_unwind_rules(const AddressSpace& space, uint64_t time) {
    if (space != space_) enter(space);
    return has_unwind_rules_ ? count_reuses(time) : 0;
  }

 private:
  void enter(const AddressSpace& space);
  uint64_t count_reuses(uint64_t time) const;

  BinaryStore& binaries_;
  AddressSpace space_;
  const MemoryMapping* region_ = nullptr;
  std::span<const uint64_t> reuse_times_;
  bool has_unwind_rules_ = false;
};

// Moves JIT locations from perf-PID.map to the process's jitdump file, and gives them generations.
void apply_jit_dumps(Profile& profile, const PerfHeader& header, BinaryStore& binaries,
                     Diagnostics& diagnostics);

}  // namespace proflens
