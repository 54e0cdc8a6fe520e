// No call tree of the whole profile is ever built. An entry's graph is grown from the chains that
// belong to it, by sorting them into groups at each frame, and stops at the threshold.
#pragma once

#include <vector>

#include "analyze/report/tables.h"

namespace proflens {

struct GraphAmount {
  Weight period = 0;
  Weight samples = 0;
};

// A run of frames that ends where chains part, or where one of them ends.
struct GraphNode {
  Chain frames;
  GraphAmount total;
  GraphAmount own;  // of the chains that end with it
  uint32_t parent = 0;
  // The children that reach the threshold, heaviest first.
  uint32_t first_child = 0;
  uint32_t child_count = 0;
};

// Node 0 is the root, which has no frames.
using CallGraph = std::vector<GraphNode>;

// Makes the graphs of one table's entries. Thread-safe.
class CallGraphs {
 public:
  CallGraphs(const ReportInput& input, const ReportTable& table,
             std::span<const ReportEntry* const> entries);

  // `index` is into the entries given above.
  CallGraph graph(size_t index) const;
  // For flat and folded graphs: the nodes at which enough weight ends, heaviest first.
  std::vector<uint32_t> heaviest_ends(const CallGraph& graph) const;

 private:
  // A row's chain belongs to an entry's graph from `start` on.
  struct Member {
    RowId row;
    uint32_t start;
  };
  using MemberLists = std::vector<std::vector<Member>>;

  void collect_members(std::span<const ScopedRow> rows, std::span<const ReportEntry* const> entries,
                       MemberLists& lists) const;

  const ReportInput& input_;
  Weight threshold_;
  std::vector<MemberLists> members_;  // by thread, then by entry
};

}  // namespace proflens
