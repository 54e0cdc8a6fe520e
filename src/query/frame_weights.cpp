// Stacks are split among threads, each with sums of its own. The inner loops read four bytes for
// each location, so that the table stays in cache while the stacks stream past.
#include "query/frame_weights.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

// The entries of each location, innermost first. A single entry is stored in place.
class LocationEntries {
 public:
  LocationEntries(const Profile& profile, std::span<const EntryId> entry_of_frame) {
    slots_.reserve(profile.locations.size());
    for (const Location& location : profile.locations) {
      const auto all = entry_of_frame.subspan(location.first_frame, location.frame_count);
      if (all.size() == 1 && all[0] != no_id<EntryId>) {
        slots_.add(all[0]);
        continue;
      }
      slots_.add(id_at<EntryId>(run_mark | runs_.size()));
      runs_.push_back(all);
    }
  }

  // Some may be no_id.
  std::span<const EntryId> operator[](LocationId id) const {
    const EntryId& slot = slots_[id];
    return is_single(slot) ? std::span(&slot, 1) : runs_[index_of(slot) & ~run_mark];
  }

  template <class Visit>
  void for_each(Stack stack, const Visit& visit) const {
    for (const LocationId id : stack) {
      if (const EntryId slot = slots_[id]; is_single(slot)) [[likely]] {
        visit(slot);
        continue;
      }
      for (const EntryId entry : (*this)[id]) {
        if (entry != no_id<EntryId>) visit(entry);
      }
    }
  }

  EntryId innermost(Stack stack) const {
    for (const LocationId id : stack) {
      for (const EntryId entry : (*this)[id]) {
        if (entry != no_id<EntryId>) return entry;
      }
    }
    return no_id<EntryId>;
  }

 private:
  static constexpr size_t run_mark = size_t{1} << 31;
  static bool is_single(EntryId slot) { return (index_of(slot) & run_mark) == 0; }

  IdVector<LocationId, EntryId> slots_;
  std::vector<std::span<const EntryId>> runs_;
};

unsigned parts_for_stacks(const Profile& profile, unsigned jobs) {
  constexpr size_t stacks_worth_a_thread = 4096;
  return static_cast<unsigned>(
      std::clamp<size_t>(profile.stacks.size() / stacks_worth_a_thread, 1, std::max(jobs, 1U)));
}

struct InclusiveSum {
  Weight weight = 0;
  StackId counted_in = no_id<StackId>;
};

struct EntrySums {
  IdVector<EntryId, Weight> self;
  IdVector<EntryId, InclusiveSum> inclusive;
};

struct CallSum {
  Weight weight = 0;
  StackId counted_in = no_id<StackId>;
  bool inlined = true;
};

using CallSums = HashMap<std::array<EntryId, 2>, CallSum>;

void add_calls_of_stack(Stack stack, StackId id, Weight weight, const LocationEntries& entries,
                        const IdVector<EntryId, uint8_t>& wanted_callees, CallSums& sums) {
  EntryId caller = no_id<EntryId>;
  for (size_t depth = stack.size(); depth-- > 0;) {
    const std::span<const EntryId> chain = entries[stack[depth]];
    for (size_t at = chain.size(); at-- > 0;) {
      const EntryId callee = chain[at];
      if (callee == no_id<EntryId>) continue;
      if (caller != no_id<EntryId> && caller != callee &&
          (wanted_callees.empty() || wanted_callees[callee] != 0)) {
        CallSum& sum = sums[{caller, callee}];
        const bool is_first = std::exchange(sum.counted_in, id) != id;
        add_weight(sum.weight, is_first ? weight : 0);
        sum.inlined &= !is_first || at + 1 < chain.size();
      }
      caller = callee;
    }
  }
}

}  // namespace

StackWeights weigh_stacks(const Profile& profile) {
  StackWeights weights(profile.stacks.size());
  for (const RowId row : profile.rows.ids()) {
    add_weight(weights[profile.rows[row].stack], profile.weight_of(row));
  }
  return weights;
}

StackWeights weigh_stacks(const Profile& profile, SampleTypeId sample_type,
                          std::span<const EventId> events) {
  StackWeights weights(profile.stacks.size());
  for (const RowId row : profile.rows.ids()) {
    if (std::ranges::find(events, profile.context_of(row).event) == events.end()) continue;
    add_weight(weights[profile.rows[row].stack], profile.weights[sample_type][row]);
  }
  return weights;
}

IdVector<EntryId, EntryWeight> weigh_entries(const Profile& profile, const StackWeights& weights,
                                             std::span<const EntryId> entry_of_frame,
                                             size_t entry_count, unsigned jobs) {
  const LocationEntries entries(profile, entry_of_frame);
  const unsigned parts = parts_for_stacks(profile, jobs);
  std::vector<EntrySums> sums(parts);
  parallel_ranges(parts, profile.stacks.size(), [&](size_t part, size_t begin, size_t end) {
    IdVector<EntryId, Weight> self(entry_count);
    IdVector<EntryId, InclusiveSum> inclusive(entry_count);
    for (size_t index = begin; index < end; ++index) {
      const auto id = id_at<StackId>(index);
      const Weight weight = weights[id];
      const EntryId leaf = weight == 0 ? no_id<EntryId> : entries.innermost(profile.stacks[id]);
      if (leaf == no_id<EntryId>) continue;
      add_weight(self[leaf], weight);
      entries.for_each(profile.stacks[id], [&](EntryId entry) {
        // A mask, since a branch on recursion cannot be predicted.
        const Weight is_first = std::exchange(inclusive[entry].counted_in, id) != id ? 1 : 0;
        add_weight(inclusive[entry].weight, weight & -is_first);
      });
    }
    sums[part] = {std::move(self), std::move(inclusive)};
  });

  IdVector<EntryId, EntryWeight> result(entry_count);
  for (const EntrySums& part : sums) {
    for (const EntryId id : part.self.ids()) {
      add_weight(result[id].self, part.self[id]);
      add_weight(result[id].inclusive, part.inclusive[id].weight);
      result[id].reached |= part.inclusive[id].counted_in != no_id<StackId>;
    }
  }
  return result;
}

std::vector<CallWeight> weigh_calls(const Profile& profile, const StackWeights& weights,
                                    std::span<const EntryId> entry_of_frame, unsigned jobs,
                                    const IdVector<EntryId, uint8_t>& wanted_callees) {
  const LocationEntries entries(profile, entry_of_frame);
  const unsigned parts = parts_for_stacks(profile, jobs);
  std::vector<CallSums> sums(parts);
  parallel_ranges(parts, profile.stacks.size(), [&](size_t part, size_t begin, size_t end) {
    CallSums own;
    for (size_t index = begin; index < end; ++index) {
      const auto id = id_at<StackId>(index);
      if (weights[id] == 0) continue;
      add_calls_of_stack(profile.stacks[id], id, weights[id], entries, wanted_callees, own);
    }
    sums[part] = std::move(own);
  });

  for (const CallSums& part : std::span(sums).subspan(1)) {
    for (const auto& [pair, sum] : part) {
      CallSum& whole = sums[0][pair];
      add_weight(whole.weight, sum.weight);
      whole.inlined &= sum.inlined;
    }
  }
  std::vector<CallWeight> calls;
  calls.reserve(sums[0].size());
  for (const auto& [pair, sum] : sums[0])
    calls.push_back({pair[0], pair[1], sum.weight, sum.inlined});
  std::ranges::sort(calls, {},
                    [](const CallWeight& call) { return std::pair(call.caller, call.callee); });
  return calls;
}

}  // namespace proflens
