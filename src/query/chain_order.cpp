// Inserting frames into a trie misses the cache at every fork, and a plain sort compares the long
// beginnings of deep stacks again and again. Here a group of chains that begin alike is compared
// with one of them, the pivot, and split by where and how each leaves it. With the pivot "a c e":
//
//   a b       leaves it at depth 1, for a lower label     the earlier, the further in front
//   a c       ends at depth 2
//   a c e     the pivot
//   a c f     leaves it at depth 2, for a higher label    the earlier, the further behind
//   a d x     } both leave it at depth 1 for d, so they are
//   a d y     } a new group, which is known to agree to depth 2
//
// A frame is read once, in sequence, and a chain is taken up again only a few times.
#include "query/chain_order.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <functional>
#include <span>

#include "exec/parallel.h"

namespace proflens {
namespace {

struct ChainGroup {
  size_t begin = 0;
  size_t end = 0;
  uint32_t depth = 0;  // to which all agree

  size_t size() const { return end - begin; }
};

class ChainSorter {
 public:
  ChainSorter(ChainList& chains, std::vector<uint32_t>& shared)
      : chains_(chains), shared_(shared) {}

  // Adds the parts that are not in order yet to `pending`.
  void split(ChainGroup group, std::vector<ChainGroup>& pending) const {
    const std::span members = std::span(chains_.all).subspan(group.begin, group.size());
    const OrderedChain pivot = members[members.size() / 2];
    set_keys(members, pivot, group.depth);
    boost::sort::pdqsort_branchless(
        members.begin(), members.end(),
        [](const OrderedChain& one, const OrderedChain& other) { return one.key < other.key; });

    uint32_t previous = 0;
    for (size_t first = group.begin, last = first; first < group.end; first = last) {
      const uint64_t key = chains_.all[first].key;
      const auto place = static_cast<uint32_t>(key >> 32);
      const uint32_t common = place <= pivot.size() ? place : mirrored(place, pivot);
      const bool goes_on = static_cast<uint32_t>(key) != 0;
      if (first > group.begin) shared_[first] = std::min(common, previous);
      previous = common;
      for (++last; last < group.end && chains_.all[last].key == key; ++last) shared_[last] = common;
      if (goes_on && last - first > 1) pending.push_back({first, last, common + 1});
    }
  }

 private:
  // From a depth on the pivot to a place behind it, and back.
  static uint32_t mirrored(uint32_t depth, const OrderedChain& pivot) {
    return (2 * pivot.size()) + 1 - depth;
  }

  // A key is a place in front of the pivot or behind it, then the label with which a chain leaves.
  void set_keys(std::span<OrderedChain> members, const OrderedChain& pivot, uint32_t depth) const {
    constexpr size_t ahead = 8;
    for (size_t at = 0; at < members.size(); ++at) {
      if (at + ahead < members.size() && members[at + ahead].size() > depth) {
        __builtin_prefetch(members[at + ahead].frames.address_of(depth));
      }
      OrderedChain& chain = members[at];
      const uint32_t common = common_depth(chain, pivot, depth);
      const uint32_t own = label_or_end(chain, common);
      const bool is_behind = own > label_or_end(pivot, common);
      chain.key = uint64_t{is_behind ? mirrored(common, pivot) : common} << 32 | own;
    }
  }

  // 0 where a chain ends.
  uint32_t label_or_end(const OrderedChain& chain, uint32_t depth) const {
    return depth == chain.size() ? 0 : chains_.label_at(chain, depth) + 1;
  }

  uint32_t common_depth(const OrderedChain& one, const OrderedChain& other, uint32_t depth) const {
    const uint32_t limit = std::min(one.size(), other.size());
    for (;; ++depth) {
      if (one.table == other.table) depth = one.frames.mismatch(other.frames, depth);
      if (depth == limit || chains_.label_at(one, depth) != chains_.label_at(other, depth)) {
        return depth;
      }
    }
  }

  ChainList& chains_;
  std::vector<uint32_t>& shared_;
};

}  // namespace

std::vector<uint32_t> order_chains(ChainList& chains, unsigned jobs) {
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

}  // namespace proflens
