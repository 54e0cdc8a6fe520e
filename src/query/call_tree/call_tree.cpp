// Once the stacks are in order, each adds one run of paths: those below what it shares with the
// stack before it. The run's last path is a tip.
#include "query/call_tree/call_tree.h"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <functional>
#include <span>

#include "base/arena.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

// Inserting frames into a trie misses the cache at every fork. Here a group of chains that begin
// alike is compared with one of them, the pivot, and split by where and how each leaves it. A frame
// is read once, in sequence, and a chain is taken up again only a few times.

struct ChainGroup {
  size_t begin = 0;
  size_t end = 0;
  uint32_t depth = 0;  // to which all agree

  size_t size() const { return end - begin; }
};

class ChainSorter {
 public:
  ChainSorter(CallChains& chains, std::vector<uint32_t>& shared)
      : chains_(chains), shared_(shared) {}

  // Adds the parts that are not in order yet to `pending`.
  void split(ChainGroup group, std::vector<ChainGroup>& pending) const {
    const std::span members = std::span(chains_.all).subspan(group.begin, group.size());
    const CallChain pivot = members[members.size() / 2];
    set_keys(members, pivot, group.depth);
    boost::sort::pdqsort_branchless(
        members.begin(), members.end(),
        [](const CallChain& one, const CallChain& other) { return one.key < other.key; });

    uint32_t previous = 0;
    for (size_t first = group.begin, last = first; first < group.end; first = last) {
      const uint64_t key = chains_.all[first].key;
      const auto side = static_cast<uint32_t>(key >> 32);
      const uint32_t common = side == 0 ? static_cast<uint32_t>(key) : pivot.size + 1 - side;
      if (first > group.begin) shared_[first] = std::min(common, previous);
      previous = common;
      for (++last; last < group.end && chains_.all[last].key == key; ++last) shared_[last] = common;
      if (side != 0 && last - first > 1) pending.push_back({first, last, common + 1});
    }
  }

 private:
  // First those that end on the pivot, from the top; then those that leave it, from the bottom.
  void set_keys(std::span<CallChain> members, const CallChain& pivot, uint32_t depth) const {
    constexpr size_t ahead = 8;
    for (size_t at = 0; at < members.size(); ++at) {
      if (at + ahead < members.size() && members[at + ahead].size > depth) {
        __builtin_prefetch(&members[at + ahead].step(depth));
      }
      CallChain& chain = members[at];
      const uint32_t common = common_depth(chain, pivot, depth);
      chain.key = common == chain.size ? common
                                       : uint64_t{pivot.size + 1 - common} << 32 |
                                             index_of(chains_.routine_at(chain, common));
    }
  }

  uint32_t common_depth(const CallChain& one, const CallChain& other, uint32_t depth) const {
    const uint32_t limit = std::min(one.size, other.size);
    for (;; ++depth) {
      if (one.table == other.table) {
        while (depth < limit && one.step(depth) == other.step(depth)) ++depth;
      }
      if (depth == limit || chains_.routine_at(one, depth) != chains_.routine_at(other, depth)) {
        return depth;
      }
    }
  }

  CallChains& chains_;
  std::vector<uint32_t>& shared_;
};

class PathColumns {
 public:
  PathColumns(const CallChains& chains, const std::vector<uint32_t>& shared, CallTree& tree)
      : chains_(chains), shared_(shared), tree_(tree) {}

  // Must come first. Returns the tip of each chain.
  IdVector<CallNodeId, CallNodeId> fill_tips() {
    IdVector<CallNodeId, CallNodeId> placed(chains_.all.size());
    tree_.tips.add(root_path);
    for (size_t at = 0; at < shared_.size(); ++at) {
      const CallChain& chain = chains_.all[at];
      size_ += chain.size - shared_[at];
      if (size_ >= UINT32_MAX) throw Error("the profile has more than 2^32 - 2 call paths");
      if (chain.size > shared_[at]) tree_.tips.add(id_at<CallNodeId>(size_ - 1));
      placed[id_at<CallNodeId>(chain.number)] = tree_.tips.back();
    }
    return placed;
  }

  void fill_routines() const {
    constexpr size_t ahead = 12;
    RoutineId* next = make_room(tree_.routine, size_) + 1;
    for (size_t at = 0; at < shared_.size(); ++at) {
      if (at + ahead < shared_.size()) {
        const CallChain& later = chains_.all[at + ahead];
        if (later.size > shared_[at + ahead]) {
          __builtin_prefetch(&later.step(shared_[at + ahead]));
          __builtin_prefetch(&later.step(later.size - 1));
        }
      }
      const CallChain chain = chains_.all[at];
      for (size_t depth = shared_[at]; depth < chain.size; ++depth) {
        *next++ = chains_.routine_at(chain, depth);
      }
    }
  }

  void fill_links() const {
    make_room(tree_.parent, size_);
    make_room(tree_.end, size_);
    std::vector<CallNodeId> trail{root_path};  // the current path's ancestors, and itself
    size_t next = 1;
    const auto climb_to = [&](size_t length) {
      for (; trail.size() > length; trail.pop_back())
        tree_.end[trail.back()] = id_at<CallNodeId>(next);
    };
    for (size_t at = 0; at < shared_.size(); ++at) {
      climb_to(shared_[at] + 1);
      while (trail.size() <= chains_.all[at].size) {
        tree_.parent[id_at<CallNodeId>(next)] = trail.back();
        trail.push_back(id_at<CallNodeId>(next++));
      }
    }
    climb_to(0);
  }

