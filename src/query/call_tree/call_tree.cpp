// Once the stacks are in order, each adds one run of paths: those below what it shares with the
// stack before it. The run's last path is a leaf.
#include "query/call_tree/call_tree.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>

#include "base/arena.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

class PathColumns {
 public:
  PathColumns(const ChainList& chains, const std::vector<uint32_t>& shared, CallTree& tree)
      : chains_(chains), shared_(shared), tree_(tree) {}

  // Must come first. Returns the leaf of each chain.
  IdVector<CallNodeId, CallNodeId> fill_leaves() {
    IdVector<CallNodeId, CallNodeId> placed(chains_.all.size());
    tree_.leaves.add(root_node);
    for (size_t at = 0; at < shared_.size(); ++at) {
      const OrderedChain& chain = chains_.all[at];
      size_ += chain.size() - shared_[at];
      if (size_ >= UINT32_MAX) throw Error("the profile has more than 2^32 - 2 call paths");
      if (chain.size() > shared_[at]) tree_.leaves.add(id_at<CallNodeId>(size_ - 1));
      placed[id_at<CallNodeId>(chain.number)] = tree_.leaves.back();
    }
    return placed;
  }

  void fill_function_keys() const {
    constexpr size_t ahead = 12;
    FunctionKeyId* next = make_room(tree_.function_key, size_) + 1;
    for (size_t at = 0; at < shared_.size(); ++at) {
      if (at + ahead < shared_.size()) {
        const OrderedChain& later = chains_.all[at + ahead];
        if (later.size() > shared_[at + ahead]) {
          __builtin_prefetch(later.frames.address_of(shared_[at + ahead]));
          __builtin_prefetch(later.frames.address_of(later.size() - 1));
        }
      }
      const OrderedChain chain = chains_.all[at];
      for (size_t depth = shared_[at]; depth < chain.size(); ++depth) {
        *next++ = FunctionKeyId{chains_.label_at(chain, depth)};
      }
    }
  }

  void fill_links() const {
    make_room(tree_.parent, size_);
    make_room(tree_.end, size_);
    std::vector<CallNodeId> trail{root_node};  // the current path's ancestors, and itself
    size_t next = 1;
    const auto climb_to = [&](size_t length) {
      for (; trail.size() > length; trail.pop_back())
        tree_.end[trail.back()] = id_at<CallNodeId>(next);
    };
    for (size_t at = 0; at < shared_.size(); ++at) {
      climb_to(shared_[at] + 1);
      while (trail.size() <= chains_.all[at].size()) {
        tree_.parent[id_at<CallNodeId>(next)] = trail.back();
        trail.push_back(id_at<CallNodeId>(next++));
      }
    }
    climb_to(0);
  }

  void fill_next_leaves() const {
    // Marks and a running sum, since the end of a run cannot be predicted.
    make_room(tree_.next_leaf, size_ + 1);
    for (const CallNodeId leaf : tree_.leaves)
      tree_.next_leaf[id_at<CallNodeId>(index_of(leaf) + 1)] = LeafId{1};
    size_t passed = 0;
    for (LeafId& leaf : tree_.next_leaf) leaf = id_at<LeafId>(passed += index_of(leaf));
  }

 private:
  template <class Id>
  static Id* make_room(std::vector<Id>& column, size_t size) {
    reserve_in_huge_pages(column, size);
    column.resize(size);
    return column.data();
  }

  const ChainList& chains_;
  const std::vector<uint32_t>& shared_;
  CallTree& tree_;
  size_t size_ = 1;
};

}  // namespace

std::vector<CallNodeId> CallTree::outermost(FunctionKeyId sought) const {
  std::vector<CallNodeId> paths;
  for (auto at = function_key.begin();
       (at = std::find(at, function_key.end(), sought)) != function_key.end();) {
    paths.push_back(id_at<CallNodeId>(at - function_key.begin()));
    at = function_key.begin() + static_cast<ptrdiff_t>(end[paths.back()]);
  }
  return paths;
}

// The first table is for add_chain(), and has one frame for each function.
CallTreeBuilder::CallTreeBuilder(size_t key_count) {
  chains_.labels.resize(key_count);
  std::iota(chains_.labels.begin(), chains_.labels.end(), 0);
}

CallNodeId CallTreeBuilder::add(Callchain leaf_first, size_t table) {
  const size_t number = chains_.all.size();
  if (std::max(number, chains_.labels.size()) >= UINT32_MAX) {
    throw Error("the profiles have more than 2^32 - 2 stacks or frames");
  }
  chains_.all.push_back({.frames = leaf_first.reversed(),
                         .table = static_cast<uint32_t>(table),
                         .number = static_cast<uint32_t>(number)});
  return id_at<CallNodeId>(number);
}

CallNodeId CallTreeBuilder::add_chain(std::span<const FunctionKeyId> leaf_first) {
  frames_.clear();
  for (const FunctionKeyId function_key : leaf_first)
    frames_.push_back(id_at<FrameId>(index_of(function_key)));
  return add(Callchain(copies_.copy<FrameId>(frames_)), 0);
}

IdVector<StackId, CallNodeId> CallTreeBuilder::add_stacks(
    const Profile& profile, const IdVector<FunctionId, FunctionKeyId>& function_keys) {
  const FrameView frames(profile);
  const size_t table = chains_.labels.size();
  const auto labels = frames.map(uint32_t{0}, [&](FrameId id) {
    return static_cast<uint32_t>(function_keys[frames[id].function]);
  });
  chains_.labels.insert(chains_.labels.end(), labels.begin(), labels.end());
  IdVector<StackId, uint8_t> is_used(profile.stacks.size());
  for (const Row& row : profile.rows) is_used[row.stack] = 1;
  if (chains_.all.empty()) reserve_in_huge_pages(chains_.all, profile.stacks.size());

  IdVector<StackId, CallNodeId> paths(profile.stacks.size());
  for (const StackId id : profile.stacks.ids()) {
    if (is_used[id] != 0) paths[id] = add(frames.chain(profile.stacks[id], copies_), table);
  }
  return paths;
}

IdVector<CallNodeId, CallNodeId> CallTreeBuilder::finish(CallTree& tree, unsigned jobs) && {
  const std::vector<uint32_t> shared = order_chains(chains_, jobs);
  tree = {};
  PathColumns columns(chains_, shared, tree);
  IdVector<CallNodeId, CallNodeId> placed = columns.fill_leaves();
  constexpr std::array fills{&PathColumns::fill_links, &PathColumns::fill_function_keys,
                             &PathColumns::fill_next_leaves};
  parallel_for(jobs, fills.size(), [&](size_t index) { std::invoke(fills.at(index), columns); });
  return placed;
}

}  // namespace proflens
