#include "views/graph/call_graph.h"

#include <algorithm>
#include <cmath>

namespace proflens {
namespace {

double size_of_double(Weight weight) { return std::abs(static_cast<double>(weight)); }

// In bits. A node at which the graph begins or ends counts as one.
double entropy_of(const std::vector<TopCall>& calls, Weight self) {
  if (calls.empty()) return 1;
  std::vector<double> parts{size_of_double(self)};
  double total = parts.front();
  for (const TopCall& call : calls) total += parts.emplace_back(size_of_double(call.weight));
  double bits = 0;
  for (const double part : parts) {
    if (part > 0) bits -= part / total * std::log2(part / total);
  }
  return bits;
}

// As in pprof, a node is worth its place if much weight branches or ends there. One in the middle
// of a plain chain of calls says little, however heavy it is.
HashSet<std::string> most_telling(const TopView& all, size_t count) {
  std::vector<std::tuple<double, std::string_view>> ranked;
  for (const TopRow& row : all.rows) {
    const double bits = entropy_of(row.callers, 0) + entropy_of(row.callees, row.flat);
    ranked.emplace_back(
        -std::abs(std::trunc(bits * static_cast<double>(row.cum)) + static_cast<double>(row.flat)),
        row.label);
  }
  std::ranges::sort(ranked);
  HashSet<std::string> labels;
  for (const auto& [score, label] : std::span(ranked).first(count)) labels.emplace(label);
  return labels;
}

bool has_other_path(const TopView& view, size_t caller, size_t callee) {
  std::vector<bool> is_seen(view.rows.size());
  is_seen[callee] = true;
  for (std::vector<size_t> waiting{callee}; !waiting.empty();) {
    const size_t row = waiting.back();
    waiting.pop_back();
    for (const TopCall& call : view.rows[row].callers) {
      if (is_seen[call.row] || (row == callee && call.row == caller)) continue;
      if (call.row == caller) return true;
      is_seen[call.row] = true;
      waiting.push_back(call.row);
    }
  }
  return false;
}

// An edge over dropped nodes only keeps the graph connected. One that is heavier than a direct edge
// to the same node stays, since the weights would otherwise mislead.
void drop_redundant_edges(TopView& view) {
  for (size_t callee = view.rows.size(); callee-- > 0;) {
    std::vector<TopCall>& callers = view.rows[callee].callers;
    for (size_t at = callers.size(); at-- > 0;) {
      if (!callers[at].is_indirect) break;
      const size_t caller = callers[at].row;
      if (!has_other_path(view, caller, callee)) continue;
      std::erase_if(view.rows[caller].callees,
                    [&](const TopCall& call) { return call.row == callee; });
      callers.erase(callers.begin() + static_cast<ptrdiff_t>(at));
    }
  }
}

}  // namespace

TopView graph_view(const TopOptions& options,
                   const std::function<TopView(const TopOptions&)>& weigh) {
  TopOptions chosen = options;
  HashSet<std::string> labels;
  if (options.node_count > 0 && !options.by_cum) {
    TopOptions unlimited = options;
    unlimited.node_count = 0;
    unlimited.edge_fraction = 0;
    const TopView all = weigh(unlimited);
    labels = most_telling(all, std::min(options.node_count, all.rows.size()));
    chosen.chosen_labels = &labels;
  }
  TopView view = weigh(chosen);
  drop_redundant_edges(view);
  return view;
}

}  // namespace proflens