  void fill_next_tips() const {
    // Marks and a running sum, since the end of a run cannot be predicted.
    make_room(tree_.next_tip, size_ + 1);
    for (const CallNodeId tip : tree_.tips)
      tree_.next_tip[id_at<CallNodeId>(index_of(tip) + 1)] = TipId{1};
    size_t passed = 0;
    for (TipId& tip : tree_.next_tip) tip = id_at<TipId>(passed += index_of(tip));
  }

 private:
  template <class Id>
  static Id* make_room(std::vector<Id>& column, size_t size) {
    reserve_in_huge_pages(column, size);
    column.resize(size);
    return column.data();
  }

  const CallChains& chains_;
  const std::vector<uint32_t>& shared_;
  CallTree& tree_;
  size_t size_ = 1;
};

}  // namespace

std::vector<uint32_t> order_call_chains(CallChains& chains, unsigned jobs) {
  std::vector<uint32_t> shared(chains.all.size());
  const ChainSorter sorter(chains, shared);
  // A thread finishes a smaller group. The parts of a larger one are shared out again.
  const size_t large = std::max<size_t>(chains.all.size() / 16, 256);
  std::vector<ChainGroup> groups;
  if (!chains.all.empty()) groups.push_back({0, chains.all.size()});
  while (!groups.empty()) {
    std::vector<std::vector<ChainGroup>> parts(groups.size());
    parallel_for(jobs, groups.size(), [&](size_t index) {
      std::vector<ChainGroup> pending;
      sorter.split(groups[index], pending);
      while (groups[index].size() < large && !pending.empty()) {
        const ChainGroup group = pending.back();
        pending.pop_back();
        sorter.split(group, pending);
      }
      if (!pending.empty()) parts[index] = std::move(pending);
    });
    groups.clear();
    for (const auto& part : parts) groups.insert(groups.end(), part.begin(), part.end());
    std::ranges::sort(groups, std::greater(), &ChainGroup::size);
  }
  return shared;
}

std::vector<CallNodeId> CallTree::outermost(RoutineId sought) const {
  std::vector<CallNodeId> paths;
  for (auto at = routine.begin(); (at = std::find(at, routine.end(), sought)) != routine.end();) {
    paths.push_back(id_at<CallNodeId>(at - routine.begin()));
    at = routine.begin() + static_cast<ptrdiff_t>(end[paths.back()]);
  }
  return paths;
}

// The first table is for copied chains, whose steps are their routines.
PathTreeBuilder::PathTreeBuilder(size_t routine_count) {
  for (const RoutineId id : IdRange<RoutineId>{routine_count}) chains_.routines.push_back(id);
}

CallNodeId PathTreeBuilder::add(Stack steps, size_t table) {
  const size_t number = chains_.all.size();
  if (std::max(number, chains_.routines.size()) >= UINT32_MAX) {
    throw Error("the profiles have more than 2^32 - 2 stacks or locations");
  }
  chains_.all.push_back({steps.data() + steps.size(), static_cast<uint32_t>(steps.size()),
                         static_cast<uint32_t>(table), static_cast<uint32_t>(number)});
  return id_at<CallNodeId>(number);
}

CallNodeId PathTreeBuilder::add_chain(std::span<const RoutineId> leaf_first) {
  steps_.clear();
  for (const RoutineId routine : leaf_first) steps_.push_back(id_at<LocationId>(index_of(routine)));
  return add(copies_.copy<LocationId>(steps_), 0);
}

IdVector<StackId, CallNodeId> PathTreeBuilder::add_stacks(
    const Profile& profile, const IdVector<FunctionId, RoutineId>& routines) {
  const size_t table = chains_.routines.size();
  for (const LocationId id : profile.locations.ids()) {
    chains_.routines.push_back(routines[profile.frames_of(id).front().function]);
  }
  IdVector<StackId, uint8_t> is_used(profile.stacks.size());
  for (const Row& row : profile.rows) is_used[row.stack] = 1;
  if (chains_.all.empty()) reserve_in_huge_pages(chains_.all, profile.stacks.size());

  const bool must_copy = profile.has_inlined_frames();
  IdVector<StackId, CallNodeId> paths(profile.stacks.size());
  std::vector<RoutineId> chain;
  for (const StackId id : profile.stacks.ids()) {
    if (is_used[id] == 0) continue;
    if (!must_copy) {
      paths[id] = add(profile.stacks[id], table);
      continue;
    }
    chain.clear();
    for (const LocationId location : profile.stacks[id]) {
      for (const Frame& frame : profile.frames_of(location)) {
        chain.push_back(routines[frame.function]);
      }
    }
    paths[id] = add_chain(chain);
  }
  return paths;
}

IdVector<CallNodeId, CallNodeId> PathTreeBuilder::finish(CallTree& tree, unsigned jobs) && {
  const std::vector<uint32_t> shared = order_call_chains(chains_, jobs);
  tree = {};
  PathColumns columns(chains_, shared, tree);
  IdVector<CallNodeId, CallNodeId> placed = columns.fill_tips();
  constexpr std::array fills{&PathColumns::fill_links, &PathColumns::fill_routines,
                             &PathColumns::fill_next_tips};
  parallel_for(jobs, fills.size(), [&](size_t index) { std::invoke(fills.at(index), columns); });
  return placed;
}

}  // namespace proflens
