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
  parallel_for(input.options.jobs, runs_.size(),
               [&](size_t index) { collect_sources(runs_[index], tree_labels); });
}

// Its runs do not depend on the number of jobs, so neither does any graph.
void CallGraphs::add_sample_key(std::span<const KeyedRow> rows) {
  constexpr size_t least_rows = 20'000;
  constexpr size_t most_runs = 16;
  const size_t count = std::clamp<size_t>(rows.size() / least_rows, 1, most_runs);
  sample_keys_.push_back({.first_run = runs_.size(), .run_count = count});
  for (size_t run = 0; run < count; ++run) {
    const size_t begin = rows.size() * run / count;
    const size_t end = rows.size() * (run + 1) / count;
    runs_.push_back(
        {.sample_key = sample_keys_.size() - 1, .rows = rows.subspan(begin, end - begin)});
  }
}

// Adds a chain for each, with its number. Frames before the first wanted one are in no subtree.
// Without frame pointers most are noise, which would keep chains from merging.
std::vector<CallGraphs::WantedRow> CallGraphs::wanted_rows(
    const Run& run, const SourcesAtKey& wanted, std::vector<OrderedChain>& chains) const {
  const FrameKeys& frame_keys = input_.frame_keys;
  std::vector<WantedRow> rows;
  rows.reserve(run.rows.size());
  chains.reserve(run.rows.size());
  for (const KeyedRow& row : run.rows) {
    if (constexpr ptrdiff_t look_ahead = 6; &run.rows.back() - &row >= look_ahead) {
      constexpr size_t frames_per_line = 64 / sizeof(FrameId);
      const Stack soon = input_.profile.stack_of((&row)[look_ahead].row);
      for (size_t at = 0; at < soon.size(); at += frames_per_line) __builtin_prefetch(&soon[at]);
      __builtin_prefetch(soon.data() + soon.size());
    }
    const Callchain chain = input_.chains.chain(row.row);
    Sources* own = wanted[frame_keys.as_leaf[input_.chains.leaf(row.row)]];
    const auto first_frame_from = [&](uint32_t at, auto is_sought) {
      if (!input_.options.children) return chain.size();
      while (at < chain.size() && !is_sought(wanted[frame_keys.in_chain[chain[at]]])) ++at;
      return at;
    };
    const uint32_t first = first_frame_from(0, [](Sources* any) { return any != nullptr; });
    if (chain.empty() || (own == nullptr && first == chain.size())) continue;
    const bool is_in_tree = first < chain.size();
    chains.push_back({.frames = is_in_tree ? chain.part(first, chain.size() - first) : chain,
                      .number = static_cast<uint32_t>(rows.size())});
    rows.push_back(
        {chain,
         {input_.profile.weight_of(row.row), input_.samples_in(row.row)},
         own,
         own == nullptr ? 0 : first_frame_from(first, [&](Sources* any) { return any == own; })});
  }
  return rows;
}

void CallGraphs::collect_sources(Run& run, const std::vector<uint32_t>& tree_labels) const {
  const std::vector<FrameKeyId>& frame_keys = sample_keys_[run.sample_key].frame_keys;
  run.sources.resize(frame_keys.size());
  SourcesAtKey wanted(input_.frame_keys.count);
  for (size_t index = 0; index < frame_keys.size(); ++index)
    wanted[frame_keys[index]] = &run.sources[index];
  ChainList ordered{.labels = tree_labels};
  const std::vector<WantedRow> rows = wanted_rows(run, wanted, ordered.all);
  const std::vector<uint32_t> shared = order_chains(ordered, 1);

  std::vector<TreeChain> chains;
  chains.reserve(shared.size());
  for (size_t at = 0; at < shared.size(); ++at) {
    const WantedRow& row = rows[ordered.all[at].number];
    chains.push_back({ordered.all[at].frames, row.amount, shared[at]});
    if (row.own != nullptr) add_own_chain(row);
  }
  if (!input_.options.children) return;
  run.tree = ChainTree(chains);
  find_subtrees(run.tree, wanted);
}

void CallGraphs::add_own_chain(const WantedRow& row) {
  const Callchain frames = row.frames;
  std::vector<TreeChain>& chains = row.own->own_chains;
  chains.push_back(
      {frames, row.amount, chains.empty() ? 0 : frames.mismatch(chains.back().frames, 0)});
  if (row.own_frame == frames.size()) return;
  // Without recursion that is the same one frame every time.
  const Callchain part = frames.part(row.own_frame, frames.size() - row.own_frame);
  std::vector<CallchainSlice>& back = row.own->taken_back;
  if (back.empty() || back.back().frames.size() != part.size() ||
      back.back().frames.mismatch(part, 0) != part.size()) {
    back.push_back({part});
  }
  back.back().amount.add({-row.amount.period, -row.amount.samples});
}

// Only a frame key's first frame on each path counts, so it is not wanted while we are under it.
void CallGraphs::find_subtrees(const ChainTree& tree, SourcesAtKey& wanted) const {
  struct Visit {
    const GraphNode* node;
    size_t ancestors;  // how many of `above` are on the path to it
  };
  std::vector<std::pair<FrameKeyId, Sources*>> above;
  for (std::vector<Visit> visits{{&tree.root(), 0}}; !visits.empty();) {
    const auto [node, ancestors] = visits.back();
    visits.pop_back();
    for (; above.size() > ancestors; above.pop_back()) {
      wanted[above.back().first] = above.back().second;
    }
    for (uint32_t frame = 0; frame < node->frames.size(); ++frame) {
      const FrameKeyId frame_key = input_.frame_keys.in_chain[node->frames[frame]];
      if (Sources* sources = std::exchange(wanted[frame_key], nullptr)) {
        sources->subtrees.push_back({node, frame});
        above.emplace_back(frame_key, sources);
      }
    }
    for (const GraphNode& child : node->children()) {
      __builtin_prefetch(child.frames.address_of(0));
      visits.push_back({&child, above.size()});
    }
  }
}

CallGraph CallGraphs::graph(size_t line) const {
  const GraphedEntry entry = entry_of_line_[line];
  const SampleKeyGroup& sample_key = sample_keys_[entry.sample_key];
  const std::span<const Run> runs =
      std::span(runs_).subspan(sample_key.first_run, sample_key.run_count);
  std::vector<ChainTree> own_trees;
  std::vector<CallchainSlice> slices;
  for (const Run& run : runs) {
    const Sources& sources = run.sources[entry.frame_key];
    for (const TreePosition& subtree : sources.subtrees) {
      if (constexpr ptrdiff_t look_ahead = 16; &sources.subtrees.back() - &subtree >= look_ahead)
        __builtin_prefetch((&subtree)[look_ahead].node);
      const auto [node, frame] = subtree;
      slices.push_back({node->frames.part(frame, node->frames.size() - frame), node->total, node});
    }
    const GraphNode& own = own_trees.emplace_back(sources.own_chains).root();
    slices.push_back({own.frames, own.total, &own});
    slices.insert(slices.end(), sources.taken_back.begin(), sources.taken_back.end());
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
