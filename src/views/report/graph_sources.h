#pragma once

#include <span>
#include <vector>

#include "views/report/chain_trees.h"
#include "views/report/input.h"

namespace proflens {

// A frame of a tree, with all that is under it.
struct TreePosition {
  TreeNodeId node{};
  uint32_t frame = 0;
};

// What some rows give to the graphs of their entries.
struct GraphSources {
  ChainTrees trees;
  std::vector<TreePosition> positions;  // by entry
  std::vector<uint32_t> ends;           // of each entry's positions

  std::span<const TreePosition> of_entry(size_t entry) const {
    return std::span(positions).first(ends[entry]).subspan(entry == 0 ? 0 : ends[entry - 1]);
  }
};

// The rows share a sample key, so `entries` names each by its frame key. Frames with equal
// `tree_labels` may share a node.
GraphSources collect_graph_sources(const ReportInput& input, std::span<const KeyedRow> rows,
                                   std::span<const FrameKeyId> entries,
                                   const std::vector<uint32_t>& tree_labels);

}  // namespace proflens
