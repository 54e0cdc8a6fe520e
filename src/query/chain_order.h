// Puts call chains in the order in which a walk of their tree would meet them. With what each
// shares with the one before, that is the tree:
//
//   chain, from the root   shared   nodes that it adds
//   main f                 0        main, f
//   main f g               2        g
//   main h                 1        h
#pragma once

#include <vector>

#include "query/frames.h"

namespace proflens {

struct OrderedChain {
  Callchain frames;     // from the root
  uint32_t table = 0;   // where its frames' labels begin in ChainList::labels
  uint32_t number = 0;  // the caller's own
  uint64_t key = 0;     // scratch

  uint32_t size() const { return frames.size(); }
};

// Chains of several profiles may be in one list, each profile with a table of its own.
struct ChainList {
  std::vector<OrderedChain> all;
  std::vector<uint32_t> labels;  // frames with equal labels are one; all are below UINT32_MAX

  uint32_t label_at(const OrderedChain& chain, size_t depth) const {
    return labels[chain.table + index_of(chain.frames[depth])];
  }
};

// Sorts by labels, as words are by letters. Returns how many labels each chain has in common with
// the one before it.
std::vector<uint32_t> order_chains(ChainList& chains, unsigned jobs);

}  // namespace proflens
