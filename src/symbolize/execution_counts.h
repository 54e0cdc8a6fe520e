// A branch stack tells more than its branches. From the target of one to the source of the next,
// the code ran straight, once:
//
//   0x10 -> 0x40   0x58 -> 0x20       the instructions from 0x40 to 0x58 ran, and any conditional
//                                     jump among them, but for the last, was not taken
#pragma once

#include <map>
#include <utility>

#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

// What profiles tell of one binary's code, by its link-time addresses.
struct ExecutionCounts {
  static constexpr uint64_t elsewhere = UINT64_MAX;  // in another binary
  using AddressPair = std::pair<uint64_t, uint64_t>;
  struct Taken {
    Weight count = 0;
    Weight mispredicted = 0;
  };

  // Adds the rows that are in `module`, or in a module of this profile that is the same binary.
  void add(const Profile& profile, const Module& module, BinaryStore& binaries);

  // From a profile whose rows are branches.
  std::map<AddressPair, Taken> branches;  // by source and target
  std::map<AddressPair, Weight> runs;     // by their first and last instruction
  // From any other.
  std::map<uint64_t, Weight> samples;
  std::map<AddressPair, Weight> calls;  // by an address in the caller and one in the callee
};

}  // namespace proflens
