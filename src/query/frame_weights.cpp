// Stacks are split among threads, each with sums of its own. The inner loops read four bytes for
// each frame, so that the table stays in cache while the stacks stream past.
#include "query/frame_weights.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "exec/parallel.h"
#include "query/inclusive_sum.h"

namespace proflens {
namespace {

unsigned parts_for_stacks(const Profile& profile, unsigned jobs) {
  constexpr size_t stacks_worth_a_thread = 4096;
  return threads_for(profile.stacks.size(), stacks_worth_a_thread, jobs);
}

// Calls `visit(part, stack, weight)` for each stack that has weight, ascending within a part.
template <class Visit>
void for_each_weighted(const StackWeights& weights, unsigned parts, const Visit& visit) {
  Weight magnitude = 0;
  for (const Weight weight : weights) add_magnitude(magnitude, weight);
  parallel_ranges(parts, weights.size(), [&](size_t part, size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      const auto id = id_at<StackId>(index);
      if (weights[id] != 0) visit(part, id, weights[id]);
    }
  });
}

struct EntrySums {
  IdVector<EntryId, Weight> self;
  IdVector<EntryId, InclusiveSum> inclusive;
};

struct CallSum {
  InclusiveSum sum;
  bool inlined = true;
  bool is_indirect = false;
};

// Each on cache lines of its own, since its thread writes to it all the time.
struct alignas(64) CallSums {
  HashMap<std::array<EntryId, 2>, CallSum> by_pair;
  std::vector<FrameId> chain;  // kept for its memory
};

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

IdVector<EntryId, EntryWeight> weigh_entries(const FrameView& frames, const StackWeights& weights,
                                             const EntryOfFrame& entry_of_frame, size_t entry_count,
                                             unsigned jobs) {
  const unsigned parts = parts_for_stacks(frames.profile(), jobs);
  std::vector<EntrySums> sums(parts);
  for_each_weighted(weights, parts, [&](size_t part, StackId id, Weight weight) {
    auto& [self, inclusive] = sums[part];
    self.resize(entry_count);
    inclusive.resize(entry_count);
    InclusiveSum* const sum_at = inclusive.data();
    const EntryId* const entry_at = entry_of_frame.data();
    EntryId leaf = no_id<EntryId>;
    frames.for_each(frames.profile().stacks[id], [&](FrameId frame) {
      const EntryId entry = entry_at[index_of(frame)];
      if (entry == no_id<EntryId>) return;
      if (leaf == no_id<EntryId>) leaf = entry;
      sum_at[index_of(entry)].add(static_cast<uint32_t>(id), weight);
    });
    if (leaf != no_id<EntryId>) self[leaf] += weight;
  });

  IdVector<EntryId, EntryWeight> result(entry_count);
  for (const EntrySums& part : sums) {
    for (const EntryId id : part.self.ids()) {
      result[id].self += part.self[id];
      result[id].inclusive += part.inclusive[id].weight();
      result[id].reached |= part.inclusive[id].has_counted();
    }
  }
  return result;
}

std::vector<CallWeight> weigh_calls(const FrameView& frames, const StackWeights& weights,
                                    const EntryOfFrame& entry_of_frame, unsigned jobs,
                                    const IdVector<EntryId, uint8_t>& wanted_callees) {
  const unsigned parts = parts_for_stacks(frames.profile(), jobs);
  std::vector<CallSums> sums(parts);
  for_each_weighted(weights, parts, [&](size_t part, StackId id, Weight weight) {
    auto& [by_pair, chain] = sums[part];
    chain.clear();
    frames.for_each(frames.profile().stacks[id],
                    [&to = chain](FrameId frame) { to.push_back(frame); });
    EntryId caller = no_id<EntryId>;
    size_t caller_depth = 0;
    for (size_t depth = chain.size(); depth-- > 0;) {
      const EntryId callee = entry_of_frame[chain[depth]];
      if (callee == no_id<EntryId>) continue;
      if (caller != no_id<EntryId> && caller != callee &&
          (wanted_callees.empty() || wanted_callees[callee] != 0)) {
        CallSum& call = by_pair[{caller, callee}];
        const bool is_outermost = call.sum.add(static_cast<uint32_t>(id), weight);
        call.inlined &= !is_outermost || frames.is_inlined(chain[depth]);
        call.is_indirect |= is_outermost && caller_depth != depth + 1;
      }
      caller = callee;
      caller_depth = depth;
    }
  });

  auto& whole = sums[0].by_pair;
  for (const CallSums& part : std::span(sums).subspan(1)) {
    for (const auto& [pair, call] : part.by_pair) {
      CallSum& joined = whole[pair];
      joined.sum.join(call.sum);
      joined.inlined &= call.inlined;
      joined.is_indirect |= call.is_indirect;
    }
  }
  std::vector<CallWeight> calls;
  calls.reserve(whole.size());
  for (const auto& [pair, call] : whole) {
    calls.push_back({pair[0], pair[1], call.sum.weight(), call.inlined, call.is_indirect});
  }
  std::ranges::sort(calls, {},
                    [](const CallWeight& call) { return std::pair(call.caller, call.callee); });
  return calls;
}

}  // namespace proflens
