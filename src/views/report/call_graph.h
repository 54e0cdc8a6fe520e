// With --children a chain belongs to the graph of every entry along it, dozens of them. So the
// chains are merged once into trees, one for each run of rows, which a thread sorts in its cache.
// An entry's graph is the merge of the subtrees at its frames, grown only as far as the threshold.
#pragma once

#include <vector>

#include "views/report/call_graph_builder.h"
#include "views/report/graph_sources.h"
#include "views/report/tables.h"

namespace proflens {

// Makes the graphs of one table's entries. Thread-safe.
class CallGraphs {
 public:
  CallGraphs(const ReportInput& input, const ReportTable& table);

  // False for a line that is under the threshold, or at an upper level of a hierarchy.
  bool has_graph(size_t line) const { return entry_of_line_[line].sample_key != UINT32_MAX; }
  CallGraph graph(size_t line) const;
  // For flat and folded graphs: the nodes at which enough weight ends, heaviest first.
  std::vector<uint32_t> heaviest_ends(const CallGraph& graph) const;

 private:
  struct SampleKeyGroup {
    std::vector<FrameKeyId> frame_keys;  // of its entries that have a graph
    size_t first_run = 0;
    size_t run_count = 0;
  };
  struct Run {
    size_t sample_key;
    std::span<const KeyedRow> rows;
    GraphSources sources;
  };
  struct GraphedEntry {
    uint32_t sample_key = UINT32_MAX;  // for a line without a graph
    uint32_t frame_key = 0;            // among the sample key's
  };

  void add_sample_key(std::span<const KeyedRow> rows);

  const ReportInput& input_;
  Weight threshold_;
  std::vector<GraphedEntry> entry_of_line_;
  std::vector<SampleKeyGroup> sample_keys_;
  std::vector<Run> runs_;
};

}  // namespace proflens
