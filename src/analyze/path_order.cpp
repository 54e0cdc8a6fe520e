// Inserting frames into a trie misses the cache at every fork. Here a group of chains that begin
// alike is compared with one of them, the pivot, and split by where and how each leaves it. A frame
// is read once, in sequence, and a chain is taken up again only a few times.
#include "analyze/path_order.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <functional>
#include <span>

#include "base/parallel.h"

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

}  // namespace proflens
