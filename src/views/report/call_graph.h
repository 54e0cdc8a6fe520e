// With --children a chain belongs to the graph of every entry along it, dozens of them. So the
// chains are merged once into a tree, and an entry's graph is the merge of the subtrees at its
// frames, grown only as far as the threshold.
#pragma once

#include <deque>
#include <vector>

#include "views/report/call_graph_builder.h"
#include "views/report/tables.h"

namespace proflens {

// Makes the graphs of one table's entries. Thread-safe.
class CallGraphs {
 public:
  CallGraphs(const ReportInput& input, const ReportTable& table);

  // False for a line that is under the threshold, or at an upper level of a hierarchy.
  bool has_graph(size_t line) const { return sources_of_line_[line] != nullptr; }
  CallGraph graph(size_t line) const;
  // For flat and folded graphs: the nodes at which enough weight ends, heaviest first.
  std::vector<uint32_t> heaviest_ends(const CallGraph& graph) const;

 private:
  struct TreePosition {
    uint32_t node;
    uint32_t frame;
  };
  // What an entry's graph is made of.
  struct Sources {
    PlaceId place{};
    const CallGraph* tree = nullptr;
    std::vector<TreePosition> subtrees;
    std::vector<RowId> own_rows;
  };
  struct Scope {
    std::span<const ScopedRow> rows;
    std::vector<Sources*> entries;
    CallGraph tree;
  };
  using SourcesAtPlace = IdVector<PlaceId, Sources*>;

  void collect_sources(Scope& scope, const IdVector<FrameId, uint32_t>& tree_numbers) const;
  void find_subtrees(const CallGraph& tree, SourcesAtPlace& wanted) const;
  CallchainSlice slice_of(RowId row) const;

  const ReportInput& input_;
  Weight threshold_;
  std::deque<Sources> sources_;
  std::vector<Sources*> sources_of_line_;
  std::vector<Scope> scopes_;
};

}  // namespace proflens
