#include "analyze/report/call_graph.h"

#include <cmath>

#include "base/hash.h"
#include "base/parallel.h"

namespace proflens {
namespace {

struct WeightedChain {
  Chain chain;
  GraphAmount amount;
};

void add_amount(GraphAmount& sum, const GraphAmount& amount) {
  add_weight(sum.period, amount.period);
  add_weight(sum.samples, amount.samples);
}

class GraphGrower {
 public:
  GraphGrower(const ReportInput& input, Weight threshold, std::vector<WeightedChain> chains)
      : options_(input.options.graph),
        graph_ids_(input.keys.graph_ids()),
        threshold_(threshold),
        chains_(std::move(chains)) {}

  CallGraph grow() {
    graph_.emplace_back();
    for (const WeightedChain& member : chains_) add_amount(graph_[0].total, member.amount);
    split({0, 0, 0, chains_.size()}, 0);
    while (!open_.empty()) {
      const OpenNode open = open_.back();
      open_.pop_back();
      const uint32_t end = end_of_run(open);
      graph_[open.node].frames = chains_[open.begin].chain.part(open.depth, end - open.depth);
      split(open, end);
    }
    return std::move(graph_);
  }

 private:
  // A node whose chains, a range of `chains_`, agree up to and including the frame at `depth`.
  struct OpenNode {
    uint32_t node;
    uint32_t depth;
    size_t begin;
    size_t end;
  };
  struct Branch {
    uint32_t frame;
    GraphAmount amount;
    size_t count = 0;
    size_t next = SIZE_MAX;  // where its next chain goes; nowhere if it is under the threshold
  };

  uint32_t end_of_run(const OpenNode& open) const {
    const Chain model = chains_[open.begin].chain;
    uint32_t end = model.size();
    for (size_t index = open.begin + 1; index < open.end && end > open.depth + 1; ++index) {
      const Chain chain = chains_[index].chain;
      const uint32_t limit = std::min(end, chain.size());
      end = open.depth + 1;
      while (end < limit && graph_ids_[chain[end]] == graph_ids_[model[end]]) ++end;
    }
    return end;
  }

  // Gives the node a child for each frame that its chains have at `depth`.
  void split(const OpenNode& open, uint32_t depth) {
    weigh_branches(open, depth);
    GraphNode& node = graph_[open.node];
    const auto passed_on = static_cast<double>(node.total.period - node.own.period);
    const Weight least =
        options_.mode == GraphMode::fractal
            ? static_cast<Weight>(std::ceil(passed_on * (options_.threshold / 100)))
            : threshold_;
    std::vector<Branch*> shown;
    for (Branch& branch : branches_) {
      if (branch.amount.period >= least) shown.push_back(&branch);
    }
    std::ranges::sort(shown, {}, [](const Branch* branch) {
      return std::pair(~branch->amount.period, branch->frame);
    });
    node.first_child = static_cast<uint32_t>(graph_.size());
    node.child_count = static_cast<uint32_t>(shown.size());

    size_t kept = 0;
    for (Branch* branch : shown) {
      branch->next = std::exchange(kept, kept + branch->count);
      open_.push_back({static_cast<uint32_t>(graph_.size()), depth, open.begin + branch->next,
                       open.begin + kept});
      graph_.push_back({.total = branch->amount, .parent = open.node});
    }
    if (moved_.size() < kept) moved_.resize(kept);
    for (size_t index = open.begin; kept > 0 && index < open.end; ++index) {
      const uint32_t branch = branch_of_chain_[index - open.begin];
      if (branch != ended && branches_[branch].next != SIZE_MAX) {
        moved_[branches_[branch].next++] = chains_[index];
      }
    }
    std::copy_n(moved_.begin(), kept, chains_.begin() + open.begin);
  }

