#include "views/report/call_graph.h"

#include <array>

#include "base/hash.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

// The tree tells frames apart if either the graphs or the entries do.
IdVector<FrameId, uint32_t> number_tree_frames(const ReportInput& input) {
  // A graph's frame keeps its number in the first place that has it, which is mostly the only one.
  const auto& places = input.places.in_chain;
  std::vector<PlaceId> first_places(places.size(), no_id<PlaceId>);
  HashMap<std::array<size_t, 2>, uint32_t> others;
  IdVector<FrameId, uint32_t> numbers;
  numbers.reserve(places.size());
  for (const FrameId frame : places.ids()) {
    const uint32_t in_graph = input.keys.graph_ids()[frame];
    if (first_places[in_graph] == no_id<PlaceId>) first_places[in_graph] = places[frame];
    const auto unused = static_cast<uint32_t>(places.size() + others.size());
    numbers.add(
        first_places[in_graph] == places[frame]
            ? in_graph
            : others.try_emplace({in_graph, index_of(places[frame])}, unused).first->second);
  }
  return numbers;
}

}  // namespace

CallGraphs::CallGraphs(const ReportInput& input, const ReportTable& table)
    : input_(input),
      threshold_(static_cast<Weight>(static_cast<double>(table.totals[0]) *
                                     (input.options.graph.threshold / 100))),
      sources_of_line_(table.lines.size()) {
  HashMap<ScopeId, size_t> scope_index;
  for (size_t index = 0; index < table.lines.size(); ++index) {
    const ReportLine& line = table.lines[index];
    if (line.level + size_t{1} < input.options.levels.size()) continue;
    if (input.options.graph.mode != GraphMode::fractal &&
        table.entries.amounts(line.entry)[0].children < threshold_) {
      continue;
    }
    const ReportEntry& entry = table.entries[line.entry];
    const auto [known, is_new] = scope_index.try_emplace(entry.scope, scopes_.size());
    if (is_new) {
      const auto rows = std::ranges::equal_range(
          table.rows, std::pair(entry.scope, 0U), {},
          [](const ScopedRow& row) { return std::pair(row.scope, row.member); });
      scopes_.push_back({{rows.begin(), rows.end()}});
    }
    sources_of_line_[index] = &sources_.emplace_back(Sources{entry.place});
    scopes_[known->second].entries.push_back(&sources_.back());
  }
  const auto tree_numbers = number_tree_frames(input);
  parallel_for(input.options.jobs, scopes_.size(),
               [&](size_t index) { collect_sources(scopes_[index], tree_numbers); });
}

CallchainSlice CallGraphs::slice_of(RowId row) const {
  return {input_.chains.chain(row), {input_.profile.weight_of(row), input_.samples_in(row)}};
}

void CallGraphs::collect_sources(Scope& scope,
                                 const IdVector<FrameId, uint32_t>& tree_numbers) const {
  SourcesAtPlace wanted(input_.places.count);
  for (Sources* sources : scope.entries) {
    wanted[sources->place] = sources;
    sources->tree = &scope.tree;
  }
  std::vector<CallchainSlice> slices;
  if (input_.options.children) slices.reserve(scope.rows.size());
  for (const ScopedRow& row : scope.rows) {
    if (constexpr ptrdiff_t look_ahead = 8; &scope.rows.back() - &row >= look_ahead) {
      const Stack soon = input_.profile.stack_of((&row)[look_ahead].row);
      __builtin_prefetch(soon.data());
      __builtin_prefetch(soon.data() + soon.size());
    }
    if (input_.chains.chain(row.row).size() == 0) continue;
    if (Sources* own = wanted[input_.places.as_leaf[input_.chains.leaf(row.row)]])
      own->own_rows.push_back(row.row);
    if (!input_.options.children) continue;
    // Frames before the first wanted one are in no graph. Without frame pointers most are noise.
    const CallchainSlice slice = slice_of(row.row);
    uint32_t first = 0;
    const uint32_t size = slice.frames.size();
    while (first < size && wanted[input_.places.in_chain[slice.frames[first]]] == nullptr) ++first;
    if (first < size) slices.push_back({slice.frames.part(first, size - first), slice.amount});
  }
  scope.tree = grow_graph(std::move(slices), {}, tree_numbers, {});
  find_subtrees(scope.tree, wanted);
}

// Only a place's first frame on each path counts, so it is not wanted while we are under it.
void CallGraphs::find_subtrees(const CallGraph& tree, SourcesAtPlace& wanted) const {
  struct Visit {
    uint32_t node;
    size_t ancestors;  // how many of `above` are on the path to it
  };
  std::vector<Sources*> above;
  for (std::vector<Visit> visits{{0, 0}}; !visits.empty();) {
    const auto [index, ancestors] = visits.back();
    visits.pop_back();
    for (; above.size() > ancestors; above.pop_back()) wanted[above.back()->place] = above.back();
    const GraphNode& node = tree[index];
    for (uint32_t frame = 0; frame < node.frames.size(); ++frame) {
      if (Sources* sources =
              std::exchange(wanted[input_.places.in_chain[node.frames[frame]]], nullptr)) {
        sources->subtrees.push_back({index, frame});
        above.push_back(sources);
      }
    }
    for (uint32_t child = node.first_child; child < node.first_child + node.child_count; ++child) {
      __builtin_prefetch(tree[child].frames.address_of(0));
      visits.push_back({child, above.size()});
    }
  }
}

CallGraph CallGraphs::graph(size_t line) const {
  const Sources& sources = *sources_of_line_[line];
  std::vector<CallchainSlice> slices;
  slices.reserve(sources.subtrees.size() + (2 * sources.own_rows.size()));
  for (const auto [at, frame] : sources.subtrees) {
    const GraphNode& node = (*sources.tree)[at];
    slices.push_back({node.frames.part(frame, node.frames.size() - frame), node.total, &node});
  }
  // A sample's own entry gets its whole chain, in place of the part that a subtree brought in.
  for (const RowId row : sources.own_rows) {
    const auto [chain, amount, node] = slice_of(row);
    slices.push_back({chain, amount});
    for (uint32_t at = 0; input_.options.children && at < chain.size(); ++at) {
      if (input_.places.in_chain[chain[at]] != sources.place) continue;
      slices.push_back({chain.part(at, chain.size() - at), {-amount.period, -amount.samples}});
      break;
    }
  }
  const GraphOptions& options = input_.options.graph;
  return grow_graph(std::move(slices), *sources.tree, input_.keys.graph_ids(),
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
