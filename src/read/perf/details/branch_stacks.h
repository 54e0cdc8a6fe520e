#pragma once

#include <span>
#include <vector>

#include "read/perf/sample_counts.h"
#include "read/perf/stack_builder.h"

namespace proflens {

// A worker's branches, given their locations and, where they are samples, added up. There are 16 or
// 32 to a sample, so they get a table with a smaller key than a stack.
class BranchStacks {
 public:
  struct Key {
    LocationId target{};
    LocationId source{};
    LocationId run_start = no_id<LocationId>;
    BranchFlags flags;
    uint64_t context = 0;  // so that the key is whole words, which hash faster

    bool operator==(const Key&) const = default;
  };

  BranchStacks(StackBuilder& builder, const PerfHeader& header, const ReadOptions& read_options);

  // The state of the samples that follow.
  void enter(const TaskState& state) { kernel_ = state.kernel; }

  // Newest first; valid until the next call.
  std::span<const Branch> located(std::string_view entries);

  // For BranchUse::as_samples.
  void count(const Sample& sample, TaskId task, std::string_view entries, uint32_t context);
  bool is_full() const { return counts_.size() >= max_keys; }
  HashMap<Key, Counts>& counts() { return counts_; }

  // For BranchUse::in_stacks. `stack` is the sample's own. Valid until the next call.
  Stack with_history(const Sample& sample, const SampleTail& tail, Stack stack);
  void add_totals_to(IdVector<LocationId, BranchTotals>& totals,
                     const IdVector<LocationId, LocationId>& new_ids) const;

 private:
  static constexpr size_t max_keys = size_t{1} << 17;

  LocationId locate(uint64_t address) {
    const bool in_kernel =
        address >> 63 != 0 || (has_narrow_kernel_ && kernel_.find(address) != nullptr);
    return builder_.locate(address, {.mode = in_kernel ? CpuMode::kernel : CpuMode::user});
  }
  size_t calls_in_history(const SampleTail& tail) const;
  void add_to_history(const Branch& branch);

  StackBuilder& builder_;
  std::endian order_;
  bool has_narrow_kernel_;  // of 32 bits
  bool has_runs_;
  uint32_t flags_mask_;
  AddressSpace kernel_;
  std::vector<Branch> located_;
  std::vector<Key> keys_;
  HashMap<Key, Counts> counts_;
  std::vector<LocationId> history_;
  HashMap<LocationId, BranchTotals> totals_;
};

}  // namespace proflens