  void weigh_branches(const OpenNode& open, uint32_t depth) {
    constexpr size_t look_ahead = 12;
    branches_.clear();
    HashMap<uint32_t, uint32_t> branch_of_frame;
    branch_of_chain_.resize(open.end - open.begin);
    uint32_t branch = ended;
    for (size_t index = open.begin; index < open.end; ++index) {
      if (index + look_ahead < open.end && depth < chains_[index + look_ahead].chain.size()) {
        __builtin_prefetch(&chains_[index + look_ahead].chain[depth]);
      }
      const auto& [chain, amount] = chains_[index];
      if (chain.size() == depth) {
        add_amount(graph_[open.node].own, amount);
        branch_of_chain_[index - open.begin] = ended;
        continue;
      }
      const uint32_t frame = graph_ids_[chain[depth]];
      if (branch == ended || branches_[branch].frame != frame) {
        branch = branch_of_frame.try_emplace(frame, static_cast<uint32_t>(branches_.size()))
                     .first->second;
        if (branch == branches_.size()) branches_.push_back({frame});
      }
      add_amount(branches_[branch].amount, amount);
      ++branches_[branch].count;
      branch_of_chain_[index - open.begin] = branch;
    }
  }

  static constexpr uint32_t ended = UINT32_MAX;
  const GraphOptions& options_;
  const IdVector<StepId, uint32_t>& graph_ids_;
  Weight threshold_;
  std::vector<WeightedChain> chains_;
  CallGraph graph_;
  std::vector<OpenNode> open_;
  std::vector<Branch> branches_;
  std::vector<uint32_t> branch_of_chain_;
  std::vector<WeightedChain> moved_;
};

}  // namespace

CallGraphs::CallGraphs(const ReportInput& input, const ReportTable& table,
                       std::span<const ReportEntry* const> entries)
    : input_(input),
      threshold_(static_cast<Weight>(static_cast<double>(table.totals[0]) *
                                     (input.options.graph.threshold / 100))) {
  constexpr size_t rows_worth_a_thread = 20'000;
  members_.resize(
      std::min<size_t>(input.options.jobs, 1 + (table.rows.size() / rows_worth_a_thread)));
  parallel_ranges(static_cast<unsigned>(members_.size()), table.rows.size(),
                  [&](size_t part, size_t begin, size_t end) {
                    collect_members(std::span(table.rows).subspan(begin, end - begin), entries,
                                    members_[part]);
                  });
}

// A sample's own entry gets its whole chain; any other the chain from that entry's first frame on.
void CallGraphs::collect_members(std::span<const ScopedRow> rows,
                                 std::span<const ReportEntry* const> entries,
                                 MemberLists& lists) const {
  lists.resize(entries.size());
  HashMap<ScopeId, std::vector<uint32_t>> wanted_in_scope;
  for (uint32_t index = 0; index < entries.size(); ++index) {
    if (input_.options.graph.mode == GraphMode::fractal ||
        entries[index]->amounts[0].children >= threshold_) {
      wanted_in_scope[entries[index]->scope].push_back(index);
    }
  }
  IdVector<PlaceId, std::vector<Member>*> list_at(input_.places.count);
  std::span<const uint32_t> wanted;
  ScopeId scope = no_id<ScopeId>;
  for (const ScopedRow& row : rows) {
    if (row.scope != scope) {
      scope = row.scope;
      for (const uint32_t index : wanted) list_at[entries[index]->place] = nullptr;
      const auto found = wanted_in_scope.find(scope);
      wanted = found == wanted_in_scope.end() ? std::span<const uint32_t>{} : found->second;
      for (const uint32_t index : wanted) list_at[entries[index]->place] = &lists[index];
    }
    const Chain chain = input_.chains.chain(row.row);
    if (row.member != 0 || wanted.empty() || chain.size() == 0) continue;
    const auto join = [&](PlaceId place, uint32_t start) {
      std::vector<Member>* list = list_at[place];
      if (list != nullptr && (list->empty() || list->back().row != row.row)) {
        list->push_back({row.row, start});
      }
    };
    join(input_.places.as_leaf[input_.chains.leaf(row.row)], 0);
    for (uint32_t at = 0; input_.options.children && at < chain.size(); ++at) {
      join(input_.places.in_chain[chain[at]], at);
    }
  }
}

CallGraph CallGraphs::graph(size_t index) const {
  std::vector<WeightedChain> chains;
  size_t count = 0;
  for (const MemberLists& lists : members_) count += lists[index].size();
  chains.reserve(count);
  for (const MemberLists& lists : members_) {
    for (const auto [row, start] : lists[index]) {
      const Chain chain = input_.chains.chain(row);
      chains.push_back({chain.part(start, chain.size() - start),
                        {input_.profile.weight_of(row), input_.samples_in(row)}});
    }
  }
  return GraphGrower(input_, threshold_, std::move(chains)).grow();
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
