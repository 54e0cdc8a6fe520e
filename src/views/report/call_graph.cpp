#include "views/report/call_graph.h"

#include <array>

#include "base/hash.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

// The tree tells frames apart if either the graphs or the entries do.
std::vector<uint32_t> label_tree_frames(const ReportInput& input) {
  if (!input.options.children)
    return {input.keys.graph_ids().begin(), input.keys.graph_ids().end()};
  // A graph's frame keeps its number in the first frame key that has it, which is mostly the only
  // one.
  const auto& frame_keys = input.frame_keys.in_chain;
  std::vector<FrameKeyId> first_frame_keys(frame_keys.size(), no_id<FrameKeyId>);
  HashMap<std::array<size_t, 2>, uint32_t> others;
  std::vector<uint32_t> numbers;
  numbers.reserve(frame_keys.size());
  for (const FrameId frame : frame_keys.ids()) {
    const uint32_t in_graph = input.keys.graph_ids()[frame];
    if (first_frame_keys[in_graph] == no_id<FrameKeyId>)
      first_frame_keys[in_graph] = frame_keys[frame];
    const auto unused = static_cast<uint32_t>(frame_keys.size() + others.size());
    numbers.push_back(
        first_frame_keys[in_graph] == frame_keys[frame]
            ? in_graph
            : others.try_emplace({in_graph, index_of(frame_keys[frame])}, unused).first->second);
  }
  return numbers;
}

}  // namespace

CallGraphs::CallGraphs(const ReportInput& input, const ReportTable& table)
    : input_(input),
      threshold_(static_cast<Weight>(static_cast<double>(table.totals[0]) *
                                     (input.options.graph.threshold / 100))),
      entry_of_line_(table.lines.size()) {
  HashMap<SampleKeyId, size_t> sample_key_index;
  for (size_t index = 0; index < table.lines.size(); ++index) {
    const ReportLine& line = table.lines[index];
    if (line.level + size_t{1} < input.options.levels.size()) continue;
    if (input.options.graph.mode != GraphMode::fractal &&
        table.entries.amounts(line.entry)[0].children < threshold_) {
      continue;
    }
    const ReportEntry& entry = table.entries[line.entry];
    const auto [known, is_new] =
        sample_key_index.try_emplace(entry.sample_key, sample_keys_.size());
    if (is_new) {
      const auto rows = std::ranges::equal_range(
          table.rows, std::pair(entry.sample_key, 0U), {},
          [](const KeyedRow& row) { return std::pair(row.sample_key, row.event_index); });
      add_sample_key({rows.begin(), rows.end()});
    }
    std::vector<FrameKeyId>& frame_keys = sample_keys_[known->second].frame_keys;
    entry_of_line_[index] = {.sample_key = static_cast<uint32_t>(known->second),
                             .frame_key = static_cast<uint32_t>(frame_keys.size())};
    frame_keys.push_back(entry.frame_key);
  }
  const auto tree_labels = label_tree_frames(input);
  parallel_for(input.options.jobs, runs_.size(), [&](size_t index) {
    Run& run = runs_[index];
    run.sources = collect_graph_sources(input, run.rows, sample_keys_[run.sample_key].frame_keys,
                                        tree_labels);
  });
}

// Its runs do not depend on the number of jobs, so neither does any graph.
void CallGraphs::add_sample_key(std::span<const KeyedRow> rows) {
  // Each run has tables of all frames, so it must have far more frames than those.
  const size_t frames_per_run = std::max<size_t>(600'000, input_.frame_keys.count);
  const size_t count =
      std::max<size_t>(rows.size() * (4 + input_.chains.mean_length()) / frames_per_run, 1);
  sample_keys_.push_back({.first_run = runs_.size(), .run_count = count});
  for (size_t run = 0; run < count; ++run) {
    const size_t begin = rows.size() * run / count;
    const size_t end = rows.size() * (run + 1) / count;
    runs_.push_back(
        {.sample_key = sample_keys_.size() - 1, .rows = rows.subspan(begin, end - begin)});
  }
}

CallGraph CallGraphs::graph(size_t line) const {
  const GraphedEntry entry = entry_of_line_[line];
  const SampleKeyGroup& sample_key = sample_keys_[entry.sample_key];
  const std::span<const Run> runs =
      std::span(runs_).subspan(sample_key.first_run, sample_key.run_count);
  size_t count = 0;
  for (const Run& run : runs) count += run.sources.of_entry(entry.frame_key).size();
  std::vector<CallchainSlice> slices;
  slices.reserve(2 * count);  // the graph's builder adds more
  for (const Run& run : runs) {
    const ChainTrees& trees = run.sources.trees;
    const std::span<const TreePosition> positions = run.sources.of_entry(entry.frame_key);
    for (const TreePosition& position : positions) __builtin_prefetch(&trees[position.node].total);
    for (const auto [node, frame] : positions)
      slices.push_back(CallchainSlice::of(trees[node], frame));
  }
  const GraphOptions& options = input_.options.graph;
  return grow_graph(std::move(slices), input_.keys.graph_ids(),
                    options.mode == GraphMode::fractal ? GraphThreshold{0, options.threshold / 100}
                                                       : GraphThreshold{threshold_});
}

std::vector<uint32_t> CallGraphs::heaviest_ends(const CallGraph& graph) const {
  std::vector<uint32_t> ends;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    if (graph[node].own.period != 0 && graph[node].own.period >= threshold_) ends.push_back(node);
  }
  std::ranges::stable_sort(ends, std::greater{},
                           [&](uint32_t node) { return graph[node].own.period; });
  return ends;
}

}  // namespace proflens
