#pragma once

#include <memory>

#include "record/stacks/deep_stacks.h"
#include "record/stacks/process_table.h"

namespace proflens {

// Finds the user's part of each sample's chain, by all the means that there are.
class ChainFinder {
 public:
  ChainFinder(CodeFiles& files, DeepStacks& deep_stacks, Diagnostics& diagnostics);
  ~ChainFinder();

  // Valid until the next call. Nothing if it is better asked again later, which takes a `now`.
  std::optional<UnwoundStack> find(const RecordOrigin& origin, SampledState& state,
                                   const RunningProcess& process, std::optional<uint64_t> now);

 private:
  struct Tables;

  CodePlace place_of(uint64_t address);
  const UnwindRule& rule_at(uint64_t address);
  const Symbol* function_at(uint64_t address);
  UnwoundStack unwind(const Registers& registers, const StackDump& stack);
  StackEnd unwind_copy(SampledState& state, const StackDump& copy);
  std::optional<uint64_t> lost_frame_pointer(const UnwoundStack& stuck);
  bool is_likely_call(uint64_t call, uint64_t callee);
  bool has_reached_entry();

  CodeFiles& files_;
  DeepStacks& deep_stacks_;
  Diagnostics& diagnostics_;
  std::unique_ptr<Tables> tables_;
  const RunningProcess* process_ = nullptr;
  std::vector<uint64_t> chain_;
};

}  // namespace proflens
